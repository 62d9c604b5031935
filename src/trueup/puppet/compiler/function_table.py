"""Finds functions by name, whatever they are written in."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from trueup.model.diagnostics import TrueupError
from trueup.puppet.compiler.builtins import FUNCTIONS
from trueup.puppet.compiler.definitions import misplaced
from trueup.puppet.context import Function
from trueup.puppet.evaluator.calls import PuppetFunction
from trueup.puppet.evaluator.code import Routine
from trueup.puppet.functions.table import find_builtin
from trueup.puppet.rubyapi.loading import find_function as find_ruby_function

if TYPE_CHECKING:
    from trueup.puppet.compiler.compilation import Compilation


class FunctionTable(dict[str, Function]):
    """Fills itself as one compile asks for names."""

    def __init__(self, run: Compilation) -> None:
        self._run = run

    def __missing__(self, name: str) -> Function:
        function = self.find(name)
        if function is None:
            raise TrueupError(f"unknown function {name}()")
        return function

    def find(self, name: str) -> Function | None:
        if name in self:
            return self[name]
        function = self._search(name.removeprefix("::").lower())
        if function is not None:
            self[name] = function
        return function

    def _search(self, name: str) -> Function | None:
        run = self._run
        if own := FUNCTIONS.get(name):
            return cast("Function", own)  # these need all of a Scope, which is what every Context is
        if routine := run.definitions.functions.get(name):
            return PuppetFunction(routine, run.top)
        if builtin := find_builtin(name):
            return builtin
        from trueup.puppet.hiera.functions import FUNCTIONS as HIERA_FUNCTIONS  # many manifests need none

        if name in HIERA_FUNCTIONS:
            return HIERA_FUNCTIONS[name]
        if not all(part.isidentifier() for part in name.split("::")):
            return None
        return self._in_python(name) or find_ruby_function(run.top, name) or self._in_puppet(name)

    def _path(self, name: str, folder: str, extension: str) -> str | None:
        module_name, _, rest = name.partition("::")
        if rest and (module := self._run.modules.get(module_name)):
            return f"{module.path}/{folder}/{rest.replace('::', '/')}{extension}"
        root = self._run.environment.root
        return root and f"{root}/{folder}/{name.replace('::', '/')}{extension}"

    def _in_puppet(self, name: str) -> Function | None:
        path = self._path(name, "functions", ".pp")
        unit = self._run.definitions.read(path) if path else None
        if path is None or unit is None:
            return None
        match unit.definitions:
            case [Routine(kind="function") as routine] if (
                routine.name.lower() == name and not unit.first_statement
            ):
                return PuppetFunction(routine, self._run.top)
        raise misplaced(unit, path, f"the function {name}")

    def _in_python(self, name: str) -> Function | None:
        path = self._path(name, "lib/trueup/functions", ".py")
        source = self._run.recorder.read_file(path) if path else None
        if path is None or source is None:
            return None
        from trueup.puppet.functions.python_modules import load_python_function

        return load_python_function(name, path, source, self._run.types.resolve)
