"""Types that modules ship in Python, as `lib/trueup/types/NAME.py`."""

from __future__ import annotations

import os
from collections.abc import Iterable

from trueup.model.diagnostics import Location, TrueupError, place_in_module
from trueup.resources.resource import Resource


def type_path(name: str) -> str:
    """Where in a module the type is."""
    return f"lib/trueup/types/{name}.py"


def find_module_type(name: str, module_dirs: Iterable[str]) -> type[Resource] | None:
    """The first module that has it wins."""
    for folder in module_dirs if name.isidentifier() else ():
        path = os.path.join(folder, type_path(name))
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return load_type(name, path, file.read())
    return None


def load_type(name: str, path: str, source: str | bytes) -> type[Resource]:
    namespace: dict[str, object] = {"__name__": __name__, "__file__": path}
    try:
        exec(compile(source, path, "exec", dont_inherit=True), namespace)
    except (Exception, SystemExit) as error:
        place, reason = place_in_module(error) or Location(path), str(error)
        if isinstance(error, SyntaxError) and error.filename == path:
            place, reason = Location(path, error.lineno or 0), error.msg
        message = f"the type {name} cannot be loaded: {type(error).__name__}: {reason}"
        raise TrueupError(message, place) from error
    for declared in namespace.values():
        if (
            isinstance(declared, type)
            and issubclass(declared, Resource)
            and vars(declared).get("type_name") == name
        ):
            return declared
    raise TrueupError(f"this file declares no type named {name}", Location(path))
