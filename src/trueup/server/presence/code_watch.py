"""Notices when code that lives in plain folders is edited."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from trueup.resources.triggers import PathChanged
from trueup.watch.paths import PathWatch

# A tool that copies many files should be through before a node is given the result.
_QUIET_SECONDS = 0.3
_LONGEST_WAIT = 30.0

log = logging.getLogger(__name__)


async def watch_code(paths: Sequence[str], changed: Callable[[], None]) -> None:
    loop, stirred = asyncio.get_running_loop(), asyncio.Event()
    with closing(PathWatch(log.warning, witnessed=False)) as watch:
        await asyncio.to_thread(watch.watch, [PathChanged(path, recursive=True) for path in paths])

        def take_events() -> None:
            if [sighting for sighting in watch.sightings() if "/.git/" not in sighting.path]:
                stirred.set()

        [descriptor] = watch.descriptors
        loop.add_reader(descriptor, take_events)
        changed()  # it may have, before the watching began
        try:
            while await stirred.wait():
                deadline = time.monotonic() + _LONGEST_WAIT
                while stirred.is_set() and time.monotonic() < deadline:
                    stirred.clear()
                    await asyncio.sleep(_QUIET_SECONDS)
                changed()
        finally:
            loop.remove_reader(descriptor)
