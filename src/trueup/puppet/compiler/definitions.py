"""Finds classes, defined types, nodes and types of resources, loading their files on first use."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value
from trueup.puppet.compiler.resources import Definition
from trueup.puppet.environment import DEFAULT_MANIFEST
from trueup.puppet.evaluator.calls import constant_parameter_types
from trueup.puppet.evaluator.code import AliasDefinition, Routine, Unit
from trueup.puppet.resource_type import METAPARAMETERS, ResourceType
from trueup.puppet.rubyapi.loading import find_resource_type
from trueup.puppet.types.names import core_type
from trueup.puppet.types.values import Regexp
from trueup.resources.registry import builtin_type, comes_from_module

if TYPE_CHECKING:
    from trueup.puppet.compiler.compilation import Compilation
    from trueup.resources.resource import Resource

COMMAND_LINE_PATH = "command line"


class Definitions:
    """Each compile starts from nothing, so a catalog never depends on which nodes came before."""

    def __init__(self, run: Compilation) -> None:
        self.functions: dict[str, Routine] = {}  # these two come from the main manifest
        self.aliases: dict[str, AliasDefinition] = {}
        self._run = run
        self._by_name: dict[str, Definition] = {}
        self._nodes: dict[str, Definition] = {}
        self._loaded: set[str] = set()
        self._absent: set[str] = set()
        self._native_types: dict[str, ResourceType | None] = {}
        self._resource_types: dict[str, ResourceType | Definition] = {}

    def load_main(self) -> list[Unit]:
        run, environment = self._run, self._run.environment
        if environment.code is not None:
            units = [run.memory.load_text(COMMAND_LINE_PATH, environment.code, False)]
            run.messages.report(units[0].warnings)
        else:
            units = [unit for path in self._main_files() if (unit := self.read(path))]
        for unit in units:
            self._register(unit, "")
        for unit in units:
            self._resolve_types(unit)
        return units

    def read(self, path: str) -> Unit | None:
        unit = self._run.recorder.load(path, self._run.memory.load_manifest)
        if unit and unit.warnings:
            self._run.messages.report(unit.warnings)
        return unit

    def add(self, routine: Routine, module: str) -> Definition:
        table = self._nodes if routine.kind == "node" else self._by_name
        for existing in (self._by_name.get(routine.name), self._nodes.get(routine.name)):
            if existing and {existing.routine.kind, routine.kind} != {"node", "define"}:
                raise _redefined(routine, existing.routine.location)
        for parameter in routine.parameters:
            if parameter.name in METAPARAMETERS and parameter.default is None:
                message = (
                    f"${parameter.name} is a metaparameter: give {routine.name}'s parameter another name"
                )
                raise TrueupError(message, Location(routine.location.file, parameter.line))
        definition = table[routine.name] = Definition(routine, module)
        return definition

    def find(self, kind: Literal["class", "define"], name: str) -> Definition | None:
        name = name.removeprefix("::").lower()
        if name not in self._by_name and name not in self._absent:
            self._autoload(name)
        found = self._by_name.get(name)
        return found if found and found.routine.kind == kind else None

    def loaded(self, name: str) -> Definition | None:
        return self._by_name.get(name)

    def has_own_file(self, name: str) -> bool:
        """Whether a manifest is named after it. Unlike `find`, this loads nothing."""
        likeliest = next(self._candidates(name), None)
        return likeliest is not None and self._run.recorder.kind(likeliest[0]) is not None

    def required_class(self, name: str) -> Definition:
        found = self.find("class", name)
        if found is None:
            name = name.removeprefix("::")
            raise TrueupError(f"could not find class {name}", hint=self._where_expected(name.lower()))
        return found

    def parent_of(self, definition: Definition) -> Definition | None:
        routine = definition.routine
        if routine.parent is None or definition.parent:
            return definition.parent
        parent = (
            self._nodes.get(routine.parent) if routine.kind == "node" else self.find("class", routine.parent)
        )
        if parent is None:
            message = f"could not find {routine.kind} {routine.parent}, from which {routine.name} inherits"
            raise TrueupError(message, routine.location)
        ancestor: Definition | None = parent
        while ancestor:
            if ancestor is definition:
                raise TrueupError(f"{routine.kind} {routine.name} inherits from itself", routine.location)
            ancestor = ancestor.parent
        definition.parent = parent
        return parent

    def node_for(self, name: str) -> tuple[Definition, Value] | None:
        """The definition for a node, and the match if a pattern chose it. None if there are no nodes."""
        if not self._nodes:
            return None
        for candidate in (name.lower(), "default"):
            if candidate in self._nodes:
                return self._nodes[candidate], None
            for node in self._nodes.values():
                if node.routine.pattern is not None and (
                    match := Regexp(node.routine.pattern).search(candidate)
                ):
                    return node, match
        raise TrueupError(f"no node definition matches {name}, and there is no node default")

    def native_type(self, name: str) -> ResourceType | None:
        name = name.removeprefix("::").lower()
        if name not in self._native_types:
            self._native_types[name] = None if "::" in name else self._find_native_type(name)
        return self._native_types[name]

    def resource_type(self, name: str) -> ResourceType | Definition:
        found = self._resource_types.get(name) or self.native_type(name) or self.find("define", name)
        if found is None:
            hint = self._where_expected(name.removeprefix("::"))
            raise TrueupError(f"unknown resource type '{name}'", hint=hint)
        self._resource_types[name] = found
        return found

    def _find_native_type(self, name: str) -> ResourceType | None:
        top = self._run.top
        if comes_from_module(name):
            return find_resource_type(top, name) or _described(builtin_type(name))
        return _described(builtin_type(name) or self._python_type(name)) or find_resource_type(top, name)

    def _python_type(self, name: str) -> type[Resource] | None:
        for folder in self._modules_with_python:
            from trueup.resources.module_types import type_path

            if declaration := self._run.recorder.load(f"{folder}/{type_path(name)}", _load_python_type):
                return declaration
        return None

    @cached_property
    def _modules_with_python(self) -> list[str]:
        kind = self._run.recorder.kind
        return [module.path for module in self._run.modules.all() if kind(f"{module.path}/lib/trueup")]

    def _main_files(self) -> tuple[str, ...]:
        manifest = self._run.environment.manifest
        if manifest is None:
            return ()
        kind = self._run.recorder.kind(manifest)
        if kind == "file" and self._run.recorder.read_file(manifest) is None:
            raise TrueupError(f"the manifest {manifest} is not a regular file")
        if kind is None and os.path.basename(manifest) != DEFAULT_MANIFEST:  # a site may well have none
            self._run.messages.log("warning", f"the main manifest {manifest} does not exist")
        if kind != "directory":
            return (manifest,)
        import glob

        return self._run.recorder.glob(f"{glob.escape(manifest)}/**/*.pp")

    def _candidates(self, name: str) -> Iterator[tuple[str, str]]:
        """Each file that may define `name`, the likeliest first, and how the names in it must start."""
        parts = name.split("::")
        module = self._run.modules.get(parts[0])
        if module and all(map(str.isalnum, name.replace("_", "a").split("::"))):
            for count in range(len(parts), 0, -1):
                yield (
                    f"{module.path}/manifests/{'/'.join(parts[1:count]) or 'init'}.pp",
                    "::".join(parts[:count]),
                )

    def _autoload(self, name: str) -> None:
        candidates = list(self._candidates(name))
        if candidates:  # as in Puppet, init.pp is read before any other manifest of its module
            self._load(*candidates[-1])
        for path, namespace in candidates:
            self._load(path, namespace)
            if name in self._by_name:
                return
        self._absent.add(name)

    def _load(self, path: str, namespace: str) -> None:
        if path not in self._loaded:
            self._loaded.add(path)
            if unit := self.read(path):
                check_module_manifest(unit, namespace)
                self._register(unit, namespace.partition("::")[0])
                self._resolve_types(unit)

    def _resolve_types(self, unit: Unit) -> None:
        """An unknown type is refused even in a class or defined type that is never declared."""
        for definition in unit.definitions:
            if isinstance(definition, Routine) and definition.kind != "function":
                constant_parameter_types(definition, self._run.top)

    def _register(self, unit: Unit, module: str) -> None:
        for definition in unit.definitions:
            if isinstance(definition, AliasDefinition):
                if core_type(definition.name):
                    raise TrueupError(f"{definition.name} is a built-in type", definition.location)
                known = self.aliases.setdefault(definition.name.lower(), definition)
                if known is not definition:
                    raise _redefined(definition, known.location)
            elif definition.kind != "function":
                self.add(definition, module)
            elif (function := self.functions.setdefault(definition.name, definition)) is not definition:
                raise _redefined(definition, function.location)

    def _where_expected(self, name: str) -> str:
        expected = next(self._candidates(name), None)
        if expected is None:
            return f"there is no module named '{name.partition('::')[0]}' on the modulepath"
        return f"it should be defined in {expected[0]}"


def check_module_manifest(unit: Unit, namespace: str) -> None:
    """A module's file holds only definitions, with names that fit its path."""
    if unit.first_statement:
        raise TrueupError("a module's manifest can only hold definitions", unit.first_statement)
    for definition in unit.definitions:
        if isinstance(definition, Routine):
            if definition.kind == "node":
                raise TrueupError("a node cannot be defined in a module", definition.location)
            if not definition.name.lower().startswith(namespace):
                message = f"{definition.name} cannot be defined in this file, which is for {namespace}"
                raise TrueupError(message, definition.location)


def misplaced(unit: Unit, path: str, expected: str) -> TrueupError:
    place = unit.first_statement or (unit.definitions[-1].location if unit.definitions else Location(path))
    return TrueupError(f"this file must define {expected} and nothing else", place)


def _redefined(definition: Routine | AliasDefinition, first: Location) -> TrueupError:
    return TrueupError(
        f"{definition.name} is already defined at {first.file}:{first.line}", definition.location
    )


def _load_python_type(path: str, source: bytes) -> type[Resource]:
    from trueup.resources.module_types import load_type

    return load_type(path.rpartition("/")[2].removesuffix(".py"), path, source)


def _described(declaration: type[Resource] | None) -> ResourceType | None:
    if declaration is None:
        return None

    def parse_title(title: str) -> dict[str, Value] | None:
        return declaration.parse_title(title) or None

    return ResourceType(
        declaration.type_name,
        frozenset(declaration.attributes),
        declaration.namevars,
        parse_title,
        declaration.unique,
    )
