"""Makes a folder of the agent's state hold exactly the files that a server lists."""

import os
import shutil
from collections.abc import Callable, Mapping
from typing import NamedTuple

from trueup.agent.state import AgentState
from trueup.host import file_metadata
from trueup.model.files import FileQuery

_QUERY = FileQuery(
    links="manage", source_permissions="use", recurse=True, ignore=("__pycache__",), max_files=-1
)


class Wanted(NamedTuple):
    checksum: str  # SHA-256
    mode: int


def mirror(
    state: AgentState, folder: str, wanted: Mapping[str, Wanted], content: Callable[[str], bytes]
) -> None:
    """`content` is asked only for the files that are missing or differ."""
    root = state.path(folder)
    os.makedirs(root, mode=0o700, exist_ok=True)
    parents = {name[:at] for name in wanted for at, letter in enumerate(name) if letter == "/"}
    right = set()
    # Children come before their parents, so nothing is removed twice.
    for entry in reversed((file_metadata.walk(root, _QUERY) or [])[1:]):
        name = entry.relative_path or "."
        if entry.type == "directory":
            if name not in parents:
                shutil.rmtree(os.path.join(root, name))
        elif entry.type != "file" or name not in wanted:
            os.unlink(os.path.join(root, name))
        elif wanted[name] == (entry.checksum, entry.mode):
            right.add(name)
    for name, file in wanted.items():
        if name not in right:
            state.write(f"{folder}/{name}", content(name), file.mode)
