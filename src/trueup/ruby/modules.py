"""Classes and modules: their ancestors, and how methods and constants are found in them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.ruby.methods import Function, Method, Table, load_table, native_method, native_methods
from trueup.ruby.values import UNSET, RObject, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime


class RModule(RObject):
    """A module, a class or a singleton class. It belongs to one interpreter."""

    attached: Value = UNSET  # of a singleton class: its only instance
    builtin_name: str | None = None  # the name under which it was declared natively
    class_variables: dict[str, Value] | None = None
    private_constants: frozenset[str] = frozenset()
    autoloads: dict[str, str] | None = None
    includes: tuple[RModule, ...] = ()  # latest first
    prepends: tuple[RModule, ...] = ()
    tables: tuple[Table, ...] = ()
    singleton_tables: tuple[Table, ...] = ()  # tables whose singleton methods are this class's methods

    def __init__(
        self, runtime: Runtime, name: str | None, superclass: RModule | None, is_class: bool
    ) -> None:
        self.runtime = runtime
        self.name = name
        self.superclass = superclass
        self.is_class = is_class
        self.methods: dict[str, Method | None] = {}  # None marks `undef_method`; UNSET, a native one removed
        self.constants: dict[str, Value] = {}
        self.sites: dict[str, Function] = {}  # what each kind of call on an instance resolved to
        self._resolved: dict[str, Method | None] = {}
        self._ancestors: list[RModule] | None = None
        self._dependents: list[RModule] = []  # those whose caches rest on this module

    def __repr__(self) -> str:
        return f"<RModule {self.name}>"

    @property
    def is_singleton(self) -> bool:
        return self.attached is not UNSET

    def ancestors(self) -> list[RModule]:
        if self._ancestors is None:
            inherited = self.superclass.ancestors() if self.superclass else []
            before = [each for module in self.prepends for each in module.ancestors()]
            after: list[RModule] = []
            for module in reversed(self.includes):
                after[:0] = [
                    each for each in module.ancestors() if each not in after and each not in inherited
                ]
            self._ancestors = [*before, self, *after, *inherited]
            for ancestor in self._ancestors:
                ancestor._dependents.append(self)
        return self._ancestors

    def include(self, module: RModule) -> None:
        if module not in self.includes:
            self.includes = (module, *self.includes)
            self._invalidate()

    def prepend(self, module: RModule) -> None:
        if module not in self.prepends:
            self.prepends = (module, *self.prepends)
            self._invalidate()

    def add_table(self, table: Table) -> None:
        """Adds native methods and constants, which win over those of earlier tables."""
        self.tables = (table, *self.tables)
        self._invalidate()
        singleton = self.runtime.singleton_class(self)
        singleton.singleton_tables = (table, *singleton.singleton_tables)
        singleton._invalidate()

    def take_members(self, other: RModule) -> None:
        """Makes a new module like the other, for `dup` and `clone`."""
        self.methods, self.constants = dict(other.methods), dict(other.constants)
        self.includes, self.prepends = other.includes, other.prepends
        self.tables, self.singleton_tables = other.tables, other.singleton_tables

    def duplicate(self) -> RModule:
        rt = self.runtime
        copy = rt.new_class(self.superclass) if self.superclass else rt.new_module()
        copy.take_members(self)
        rt.singleton_class(copy).take_members(rt.singleton_class(self))
        return copy

    def define(self, name: str, method: Method | None) -> None:
        self.methods[name] = method
        for dependent in self._dependents:
            if name in dependent._resolved:
                del dependent._resolved[name]
                dependent.sites.clear()

    def _invalidate(self) -> None:
        dependents, self._dependents = self._dependents, []
        if dependents:
            self.runtime.constant_cache.clear()
        for dependent in dependents:
            dependent._ancestors = None
            dependent._resolved.clear()
            dependent.sites.clear()

    def own_method(self, name: str) -> Method | None:
        """The method, None if undefined here, or UNSET if this module says nothing of the name."""
        if name in self.methods:
            return self.methods[name]
        return native_method(self.tables, self.singleton_tables, name) or UNSET

    def own_methods(self) -> dict[str, Method | None]:
        found: dict[str, Method | None] = {}
        for table in reversed([*native_methods(self.tables, self.singleton_tables)]):
            found.update(table)
        found.update(self.methods)
        return {name: method for name, method in found.items() if method is not UNSET}

    def find_method(self, name: str) -> Method | None:
        """The method that an instance would run."""
        try:
            return self._resolved[name]
        except KeyError:
            method = self._resolved[name] = self.locate_method(name)[1]
            return method

    def locate_method(self, name: str, after: RModule | None = None) -> tuple[RModule, Method | None]:
        """The method and its owner. With `after`, what `super` would run from there."""
        ancestors = self.ancestors()
        if after and after in ancestors:
            ancestors = ancestors[ancestors.index(after) + 1 :]
        for ancestor in ancestors:
            if name in ancestor.methods:
                if ancestor.methods[name] is not UNSET:
                    return ancestor, ancestor.methods[name]
            elif (ancestor.tables or ancestor.singleton_tables) and (
                method := native_method(ancestor.tables, ancestor.singleton_tables, name)
            ):
                return ancestor, method
        return self, None

    def own_constant(self, name: str) -> Value:
        """UNSET if there is none. Built-in and autoloaded constants come into being here."""
        value = self.constants.get(name, UNSET)
        if value is not UNSET or name in self.constants:
            return value
        if self.autoloads and name in self.autoloads:
            self.runtime.require(self.autoloads.pop(name))
            return self.constants.get(name, UNSET)
        path = name if self is self.runtime.object_class else f"{self.name}::{name}"
        if path in self.runtime.builtins:
            return self.runtime.builtin(path)
        for table in self.tables:
            make = load_table(table).constants.get(name)
            if make:
                value = self.constants[name] = make(self.runtime)
                break
        return value

    def own_constant_names(self) -> list[str]:
        prefix = "" if self is self.runtime.object_class else str(self.name)
        builtins = [path.rpartition("::") for path in self.runtime.builtins]
        names = [name for parent, _, name in builtins if parent == prefix]
        names += [name for table in self.tables for name in load_table(table).constants]
        names = list(dict.fromkeys([*names, *self.constants, *(self.autoloads or ())]))
        return [name for name in names if self.constants.get(name) is not UNSET]

    def find_constant(self, name: str) -> Value:
        """The constant in this module or an ancestor, or UNSET."""
        for ancestor in self.ancestors():
            value = ancestor.own_constant(name)
            if value is not UNSET:
                return value
        return UNSET

    def set_constant(self, name: str, value: Value) -> None:
        self.constants[name] = value
        self.runtime.constant_cache.pop(name, None)
        if isinstance(value, RModule) and value.name is None:
            top_level = self is self.runtime.object_class
            value.name = name if top_level else f"{self.name or self.runtime.inspect(self)}::{name}"
