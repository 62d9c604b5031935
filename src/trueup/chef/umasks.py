"""The umask of a resource, a command or a guard: a number, or a string of octal digits."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from trueup.model.diagnostics import TrueupError

_ALL_BITS = 0o7777


def parse(mask: str | int | None) -> int | None:
    with contextlib.suppress(ValueError):
        bits = int(mask, 8) if isinstance(mask, str) else mask
        if bits is None or 0 <= bits <= _ALL_BITS:
            return bits
    raise TrueupError(f"'{mask}' is not a umask", hint="write one such as '0022'")


@contextlib.contextmanager
def applied(mask: str | int | None) -> Iterator[None]:
    if (bits := parse(mask)) is None:
        yield
        return
    earlier = os.umask(bits)
    try:
        yield
    finally:
        os.umask(earlier)
