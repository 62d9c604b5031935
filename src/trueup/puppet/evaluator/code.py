"""What a file of Puppet code becomes. It depends on nothing but that file, so all compiles share it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.model.values import Value

if TYPE_CHECKING:
    from trueup.puppet.evaluator.scope import Scope

Body = Callable[["Scope"], Value]

# A tag and its parts: ("name", "Integer"), ("access", recipe, recipes), ("array", recipes),
# ("hash", pairs of recipes), ("regex", source), ("default",) or ("value", a scalar).
Recipe = tuple[Any, ...]

# A type written with nothing but literals: a key that stands for it, the names in it, and its recipe.
ConstantType = tuple[str, tuple[str, ...], Recipe]
TypeExpression = ConstantType | Body

Kind = Literal["class", "define", "node", "function", "lambda", "template"]


class Parameter(NamedTuple):
    name: str
    line: int
    type: TypeExpression | None
    default: Body | None
    captures_rest: bool


class Routine:
    """Code with parameters: a class, a defined type, a node, a function, a lambda or a template."""

    __slots__ = (
        "__weakref__",
        "body",
        "computes_types",
        "defaults",
        "fewest_arguments",
        "is_plain",
        "kind",
        "location",
        "most_arguments",
        "name",
        "names",
        "parameters",
        "parent",
        "pattern",
        "required",
        "return_type",
        "type_names",
    )

    def __init__(
        self,
        kind: Kind,
        name: str,
        location: Location,
        parameters: tuple[Parameter, ...],
        body: Body,
        return_type: TypeExpression | None = None,
        parent: str | None = None,
        pattern: str | None = None,
    ) -> None:
        self.kind = kind
        self.name = name
        self.location = location
        self.parameters = parameters
        self.body = body
        self.return_type = return_type
        self.parent = parent
        self.pattern = pattern  # of a node that is matched by a regular expression
        self.names = dict.fromkeys(parameter.name for parameter in parameters)
        self.defaults = [(each.name, each.default) for each in parameters if each.default]
        self.required = [each.name for each in parameters if not each.default]
        captures_rest = bool(parameters) and parameters[-1].captures_rest
        self.fewest_arguments = len(self.required) - (captures_rest and not parameters[-1].default)
        self.most_arguments = math.inf if captures_rest else len(parameters)
        self.type_names: dict[str, int] = {}  # those in constant types, each with the line of its first use
        for each in parameters:
            for used in each.type[1] if isinstance(each.type, tuple) else ():
                self.type_names.setdefault(used, each.line)
        self.computes_types = any(callable(each.type) for each in parameters)
        self.is_plain = not any(p.type or p.default or p.captures_rest for p in parameters)

    def blame(self, error: TrueupError, line: int) -> None:
        """Give an error this line of the routine's file, unless it has a place already."""
        error.location = error.location or Location(self.location.file, line)


class AliasDefinition(NamedTuple):
    name: str
    location: Location
    type: ConstantType


class Site(NamedTuple):
    """Where a resource is declared, and the lines of the attributes that relate it to others."""

    location: Location
    lines: tuple[tuple[str, int], ...] = ()

    def of(self, attribute: str) -> Location:
        line = dict(self.lines).get(attribute)
        return Location(self.location.file, line) if line else self.location


class Unit(NamedTuple):
    """One manifest or template."""

    main: Routine
    definitions: tuple[Routine | AliasDefinition, ...]
    first_statement: Location | None  # the first thing in a manifest that is not a definition
    declares_parameters: bool  # for a template
    warnings: tuple[Diagnostic, ...]


class Constant:
    """A body that is only a literal, as most defaults are."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value

    def __call__(self, _scope: Scope) -> Value:
        return self.value
