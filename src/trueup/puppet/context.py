"""How functions are called, and what they may ask of the compile that calls them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from trueup.model.diagnostics import Location
from trueup.model.refs import Ref
from trueup.model.values import Value

if TYPE_CHECKING:
    from trueup.dialect.disk_cache import DiskCache
    from trueup.puppet.environment import Environment
    from trueup.puppet.modules import Modules
    from trueup.puppet.options import CompileOptions
    from trueup.puppet.recorder import NodePath, Recorder
    from trueup.puppet.resource_type import ResourceType

T = TypeVar("T")

# Stands for "no such variable" or "no such key", where None would mean undef.
MISSING: Any = object()


class BreakIteration(BaseException):
    """Raised through a lambda by `break()`. A function that iterates catches it and stops."""


class Lambda(Protocol):
    """The block of a call. It checks its own arguments, and deals with `next()` itself."""

    @property
    def parameter_count(self) -> int: ...

    @property
    def min_arguments(self) -> int: ...

    @property
    def max_arguments(self) -> float:
        """Infinite if the last parameter captures the rest."""

    def __call__(self, *arguments: Value) -> Value: ...


# An error that a function raises with no location is given that of the call.
Function = Callable[["Context", Sequence[Value], Lambda | None], Value]


class Context(Protocol):
    """The scope in which a function was called."""

    @property
    def recorder(self) -> Recorder: ...

    @property
    def environment(self) -> Environment: ...

    @property
    def modules(self) -> Modules: ...

    @property
    def options(self) -> CompileOptions: ...

    @property
    def disk_cache(self) -> DiskCache: ...

    @property
    def node_name(self) -> str: ...

    @property
    def top(self) -> Context:
        """The top scope."""

    @property
    def module_name(self) -> str | None:
        """The module of the class or defined type that is being evaluated."""

    @property
    def resource(self) -> Ref:
        """The class, defined resource or node that is being evaluated."""

    @property
    def source_name(self) -> str:
        """The name of its class or defined type; empty at the top."""

    @property
    def location(self) -> Location | None:
        """The place in Puppet code that is being evaluated. Slow: for messages only."""

    def variable(self, name: str) -> Value:
        """`$name` (also `a::b::name`, `::name`), or MISSING. Node data is recorded as wholly used."""

    def variable_at(self, name: str, keys: Sequence[Value]) -> Value:
        """`$name` itself, or MISSING, for a caller that will use only `$name[key][key]...`."""

    def peek(self, name: str) -> tuple[Value, NodePath | None]:
        """`$name` or MISSING, and its path if it is node data. The caller records what it uses of that."""

    def variable_names(self) -> list[str]:
        """Every unqualified name that is visible."""

    def unknown_variable(self, name: str) -> None:
        """Fail, warn or do nothing, as the strictness says."""

    def set_variable(self, name: str, value: Value) -> None: ...

    def amend_variable(self, name: str, value: Value) -> None:
        """Rebind a variable, and the parameter that it stands for, after Ruby has changed it in place."""

    def with_variables(self, variables: dict[str, Value]) -> Context:
        """A local scope within this one."""

    def call(self, name: str, arguments: Sequence[Value], block: Lambda | None = None) -> Value:
        """Call any function: built in, or written in Puppet, Ruby or Python."""

    def find_function(self, name: str) -> Function | None: ...

    def resolve_type(self, name: str) -> Value:
        """The core type, alias or resource type that a capitalised name stands for, or None."""

    def find_resource_type(self, name: str) -> ResourceType | None:
        """A core type or a module's. Defined types are not among them."""

    def tags(self) -> list[str]:
        """The tags of the class or defined type that is being evaluated."""

    def catalog_tags(self) -> list[str]: ...

    def classes(self) -> list[str]:
        """The names of the classes evaluated so far."""

    def resource_parameters(self, type_name: str, title: str) -> dict[str, Value] | None:
        """The parameters of a resource or class that has been declared, else None."""

    def resource_tags(self, type_name: str, title: str) -> list[str]: ...

    def resource_defaults(self, type_name: str) -> dict[str, Value]: ...

    def declared_resources(self) -> list[Ref]:
        """In order, with the virtual ones."""

    def is_defined_type(self, name: str) -> bool: ...

    def class_exists(self, name: str) -> bool: ...

    def log(self, severity: str, message: str, *, once: bool = False) -> None:
        """`severity` is "debug", "info", "notice", "warning" or "error"."""

    def strict(self, message: str) -> None:
        """Report something dubious: an error, a warning or nothing, as the strictness says."""

    def check_time(self) -> None:
        """Raise LimitError if the compile has run too long. For loops that call no lambda."""

    def per_compile(self, make: Callable[[Context], T]) -> T:
        """`make(top scope)`, made once in each compile: the place for one node's state."""

    def per_compiler(self, make: Callable[[], T]) -> T:
        """`make()`, made once for all nodes: the place for what depends on no node and no file."""
