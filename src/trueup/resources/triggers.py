"""What a provider asks to have observed. A trigger only means "look again"."""

from __future__ import annotations

from typing import NamedTuple, Union


class PathChanged(NamedTuple):
    """The file or directory was made, removed, replaced, or given another owner or mode."""

    path: str
    content: bool = True  # or written to
    recursive: bool = False  # or anything under it was


class UnitChanged(NamedTuple):
    """The systemd unit started, stopped, failed, or was enabled or disabled."""

    name: str


Trigger = Union[PathChanged, UnitChanged]
