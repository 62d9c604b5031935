"""The server's files within the state folder."""

from __future__ import annotations

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from trueup.host.files import Permissions, replace_file
from trueup.model.diagnostics import TrueupError

_MAX_SOCKET_PATH = 100


class Layout:
    def __init__(self, state_dir: str) -> None:
        self.root = Path(state_dir, "server")
        self.address = self.root / "address"
        self.ca_bundle = self.root / "ca.pem"
        self.code_cache = self.root / "parsed"
        self.control_socket = self.root / "control.sock"
        self.database = self.root / "trueup.db"
        self.key = self.root / "storage.key"
        self.storage = self.root / "storage.json"

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Only this keeps compile workers from the key, the database and the control socket.
        self.root.chmod(0o700)

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """Held by a running server, and by the commands that must not run beside one."""
        self.create()
        with open(self.root / "lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise TrueupError(
                    f"a server is running with the state folder {self.root.parent}",
                    hint="stop it first, or choose another --state-dir",
                ) from None
            yield

    @contextlib.contextmanager
    def control_address(self) -> Iterator[str]:
        """A name for the control socket that fits the kernel's short limit, however deep the folder is."""
        if len(os.fsencode(self.control_socket)) <= _MAX_SOCKET_PATH:
            yield str(self.control_socket)
            return
        folder = os.open(self.root, os.O_PATH)
        try:
            yield f"/proc/self/fd/{folder}/{self.control_socket.name}"
        finally:
            os.close(folder)


def write_private(path: Path, content: bytes) -> None:
    replace_file(str(path), content, Permissions(0o600))
