"""Types that modules ship in Python, as `lib/trueup/types/NAME.py`."""

from __future__ import annotations

import os
from collections.abc import Iterable

from trueup.model.diagnostics import Location, TrueupError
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
        reason = error.msg if isinstance(error, SyntaxError) else error
        message = f"the type {name} cannot be loaded: {type(error).__name__}: {reason}"
        raise TrueupError(message, Location(path, _line_of(error, path))) from error
    for declared in namespace.values():
        if (
            isinstance(declared, type)
            and issubclass(declared, Resource)
            and vars(declared).get("type_name") == name
        ):
            return declared
    raise TrueupError(f"this file declares no type named {name}", Location(path))


def _line_of(error: BaseException, path: str) -> int:
    import traceback

    if isinstance(error, SyntaxError) and error.filename == path:
        return error.lineno or 0
    lines = [
        line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == path
    ]
    return lines[-1] if lines else 0
