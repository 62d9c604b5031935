"""Real Puppet and Ruby in a Debian root, with no network."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from tools import testbed

HERE = Path(__file__).resolve().parent
HOME = testbed.HOME / "catalogs"
ROOT = HOME / "root"
DRIVER = HERE / "driver.rb"


def die(message: str) -> NoReturn:
    print(f"catalogs: {message}", file=sys.stderr)
    sys.exit(2)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def run(command: list[str]) -> str:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode:
        die(f"failed: {shlex.join(command)}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def sandbox(
    command: Iterable[object],
    share: Iterable[Path] = (),
    cwd: Path = Path("/"),
    network: bool = False,
    scratch: bool = False,
) -> list[str]:
    """The command line that runs `command` in the Debian root, with `share` visible at unchanged paths."""
    if not (ROOT / "usr").is_dir():
        die("no reference Puppet yet: run `python -m tools.catalogs setup`")
    mounts = [
        ["-t", "proc", "proc", f"{ROOT}/proc"],
        ["--rbind", "/dev", f"{ROOT}/dev"],
        ["-t", "tmpfs", "tmpfs", f"{ROOT}/tmp"],
    ]
    steps = [["mount", *mount] for mount in mounts]
    if scratch:  # whatever the command does to the root is thrown away
        layers = f"lowerdir={ROOT},upperdir={ROOT}/mnt/upper,workdir={ROOT}/mnt/work"
        steps[:0] = [
            ["mount", "-t", "tmpfs", "tmpfs", f"{ROOT}/mnt"],
            ["mkdir", f"{ROOT}/mnt/upper", f"{ROOT}/mnt/work"],
            ["mount", "-t", "overlay", "overlay", "-o", layers, str(ROOT)],
            ["mount", "-r", "-t", "sysfs", "sysfs", f"{ROOT}/sys"],
        ]
    for path in sorted(set(share)):
        if any(
            Path(needed).is_relative_to(path) for needed in ("/usr/bin", "/usr/lib", "/usr/share", "/etc")
        ):
            die(f"sharing {path} would hide the reference Puppet: use another directory")
        steps += [["mkdir", "-p", f"{ROOT}{path}"], ["mount", "--bind", str(path), f"{ROOT}{path}"]]
    script = (
        ("" if network else "ip link set lo up 2>/dev/null; ")
        + " && ".join(map(shlex.join, steps))
        + ' && exec "$@"; exit 2'
    )
    variables = [
        "PATH=/usr/sbin:/usr/bin",
        "HOME=/root",
        "LANG=C.UTF-8",
        "TZ=UTC",
        "DEBIAN_FRONTEND=noninteractive",
    ]
    variables += [f"{k}={v}" for k, v in os.environ.items() if network and k.lower().endswith("_proxy")]
    return [
        "unshare",
        "-mp" if network else "-mpn",
        "--kill-child",
        "sh",
        "-c",
        script,
        "sh",
        "chroot",
        str(ROOT),
        "/usr/bin/env",
        "-i",
        "-C",
        str(cwd),
        *variables,
        *map(str, command),
    ]


def build_root() -> None:
    if (ROOT / ".ready").exists():
        return
    print("building a Debian 13 root with puppet-agent", flush=True)
    shutil.rmtree(ROOT, ignore_errors=True)
    mirror = os.environ.get("TESTBED_MIRROR", "").split()
    run(["unshare", "-m", "debootstrap", "--variant=minbase", "trixie", str(ROOT), *mirror])
    write(ROOT / "usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n")  # start no services
    (ROOT / "usr/sbin/policy-rc.d").chmod(0o755)
    install = [
        "apt-get",
        "install",
        "-y",
        "--no-install-recommends",
        "-o",
        "Dpkg::Options::=--force-unsafe-io",
        "puppet-agent",
    ]
    run(sandbox(["apt-get", "update"], network=True))
    run(sandbox([*install, "--download-only"], network=True))
    run(sandbox(install))
    (ROOT / ".ready").touch()


def reference(mode: str, node: str, manifest: Path, modulepath: str, facts: Path) -> list[str]:
    manifest, facts = manifest.resolve(), facts.resolve()
    directories = [Path(part).resolve() for part in modulepath.split(":")]
    for path in (manifest, facts, *directories):
        if not path.exists():
            die(f"{path} does not exist")
    return sandbox(
        ["ruby", "-W0", DRIVER, mode, ":".join(map(str, directories)), node, manifest, facts],
        [HERE, manifest.parent, facts.parent, *directories],
    )
