"""How a resource, a guard or a `verify` has its command run."""

from __future__ import annotations

import contextlib
import pwd
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.chef import umasks
from trueup.chef.declarations import spelled
from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError, UnsupportedError

EXECUTE_SECONDS = 3600
INTERPRETERS = {
    **dict.fromkeys(("default", "execute"), ("/bin/sh", "-c")),
    **{name: (name, "-c") for name in ("bash", "csh", "ksh", "python")},
    **{name: (name, "-e") for name in ("perl", "ruby")},
}
_USUAL_SECONDS = 600.0
_MOST_SECONDS = 10**9
_KINDS: dict[str, tuple[type, ...]] = {
    "cwd": (str,),
    "environment": (dict,),
    "env": (dict,),
    "user": (str, int),
    "group": (str, int),
    "umask": (str, int),
    "timeout": (str, int, float),
}


def seconds(name: str, value: str | float) -> float:
    with contextlib.suppress(ValueError, OverflowError):
        if 0 <= float(value) <= _MOST_SECONDS:
            return float(value)
    raise TrueupError(f"'{name}' must be a number of seconds, not {value!r}")


def checked(options: Mapping[str, Any]) -> Mapping[str, Any]:
    for name, value in options.items():
        if name not in _KINDS:
            raise UnsupportedError(f"the option `{name}` of a command is not supported")
        if value is not None and type(value) not in _KINDS[name]:
            raise TrueupError(f"the option `{name}` of a command has a value of the wrong kind")
    return options


def login_variables(user: pwd.struct_passwd) -> dict[str, str]:
    return {
        "HOME": user.pw_dir,
        "USER": user.pw_name,
        "LOGNAME": user.pw_name,
        "SHELL": user.pw_shell,
        "PATH": "/sbin:/bin:/usr/sbin:/usr/bin",
    }


def command_with(argv: Sequence[str], options: Mapping[str, Any]) -> Command:
    """The options have been `checked`."""
    if not argv:
        raise TrueupError("the command is an empty list")
    variables = options.get("env", options.get("environment")) or {}
    return Command(
        argv,
        seconds("timeout", options.get("timeout") or _USUAL_SECONDS),
        options.get("user"),
        options.get("group"),
        {str(name): None if value is None else spelled(value) for name, value in variables.items()},
        options.get("cwd"),
        umasks.parse(options.get("umask")),
        keep_locale=True,
    )
