"""Shuts a plan's worker in, with Linux's Landlock, before it runs code that nobody has approved.

Leaving the key out of Hiera would not be enough: code could read it with `file()`, or have a program do so.
"""

from __future__ import annotations

import ctypes
import glob
import os
import re
import struct
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from trueup.model.diagnostics import TrueupError

# The same numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
# How many rights to files each version of Landlock knows. The last is that to connect to a Unix socket.
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}
_TCP_SINCE, _SCOPES_SINCE = 4, 6

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/dev/urandom")
_SYSTEM_SETTINGS = ("ld.so.cache", "localtime", "passwd", "group", "nsswitch.conf", "os-release")
_KEY_OPTION = r"""pkcs7_private_key["']?\s*:\s*(?:"([^"]+)"|'([^']+)'|((?:%\{[^}]*\}|[^\s,}])+))"""


def eyaml_keys(hiera_configs: Iterable[str]) -> set[str]:
    """The real paths of the private keys that the files name, for any node."""
    keys = set()
    for config in hiera_configs:
        try:
            text = Path(config).read_text("utf-8-sig", "surrogateescape") if os.path.isfile(config) else ""
        except OSError:
            continue
        for spellings in re.findall(_KEY_OPTION, text):
            pattern = "*".join(map(glob.escape, re.split(r"%\{[^}]*\}", "".join(spellings))))
            keys |= {os.path.realpath(path) for path in glob.glob(pattern) if os.path.isfile(path)}
    return keys


def confine(readable: Iterable[str], writable: str, hidden: Collection[str]) -> bool:
    """Leaves this process, and all that it starts, the system's programs and those paths, and no TCP.

    `hidden` are real paths to leave out. False, with nothing done, if the kernel lacks Landlock.
    """
    libc = ctypes.CDLL(None, use_errno=True)
    version = libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), _ASK_VERSION)
    if version < 1:
        return False
    every_right = (1 << max(count for since, count in _FILE_RIGHTS.items() if since <= version)) - 1
    handled = struct.pack("QQQ", every_right, 3 * (version >= _TCP_SINCE), 3 * (version >= _SCOPES_SINCE))
    ruleset = _checked(libc.syscall(_CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    trees = {
        os.path.realpath(path) for path in (*_SYSTEM, *(f"/etc/{n}" for n in _SYSTEM_SETTINGS), *readable)
    }
    rules = [rule for tree in trees for rule in _reading(tree, hidden)]
    for path, rights in (*rules, (writable, every_right), (os.devnull, _READ_FILE | _WRITE_FILE)):
        try:
            handle = os.open(path, os.O_PATH)
        except OSError:
            continue
        _checked(libc.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, handle), 0))
        os.close(handle)
    _checked(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    _checked(libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)
    return True


def _reading(path: str, hidden: Collection[str]) -> Iterator[tuple[str, int]]:
    """Landlock only allows. So a folder that holds something hidden is allowed entry by entry."""
    if path in hidden or os.path.islink(path):
        return
    if not os.path.isdir(path):
        yield path, _READ_FILE | _EXECUTE
    elif not any(Path(secret).is_relative_to(path) for secret in hidden):
        yield path, _READ_FILE | _EXECUTE | _READ_DIR
    elif os.access(path, os.R_OK):
        yield path, _READ_DIR
        for name in os.listdir(path):
            yield from _reading(os.path.join(path, name), hidden)


def _checked(result: int) -> int:
    if result < 0:
        raise TrueupError(f"cannot confine the plan's worker: {os.strerror(ctypes.get_errno())}")
    return result
