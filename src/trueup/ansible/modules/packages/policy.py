"""Debian's policy-rc.d, which tells packages whether they may start their services."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from trueup.host.files import Permissions, replace_file

_SCRIPT = "/usr/sbin/policy-rc.d"
_SET_ASIDE = f"{_SCRIPT}.trueup-kept"


@contextlib.contextmanager
def start_policy(status: int) -> Iterator[None]:
    """The host's own script is put back afterwards, or by the next run if this one is killed."""
    if os.path.lexists(_SCRIPT) and not os.path.lexists(_SET_ASIDE):
        os.rename(_SCRIPT, _SET_ASIDE)
    try:
        replace_file(_SCRIPT, f"#!/bin/sh\nexit {status}\n".encode(), Permissions(0o755))
        yield
    finally:
        if os.path.lexists(_SET_ASIDE):
            os.rename(_SET_ASIDE, _SCRIPT)
        elif os.path.lexists(_SCRIPT):
            os.unlink(_SCRIPT)
