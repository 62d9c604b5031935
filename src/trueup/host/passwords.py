"""Ask the person at the terminal for a password."""

from __future__ import annotations

import functools
import getpass

from trueup.model.diagnostics import TrueupError


@functools.cache  # a watcher reads its playbook again for each run, when nobody is there to answer
def ask_password(what: str) -> str:
    try:
        return getpass.getpass(f"{what}: ")
    except EOFError:
        raise TrueupError(f"no {what} was typed", hint="asking for one needs a terminal") from None
