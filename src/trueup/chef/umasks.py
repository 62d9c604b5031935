"""The umask of a resource, a command or a guard: a number, or a string of octal digits."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from trueup.model.diagnostics import TrueupError


def parse(mask: str | int | None) -> int | None:
    try:
        return int(mask, 8) if isinstance(mask, str) else mask
    except ValueError:
        raise TrueupError(f"'{mask}' is not a umask", hint="write one such as '0022'") from None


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
