"""SELinux labels, read and written as extended attributes. Without SELinux, Puppet ignores them too."""

from __future__ import annotations

import errno
import os
import stat
from typing import Any

from trueup.host import files
from trueup.host.paths import Entry
from trueup.resources.types.file.declaration import File

LABEL_ATTRIBUTE = "security.selinux"
_PARTS = ("seluser", "selrole", "seltype", "selrange")
_FILE_TYPES = {"directory": stat.S_IFDIR, "link": stat.S_IFLNK, "file": stat.S_IFREG}


def is_enabled() -> bool:
    return os.path.exists("/sys/fs/selinux/enforce")


class Labels:
    def __init__(self) -> None:
        self._library: Any = None

    def with_defaults(self, file: File) -> File:
        if file.selinux_ignore_defaults or file.is_absent():
            return file
        defaults = _parts(self.default_label(file.path, _FILE_TYPES.get(file.ensure or "", 0)))
        return file.but(**{name: part for name, part in defaults.items() if file.values.get(name) is None})

    def default_label(self, path: str, file_type: int) -> bytes:
        import ctypes

        self._library = self._library or ctypes.CDLL("libselinux.so.1")
        label = ctypes.c_char_p()
        if self._library.matchpathcon(os.fsencode(path), file_type, ctypes.byref(label)) != 0:
            return b""
        text = label.value or b""
        self._library.freecon(label)
        return text

    def read(self, entry: Entry) -> dict[str, str]:
        """Empty on a file system without labels."""
        try:
            with files.pinned(entry) as path:
                return _parts(os.getxattr(path, LABEL_ATTRIBUTE))
        except OSError as error:
            if error.errno in (errno.ENODATA, errno.EOPNOTSUPP):
                return {}
            raise

    def write(self, entry: Entry, file: File) -> None:
        current = self.read(entry)
        wanted = {name: file.values.get(name) or part for name, part in current.items()}
        if wanted != current:
            with files.pinned(entry) as path:
                os.setxattr(path, LABEL_ATTRIBUTE, ":".join(wanted.values()).encode() + b"\0")


def _parts(label: bytes) -> dict[str, str]:
    return dict(zip(_PARTS, label.rstrip(b"\0").decode().split(":", 3))) if label else {}
