"""The host as cookbooks' Ruby sees it. Under noop its changes and commands are withheld, and noted."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from trueup.dialect.ruby_world import NodeWorld
from trueup.host.files import Permissions
from trueup.model.diagnostics import TrueupError
from trueup.ruby.world import Command, Finished

T = TypeVar("T")

_HOST_READS = frozenset(
    {"read", "read_part", "stat", "lstat", "access", "listdir", "readlink", "realpath"}
    | {"user", "group", "users", "groups", "port"}
)
_MOST_REPEATS = 1000  # of one withheld deed, past which the code must be waiting for its effect
_PRIVATE_FOLDER = 0o700


class ChefWorld(NodeWorld):
    def __init__(
        self, log: Callable[[str, str], None], rewrite: Callable[[str, bytes, Permissions], None]
    ) -> None:
        super().__init__(log, rewrite)
        self.may_write = True
        self.noop = False
        self.on_withheld: Callable[[str, str], None] = lambda action, subject: None
        self.on_read: Callable[[str], None] = lambda subject: None
        self.is_touched = False  # whether Ruby may have changed the host since this was last cleared
        self._repeats: Counter[tuple[str, str]] = Counter()
        self._temporary: set[str] = set()

    def withholds(self, action: str, subject: str) -> bool:
        """Ask this before each change. If it says so, leave the change out."""
        if not self.noop:
            self.is_touched = True
            return False
        self._repeats[action, subject] += 1
        if self._repeats[action, subject] > _MOST_REPEATS:
            raise TrueupError(f"the code keeps trying to {action} {subject}, which noop does not allow")
        self.on_withheld(action, subject)
        return True

    def observe(self, kind: str, subject: str, read: Callable[[], T]) -> T:
        if kind in _HOST_READS:
            self.on_read(subject)
        return super().observe(kind, subject, read)

    def write(self, path: str, data: bytes, flags: int, mode: int = 0o666, offset: int = 0) -> None:
        is_harmless = path == os.devnull or self._is_temporary(path, making=bool(flags & os.O_EXCL))
        if is_harmless or not self.withholds("write", path):
            super().write(path, data, flags, mode, offset)

    def change(self, action: str, path: str, *args: Any) -> None:
        making = action == "mkdir" and args == (_PRIVATE_FOLDER,)
        is_harmless = action not in ("rename", "link") and self._is_temporary(path, making=making)
        if action == "unlink":  # which removes a link itself, wherever that leads
            is_harmless = is_harmless or self._is_temporary(os.path.dirname(path), making=False)
        if is_harmless or not self.withholds(action, path):
            super().change(action, path, *args)

    def remove_after(self, owner: object, path: str) -> None:
        if not self.noop:  # else `finish` removes it, if it was made at all
            super().remove_after(owner, path)

    def run(self, command: Command) -> Finished:
        words = command.arguments[2:] if command.arguments[1:2] == ["-c"] else command.arguments
        program = "".join(" ".join(words).split()[:1])  # the rest may hold a secret
        if self.withholds("run", "a command" if "=" in program else f"`{program}`"):
            return Finished(0, b"", b"")
        return super().run(command)

    def sleep(self, seconds: float) -> None:
        if not (self.noop and self.withholds("wait", "for the host")):
            super().sleep(seconds)

    def finish(self) -> None:
        self.close_all()
        for path in self._temporary:
            if os.path.isdir(path) and not os.path.islink(path):
                import shutil

                shutil.rmtree(path, ignore_errors=True)
            else:
                with contextlib.suppress(OSError):
                    os.unlink(path)
        self._temporary.clear()

    def _is_temporary(self, path: str, *, making: bool) -> bool:
        """Noop lets Tempfile and Dir.mktmpdir work, and removes what they made when it ends."""
        if not self.noop:
            return False
        real = os.path.realpath(path)
        if making and not os.path.lexists(path) and self._is_scratch(path):
            self._temporary.add(real)
        return any(real == top or real.startswith(top + "/") for top in self._temporary)
