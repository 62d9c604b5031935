"""The kernel's table of mounted file systems."""

from __future__ import annotations

import re
from typing import NamedTuple


class Mounted(NamedTuple):
    device: str
    path: str
    filesystem: str
    options: list[str]


def parse_mounts(text: str) -> list[Mounted]:
    """The lines of /proc/mounts, in the order of mounting."""
    rows = (line.split(" ") for line in text.split("\n"))
    return [
        Mounted(unescape(row[0]), unescape(row[1]), row[2], row[3].split(","))
        for row in rows
        if len(row) >= 4
    ]


def unescape(field: str) -> str:
    r"""A field of /proc/mounts or /etc/fstab, where a space is written `\040`."""
    return re.sub(r"\\([01][0-7]{2})", lambda match: chr(int(match[1], 8)), field)
