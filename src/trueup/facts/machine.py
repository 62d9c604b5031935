"""Read-only access to the files that describe a machine."""

from __future__ import annotations

import os


class Machine:
    """The files under `root`, and the kernel's name for itself. What cannot be read is empty."""

    __slots__ = ("_root", "uname")

    def __init__(self, root: str = "/", uname: os.uname_result | None = None) -> None:
        self._root = root.rstrip("/")
        self.uname = uname or os.uname()

    def path(self, path: str) -> str:
        return self._root + path

    def exists(self, path: str) -> bool:
        return os.path.exists(self.path(path))

    def text(self, path: str) -> str:
        """The file's text, without the white space around it."""
        try:
            with open(self.path(path), encoding="utf-8-sig", errors="replace") as file:
                return file.read().strip()
        except OSError:
            return ""

    def number(self, path: str) -> int | None:
        try:
            return int(self.text(path))
        except ValueError:
            return None

    def children(self, path: str) -> list[str]:
        try:
            return sorted(os.listdir(self.path(path)))
        except OSError:
            return []

    def settings(self, path: str, separator: str = "=") -> dict[str, str]:
        """A file of `KEY=value` lines, such as /etc/os-release."""
        lines = (line.partition(separator) for line in self.text(path).splitlines())
        return {key.strip(): value.strip().strip("\"'") for key, found, value in lines if found}
