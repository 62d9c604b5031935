"""Resolves the names of types, and builds each constant type once for all compiles."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.model.diagnostics import TrueupError
from trueup.model.refs import capitalize_name
from trueup.model.values import Value
from trueup.puppet.compiler.definitions import misplaced
from trueup.puppet.evaluator.code import AliasDefinition, ConstantType, Recipe, Routine
from trueup.puppet.types.access import access
from trueup.puppet.types.aliases import Alias
from trueup.puppet.types.base import Type
from trueup.puppet.types.keys import make_hash
from trueup.puppet.types.names import core_type
from trueup.puppet.types.references import ResourceType
from trueup.puppet.types.values import DEFAULT, Regexp

if TYPE_CHECKING:
    from trueup.puppet.compiler.compilation import Compilation

Meaning = Type | AliasDefinition | None


class _Built:
    """The types that earlier compiles built, good for as long as each name means what it did then."""

    def __init__(self) -> None:
        self.meanings: dict[str, Meaning] = {}
        self.aliases: dict[str, Type] = {}
        self.constants: dict[str, Value] = {}
        self.parameters = weakref.WeakKeyDictionary[Routine, dict[str, Type]]()

    def forget(self) -> None:
        self.aliases.clear()
        self.constants.clear()
        self.parameters.clear()


class _Unresolved(Type):
    """A name in an alias that stands for nothing. As in Puppet, it just matches no value."""

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def name(self) -> str:
        return f"TypeReference['{self._name}']"

    def is_instance(self, value: Value) -> bool:
        return False


class TypeTable:
    def __init__(self, run: Compilation) -> None:
        self._run = run
        self._built = run.memory.shared(_Built)
        self._meanings: dict[str, Meaning] = {}
        self._constants: dict[str, Value] = {}

    def constant(self, expression: ConstantType) -> Value:
        key, names, recipe = expression
        if key not in self._constants:
            for name in names:
                if name not in self._meanings:
                    self._look_up(name)
            if key not in self._built.constants:
                self._built.constants[key] = self._build(recipe, lenient=False)
            self._constants[key] = self._built.constants[key]
        return self._constants[key]

    def of_parameters(self, routine: Routine, build: Callable[[], dict[str, Type]]) -> dict[str, Type]:
        """What `build` gives, or gave an earlier compile. A class may have hundreds of typed parameters."""
        if not routine.type_names:
            return {}
        for name, line in routine.type_names.items():
            if name not in self._meanings:
                try:
                    self._look_up(name)
                except TrueupError as error:
                    routine.blame(error, line)
                    raise
        types = self._built.parameters.get(routine)
        if types is None:
            types = self._built.parameters[routine] = build()
        return types

    def resolve(self, name: str) -> Type | None:
        if name not in self._meanings:
            self._look_up(name)
        meaning = self._meanings[name]
        if not isinstance(meaning, AliasDefinition):
            return meaning
        return self._built.aliases.get(meaning.name) or self._define(meaning)

    def _look_up(self, name: str) -> None:
        """Find what a name means in this compile, and likewise the names that its definition uses."""
        key = name.removeprefix("::").lower()  # all spellings share what was built
        meaning = self._meanings[name] = self._find(key)
        if self._built.meanings.setdefault(key, meaning) != meaning:
            self._built.meanings[key] = meaning
            self._built.forget()
        if isinstance(meaning, AliasDefinition):
            for used in meaning.type[1]:
                if used not in self._meanings:
                    self._look_up(used)

    def _find(self, name: str) -> Meaning:
        definitions = self._run.definitions
        if core := core_type(name):
            return core
        if name == "puppet::lookupcontext":
            from trueup.puppet.hiera.backend_context import CONTEXT_TYPE

            return CONTEXT_TYPE
        if alias := definitions.aliases.get(name) or self._load_alias(name):
            # A defined type beats an alias of the same name.
            may_be_defined = definitions.loaded(name) or definitions.has_own_file(name)
            if not (may_be_defined and definitions.find("define", name)):
                return alias
        if name == "node" or definitions.native_type(name) or definitions.find("define", name):
            return ResourceType(capitalize_name(name))
        return None

    def _load_alias(self, name: str) -> AliasDefinition | None:
        run = self._run
        module_name, _, rest = name.partition("::")
        if rest and (module := run.modules.get(module_name)):
            path = f"{module.path}/types/{rest.replace('::', '/')}.pp"
        elif run.environment.root:
            path = f"{run.environment.root}/types/{name.replace('::', '/')}.pp"
        else:
            return None
        unit = run.definitions.read(path)
        if unit is None:
            return None
        match unit.definitions:
            case [AliasDefinition() as alias] if alias.name.lower() == name and not unit.first_statement:
                return alias
        raise misplaced(unit, path, f"the type {capitalize_name(name)}")

    def _define(self, definition: AliasDefinition) -> Type:
        table = weakref.proxy(self)  # the alias outlives this compile, and must not keep all of it alive
        alias = Alias(definition.name, lambda: table._build(definition.type[2], lenient=True))
        self._built.aliases[definition.name] = alias
        try:
            _ = alias.resolved
        except BaseException as error:
            self._built.forget()
            if isinstance(error, TrueupError):
                error.location = error.location or definition.location
            raise
        return alias

    def _build(self, recipe: Recipe, *, lenient: bool) -> Value:
        def build(part: Recipe) -> Value:
            return self._build(part, lenient=lenient)

        match recipe:
            case ("name", name):
                if found := self.resolve(name):
                    return found
                if lenient:
                    return _Unresolved(name)
                raise TrueupError(f"unknown type {name}: it is neither a data type nor a type of resource")
            case ("access", base, keys):
                target = build(base)
                if isinstance(target, _Unresolved):
                    return target
                return access(target, list(map(build, keys)), self._run.messages.strict)
            case ("array", items):
                return list(map(build, items))
            case ("hash", pairs):
                return make_hash(map(build, pair) for pair in pairs)
            case ("regex", source):
                return Regexp(source)
            case ("value", value):
                return value
        return DEFAULT
