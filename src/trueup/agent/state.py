"""The agent's files. docs/agent.md describes the layout."""

import json
import os
import zlib
from contextlib import suppress

from trueup.host.files import Permissions, replace_file
from trueup.model.diagnostics import FormatError
from trueup.model.values import Json

FORMAT = 1
BUNDLE = "bundle"  # playbooks, cookbooks and data bags
CHEF_NODE = "chef_node.json"  # normal attributes, and the last answers to searches

_SEAL = b'{"crc32": "%08x", "data": %s}'
_DATA_START = len(_SEAL % (0, b"")) - 1


class AgentState:
    """A private folder whose files are each replaced whole or not at all."""

    def __init__(self, state_dir: str) -> None:
        self.state_dir = state_dir
        self._root = os.path.join(state_dir, "agent")
        os.makedirs(self._root, mode=0o700, exist_ok=True)
        found = self.read("format")
        if found is None:
            self.write("format", b"%d\n" % FORMAT)
        elif not found.strip().isdigit():
            raise FormatError(
                f"{self.path('format')} is damaged", hint="remove that file, and it is made anew"
            )
        elif found.strip() != b"%d" % FORMAT:
            raise FormatError(
                f"{self._root} has format {found.decode().strip()}, not {FORMAT}",
                hint="a later release of trueup wrote it: upgrade, or use another --state-dir",
            )

    def path(self, name: str) -> str:
        return os.path.join(self._root, name)

    def has(self, name: str) -> bool:
        return os.path.exists(self.path(name))

    def names(self, folder: str) -> list[str]:
        return sorted(os.listdir(self.path(folder))) if self.has(folder) else []

    def read(self, name: str) -> bytes | None:
        try:
            with open(self.path(name), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes, mode: int = 0o600) -> None:
        os.makedirs(os.path.dirname(self.path(name)), mode=0o700, exist_ok=True)
        replace_file(self.path(name), content, Permissions(mode))

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path(name))

    def read_json(self, name: str) -> dict[str, Json]:
        """Empty if the file is missing or damaged: all that is kept as JSON can be had again."""
        content = self.read(name) or b""
        text = content[_DATA_START:-1]
        return dict(json.loads(text)) if content == _sealed(text) else {}

    def write_json(self, name: str, data: dict[str, Json]) -> None:
        content = _sealed(json.dumps(data).encode())
        if content != self.read(name):
            self.write(name, content)


def _sealed(text: bytes) -> bytes:
    """A server confirms a cached document by its tag alone, so damage that still parses would last."""
    return _SEAL % (zlib.crc32(text), text)
