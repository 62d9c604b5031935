"""What a tar or zip file holds, and where each member may go."""

from __future__ import annotations

import os
import stat
import zipfile

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.resources.types.file.content import Served, digest_of, stream_chunks

TAR_LISTING = ("tar", "--list", "--show-transformed-names", "--quoting-style=literal")


def is_zip(path: str) -> bool:
    """By its start, since a tar file that ends with a zip file would fool `zipfile`."""
    with open(path, "rb") as file:
        return file.read(4) in (b"PK\3\4", b"PK\5\6")


def place(destination: str, name: str) -> str:
    if ".." in name.split("/"):
        raise TrueupError(f"the archive holds {name!r}, which is outside it")
    return os.path.normpath(os.path.join(destination, name.lstrip("/")))


def require_inside(destination: str, path: str) -> None:
    """An earlier member may have been a link."""
    root = os.path.realpath(destination)
    if os.path.commonpath([root, os.path.realpath(os.path.dirname(path))]) != root:
        raise TrueupError(f"a link would take {path} out of {destination}")


def stored_bits(member: zipfile.ZipInfo) -> int:
    """0 if the system that made the archive has no modes."""
    return member.external_attr >> 16 & 0o777


def member_state(bundle: zipfile.ZipFile, member: zipfile.ZipInfo) -> dict[str, Value]:
    """The attributes of the `file` that it stands for."""
    if member.is_dir():
        return {"ensure": "directory"}
    if stat.S_ISLNK(member.external_attr >> 16):
        return {"ensure": "link", "target": os.fsdecode(bundle.read(member))}
    checksum = digest_of(stream_chunks(bundle.open(member)), "sha1")
    return {"ensure": "file", "content": Served("sha1", checksum, lambda: stream_chunks(bundle.open(member)))}
