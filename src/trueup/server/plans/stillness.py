"""A plain folder has no versions. A plan of one that is edited meanwhile would show code that never was."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator

from trueup.puppet.environment import Environment
from trueup.server.errors import CodeError


@contextlib.asynccontextmanager
async def held_still(*environments: Environment) -> AsyncIterator[None]:
    roots = {each.root for each in environments if each.root and not each.immutable}
    states = {root: await asyncio.to_thread(_state, root) for root in roots}
    yield
    for root, state in states.items():
        for path, *_ in sorted(state ^ await asyncio.to_thread(_state, root))[:1]:
            raise CodeError(f"{path} changed while the plan was made", hint="plan again")


def _state(root: str) -> set[tuple[str, int, int]]:
    """Leaves out hidden folders such as .git, and the files at the top that no compile reads unasked."""
    state = set()
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # The plan itself may be on its way to a file there.
        for name in files if folder != root else {"environment.conf", "hiera.yaml"}.intersection(files):
            with contextlib.suppress(FileNotFoundError):
                status = os.lstat(path := os.path.join(folder, name))
                state.add((path, status.st_size, status.st_ctime_ns))
    return state
