"""SSH host keys, FIPS mode and Augeas."""

from __future__ import annotations

import binascii
import hashlib

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known
from trueup.facts.machine import Machine
from trueup.host.augeas import installed_version

_KEY_FOLDERS = ("/etc/ssh", "/usr/local/etc/ssh", "/etc", "/usr/local/etc", "/etc/opt/ssh")
_SSHFP_ALGORITHMS = {"rsa": 1, "dsa": 2, "ecdsa": 3, "ed25519": 4}


def ssh(machine: Machine, facts: Facts) -> Fact:
    keys: Fact = {}
    for algorithm, number in _SSHFP_ALGORITHMS.items():
        texts = (machine.text(f"{folder}/ssh_host_{algorithm}_key.pub") for folder in _KEY_FOLDERS)
        keys[algorithm] = _host_key(next(filter(None, texts), ""), number)
    return known(**keys)


def _host_key(line: str, algorithm: int) -> Fact:
    try:
        kind, key = line.split()[:2]
        blob = binascii.a2b_base64(key)
    except ValueError:
        return {}
    fingerprints = {
        name: f"SSHFP {algorithm} {number} {hashlib.new(name, blob, usedforsecurity=False).hexdigest()}"
        for number, name in enumerate(("sha1", "sha256"), 1)
    }
    return {"fingerprints": fingerprints, "key": key, "type": kind}


def fips_enabled(machine: Machine, facts: Facts) -> bool:
    return machine.text("/proc/sys/crypto/fips_enabled") == "1"


def augeas(machine: Machine, facts: Facts) -> Fact:
    return known(version=installed_version())
