"""The umask of a resource, a command or a guard: a number, or a string of octal digits."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from trueup.model.diagnostics import TrueupError
from trueup.resources.resource import Resource
from trueup.resources.types.file.declaration import File
from trueup.resources.types.file.modes import exact_mode

_ALL_BITS = 0o7777
_NEW_MODES: dict[str | None, int] = {"file": 0o666, "directory": 0o777}


def parse(mask: str | int | None) -> int | None:
    with contextlib.suppress(ValueError):
        bits = int(mask, 8) if isinstance(mask, str) else mask
        if bits is None or 0 <= bits <= _ALL_BITS:
            return bits
    raise TrueupError(f"'{mask}' is not a umask", hint="write one such as '0022'")


def with_mode_if_new(resource: Resource, bits: int) -> Resource:
    """The type `file` does not heed the process's umask."""
    if not isinstance(resource, File) or resource.mode or resource.ensure not in _NEW_MODES:
        return resource
    is_new = not os.path.exists(resource.path)
    return resource.but(mode=exact_mode(_NEW_MODES[resource.ensure] & ~bits)) if is_new else resource


@contextlib.contextmanager
def applied(bits: int | None) -> Iterator[None]:
    if bits is None:
        yield
        return
    earlier = os.umask(bits)
    try:
        yield
    finally:
        os.umask(earlier)
