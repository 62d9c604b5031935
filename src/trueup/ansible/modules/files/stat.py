"""Modules that look at one file."""

from __future__ import annotations

import binascii
import fcntl
import grp
import os
import stat
import sys
from contextlib import suppress

from trueup.ansible.modules.arguments import Bool, Path, choice, default, flag, required
from trueup.ansible.modules.module import Module
from trueup.host import accounts, file_metadata
from trueup.model.values import Json

Algorithm = choice("md5", "sha1", "sha224", "sha256", "sha384", "sha512")

_TYPES = {
    "isdir": stat.S_IFDIR,
    "ischr": stat.S_IFCHR,
    "isblk": stat.S_IFBLK,
    "isreg": stat.S_IFREG,
    "isfifo": stat.S_IFIFO,
    "islnk": stat.S_IFLNK,
    "issock": stat.S_IFSOCK,
}
_BITS = ("xoth", "woth", "roth", "xgrp", "wgrp", "rgrp", "xusr", "wusr", "rusr", None, "isgid", "isuid")
_GET_FLAGS = 0x80086601  # FS_IOC_GETFLAGS
# In the order of lsattr(1): the letter, the bit and Ansible's name.
_ATTRIBUTES = (
    ("S", 0x8, "synchronous"),
    ("i", 0x10, "immutable"),
    ("a", 0x20, "append"),
    ("d", 0x40, "nodump"),
    ("A", 0x80, "noatime"),
    ("c", 0x4, "compressed"),
    ("I", 0x1000, "indexed"),
    ("e", 0x80000, "extents"),
    ("C", 0x800000, "nocow"),
)


def describe(path: str, status: os.stat_result) -> dict[str, Json]:
    """What `stat` and `find` both say of a file."""
    described: dict[str, Json] = {
        "path": path,
        "mode": f"{stat.S_IMODE(status.st_mode):04o}",
        "inode": status.st_ino,
        **{name: stat.S_IFMT(status.st_mode) == kind for name, kind in _TYPES.items()},
        **{name: bool(status.st_mode >> bit & 1) for bit, name in enumerate(_BITS) if name},
    }
    for name in ("uid", "gid", "size", "dev", "nlink", "atime", "mtime", "ctime"):
        described[name] = getattr(status, f"st_{name}")
    if user := accounts.find_user(status.st_uid):
        described["pw_name"] = user.pw_name
    with suppress(KeyError):
        described["gr_name"] = grp.getgrgid(status.st_gid).gr_name
    return described


def checksum_of(path: str, algorithm: str) -> str:
    return file_metadata.digest_of(file_metadata.chunks(path), algorithm)


class Stat(Module):
    """Describes a file. `version`, the inode's generation, is always null."""

    path = required(Path, "dest", "name")
    follow = flag()
    get_checksum = default(Bool, True)
    checksum_algorithm = default(Algorithm, "sha1", "checksum", "checksum_algo")
    get_mime = default(Bool, True, "mime", "mime_type", "mime-type")
    get_attributes = default(Bool, True, "attr", "attributes")

    def run(self) -> None:
        try:
            status = os.stat(self.path, follow_symlinks=self.follow)
        except FileNotFoundError:
            self.result["stat"] = {"exists": False}
            return
        found = self.result["stat"] = {"exists": True, **describe(self.path, status)}
        found.update(blocks=status.st_blocks, block_size=status.st_blksize, device_type=status.st_rdev)
        for name, right in (("readable", os.R_OK), ("writeable", os.W_OK), ("executable", os.X_OK)):
            found[name] = os.access(self.path, right)
        if found["islnk"]:
            found.update(lnk_source=os.path.realpath(self.path), lnk_target=os.readlink(self.path))
        if self.get_checksum and found["isreg"] and found["readable"]:
            found["checksum"] = checksum_of(self.path, self.checksum_algorithm)
        if self.get_mime:
            found["mimetype"], found["charset"] = self._mime()
        if self.get_attributes:
            bits = _flags(self.path) if found["isreg"] or found["isdir"] else 0
            present = [(letter, name) for letter, bit, name in _ATTRIBUTES if bits & bit]
            found.update(version=None, attributes=[name for _, name in present])
            found["attr_flags"] = "".join(letter for letter, _ in present)

    def _mime(self) -> tuple[str, str]:
        answer = (
            self.task.run("file", "--brief", "--mime", "--", self.path) if self.task.which("file") else None
        )
        kind, found, charset = (answer.stdout.strip() if answer else "").partition("; charset=")
        return (kind, charset) if found else ("unknown", "unknown")


def _flags(path: str) -> int:
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return int.from_bytes(fcntl.ioctl(descriptor, _GET_FLAGS, bytes(8))[:4], sys.byteorder)
        finally:
            os.close(descriptor)
    return 0


class Slurp(Module):
    """Gives a file's content, in Base64."""

    src = required(Path, "path")

    def run(self) -> None:
        with open(self.src, "rb") as file:
            content = binascii.b2a_base64(file.read(), newline=False).decode()
        self.result.update(content=content, source=self.src, encoding="base64")
