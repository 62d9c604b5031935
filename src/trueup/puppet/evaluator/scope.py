"""Variables and their scopes. A scope is also the `Context` that functions are given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.refs import Ref, capitalize_name
from trueup.model.values import Value
from trueup.puppet.context import MISSING, Context, Function, Lambda
from trueup.puppet.evaluator.clock import ClockReading
from trueup.puppet.evaluator.places import current_location
from trueup.puppet.node import RESERVED_VARIABLES

if TYPE_CHECKING:
    from trueup.dialect.disk_cache import DiskCache
    from trueup.puppet.compiler.compilation import Compilation
    from trueup.puppet.compiler.resources import Container
    from trueup.puppet.environment import Environment
    from trueup.puppet.modules import Modules
    from trueup.puppet.options import CompileOptions
    from trueup.puppet.record import NodePath
    from trueup.puppet.recorder import Recorder
    from trueup.puppet.resource_type import ResourceType

T = TypeVar("T")

_ALWAYS_DEFINED = ("module_name", "caller_module_name")


class Scope:
    """The variables of a class, a defined resource, a node, the top, or one call of a lambda or function.

    A name that is not here is looked for in `outer`, and so on up to the top. Above that lies the node's
    data, of which every use is recorded.
    """

    __slots__ = ("container", "match", "outer", "output", "run", "variables")

    def __init__(
        self,
        run: Compilation,
        container: Container,
        outer: Scope | None,
        variables: dict[str, Value],
        match: Any = None,
        output: Any = None,
    ) -> None:
        self.run = run
        self.container = container
        self.outer = outer
        self.variables = variables
        self.match = match  # the latest match of a regular expression, for `$0`, `$1`...
        self.output: list[Value] = output  # what the template that is being rendered has produced

    def with_variables(self, variables: dict[str, Value]) -> Scope:
        return Scope(self.run, self.container, self, variables, self.match, self.output)

    def read(self, name: str) -> Value:
        """The value of `$name` in code."""
        scope: Scope | None = self
        while scope is not None and name not in scope.variables:
            scope = scope.outer
        if scope is not None and type(value := scope.variables[name]) is not ClockReading:
            return value
        return self._read_elsewhere(name)

    def read_qualified(self, class_name: str, name: str) -> Value:
        """The value of `$class_name::name` in code."""
        value = self.run.class_variable(class_name, name)
        if value is MISSING or type(value) is ClockReading:
            return self._read_elsewhere(f"{class_name}::{name}")
        return value

    def _read_elsewhere(self, name: str) -> Value:
        value = self.variable(name)
        if value is MISSING:
            self.unknown_variable(name)
            return None
        return value

    def assign(self, name: str, value: Value) -> Value:
        if name in RESERVED_VARIABLES:
            raise TrueupError(f"${name} is reserved, and cannot be assigned to")
        if name in self.variables or (self.outer is None and self._is_node_variable(name)):
            raise TrueupError(f"${name} already has a value, and a variable cannot be reassigned")
        self.variables[name] = value
        return value

    def peek(self, name: str) -> tuple[Value, NodePath | None]:
        scope: Scope | None = self
        if "::" in name:
            owner, _, name = name.removeprefix("::").rpartition("::")
            if owner:
                value = self.run.class_variable(owner, name)
                return value.use(self.run.recorder) if type(value) is ClockReading else value, None
            scope = self.run.top
        while scope is not None:
            if name in scope.variables:
                value = scope.variables[name]
                return value.use(self.run.recorder) if type(value) is ClockReading else value, None
            scope = scope.outer
        recorder = self.run.recorder
        recorder.read_node_key((name,))
        if name in recorder.node_variables:
            return recorder.node_variables[name], (name,)
        return None if name in _ALWAYS_DEFINED else MISSING, None

    def variable(self, name: str) -> Value:
        return self.variable_at(name, ())

    def variable_at(self, name: str, keys: Sequence[Value]) -> Value:
        value, path = self.peek(name)
        if path is not None:
            self.run.recorder.read_node(extended(path, keys))
        return value

    def variable_names(self) -> list[str]:
        self.run.recorder.read_node_keys(())
        tables = [
            self.run.recorder.node_variables,
            *(scope.variables for scope in reversed(list(self._chain()))),
        ]
        return list({name: None for table in tables for name in table})

    def unknown_variable(self, name: str) -> None:
        message = f"unknown variable ${name}"
        options = self.run.options
        if options.strict == "error":
            raise TrueupError(message, hint=self.run.hint_for_variable(name))
        if options.strict != "off":
            self.log("warning", message, once=True)

    def set_variable(self, name: str, value: Value) -> None:
        self.assign(name, value)

    def amend_variable(self, name: str, value: Value) -> None:
        previous = self.peek(name)[0]
        class_name, is_qualified, name = name.rpartition("::")
        start = self.run.top if is_qualified else self
        if definition := class_name and self.run.definitions.loaded(class_name.removeprefix("::")):
            start = self.run.scopes[definition]
        if holder := next((scope for scope in start._chain() if name in scope.variables), None):
            holder.variables[name] = value
            if holder.container.resource.parameters.get(name) is previous:
                holder.container.resource.parameters[name] = value

    def _chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def _is_node_variable(self, name: str) -> bool:
        self.run.recorder.read_node_key((name,))
        return name in self.run.recorder.node_variables

    @property
    def recorder(self) -> Recorder:
        return self.run.recorder

    @property
    def environment(self) -> Environment:
        return self.run.environment

    @property
    def modules(self) -> Modules:
        return self.run.modules

    @property
    def options(self) -> CompileOptions:
        return self.run.options

    @property
    def disk_cache(self) -> DiskCache:
        return self.run.memory.disk_cache

    @property
    def node_name(self) -> str:
        return self.run.node.name

    @property
    def top(self) -> Scope:
        return self.run.top

    @property
    def module_name(self) -> str | None:
        return self.container.definition.module or None

    @property
    def resource(self) -> Ref:
        return self.container.resource.ref

    @property
    def source_name(self) -> str:
        return self.container.definition.name

    @property
    def location(self) -> Location | None:
        return current_location()

    def call(self, name: str, arguments: Sequence[Value], block: Lambda | None = None) -> Value:
        if self.run.is_supervised:
            return self.run.functions[name](self, arguments, block)
        with self.run.supervised():  # a call from outside a compile, as for a Deferred
            return self.call(name, arguments, block)

    def find_function(self, name: str) -> Function | None:
        return self.run.functions.find(name)

    def resolve_type(self, name: str) -> Value:
        return self.run.types.resolve(name)

    def find_resource_type(self, name: str) -> ResourceType | None:
        return self.run.definitions.native_type(name)

    def is_defined_type(self, name: str) -> bool:
        return self.run.definitions.find("define", name) is not None

    def class_exists(self, name: str) -> bool:
        return self.run.definitions.find("class", name) is not None

    def tags(self) -> list[str]:
        return list(self.container.resource.tags)

    def catalog_tags(self) -> list[str]:
        return list(self.run.catalog.tags)

    def classes(self) -> list[str]:
        return list(self.run.catalog.classes)

    def declared_resources(self) -> list[Ref]:
        return [resource.ref for resource in self.run.catalog.resources]

    def resource_parameters(self, type_name: str, title: str) -> dict[str, Value] | None:
        resource = self.run.catalog.find(Ref.of(type_name, title))
        return dict(resource.parameters) if resource else None

    def resource_tags(self, type_name: str, title: str) -> list[str]:
        resource = self.run.catalog.find(Ref.of(type_name, title))
        return list(resource.tags) if resource else []

    def resource_defaults(self, type_name: str) -> dict[str, Value]:
        defaults = self.container.defaults_for(capitalize_name(type_name))
        return {name: setting.value for name, setting in defaults.items()}

    def log(self, severity: str, message: str, *, once: bool = False) -> None:
        self.run.messages.log(severity, message, once=once)

    def strict(self, message: str) -> None:
        self.run.messages.strict(message)

    def check_time(self) -> None:
        self.run.budget.check_time()

    def per_compile(self, make: Callable[[Context], T]) -> T:
        services = self.run.services
        if make not in services:
            services[make] = make(self.run.top)
        service: T = services[make]
        return service

    def per_compiler(self, make: Callable[[], T]) -> T:
        return self.run.memory.shared(make)


def extended(path: NodePath, keys: Sequence[Value]) -> NodePath:
    """A path into node data goes on only through names: from an index onwards, all counts as used."""
    for key in keys:
        if type(key) is not str:
            break
        path += (key,)
    return path
