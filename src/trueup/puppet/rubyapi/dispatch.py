"""The signatures that a function declares with `dispatch`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from trueup.model.values import Value
from trueup.puppet.context import Context, Lambda
from trueup.puppet.rubyapi.conversion import Opaque
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.puppet.types.aliases import Alias
from trueup.puppet.types.base import Type
from trueup.puppet.types.mismatch import describe_mismatch
from trueup.puppet.types.parser import parse_type
from trueup.ruby.methods import Methods
from trueup.ruby.values import RObject

BUILDER = Methods()


class LocalTypes:
    """Resolves names of types for one function."""

    def __init__(self, scope: Context) -> None:
        self._scope = scope
        self._aliases: dict[str, Type] = {}

    def define(self, name: str, text: str) -> None:
        self._aliases[name.lower()] = Alias(name, lambda: self.parse(text))

    def parse(self, declared: str | Type) -> Type:
        return parse_type(declared, self._resolve) if isinstance(declared, str) else declared

    def _resolve(self, name: str) -> Type | None:
        found: Type | None = self._aliases.get(name.lower()) or self._scope.resolve_type(name)
        return found


class Dispatch(RObject):
    """One signature. It is also the `self` of the block that declares it."""

    class_name = "Puppet::Functions::DispatcherBuilder"

    def __init__(self, method: str, types: LocalTypes, *, reports_mismatch: bool = False) -> None:
        self.method = method
        self.local_types = types
        self.reports_mismatch = reports_mismatch
        self.parameters: list[tuple[str, str | Type]] = []
        self.minimum = 0
        self.maximum: float = 0
        self.injections: list[
            tuple[int, str]
        ] = []  # a position among the method's arguments, and what goes there
        self.block_type: str | Type | None = None
        self.needs_block = False
        self.return_type: str | Type | None = None

    @cached_property
    def _types(self) -> list[Type]:
        return [self.local_types.parse(declared) for _, declared in self.parameters]

    def accepts(self, arguments: Sequence[Value], block: Lambda | None) -> bool:
        if not self.minimum <= len(arguments) <= self.maximum:
            return False
        return self._first_misfit(arguments) is None and self._accepts_block(block)

    def objection(self, arguments: Sequence[Value], block: Lambda | None) -> str:
        """Why it does not accept a call."""
        if not self.minimum <= len(arguments) <= self.maximum:
            bounds = (
                f"{self.minimum} or more" if self.maximum == math.inf else f"{self.minimum} to {self.maximum}"
            )
            count = self.minimum if self.minimum == self.maximum else bounds
            return f"takes {count} argument{'' if count == 1 else 's'}, not {len(arguments)}"
        if (index := self._first_misfit(arguments)) is not None:
            position = min(index, len(self.parameters) - 1)
            mismatch = describe_mismatch(self._types[position], arguments[index])
            return f"parameter '{self.parameters[position][0]}' {mismatch}"
        if block is None:
            return "needs a lambda"
        return f"needs a lambda that is a {self.block_type}" if self.block_type else "takes no lambda"

    def _first_misfit(self, arguments: Sequence[Value]) -> int | None:
        types = self._types
        last = len(types) - 1
        for index, argument in enumerate(arguments):
            if not types[index if index < last else last].is_instance(argument):
                return index
        return None

    def _accepts_block(self, block: Lambda | None) -> bool:
        if block is None:
            return not self.needs_block
        return self.block_type is not None and self.local_types.parse(self.block_type).is_instance(block)


def _declared_type(rt: PuppetRuby, declared: Value) -> str | Type:
    return declared.value if isinstance(declared, Opaque) else rt.text(declared)


def _parameter(*, required: bool, repeated: bool) -> Callable[..., None]:
    def declare(rt: PuppetRuby, self: Dispatch, declared: Value, name: Value) -> None:
        if self.block_type or self.maximum == math.inf or (required and self.minimum != self.maximum):
            order = "required, then optional, then repeated, then the block"
            raise rt.error("ArgumentError", f"the parameter {rt.name(name)} is out of order: {order}")
        self.parameters.append((rt.name(name), _declared_type(rt, declared)))
        self.minimum += required
        self.maximum += math.inf if repeated else 1

    return declare


def _block_parameter(*, required: bool) -> Callable[..., None]:
    def declare(rt: PuppetRuby, self: Dispatch, first: Value = None, name: Value = None) -> None:
        self.block_type = "Callable" if name is None else _declared_type(rt, first)
        self.needs_block = required

    return declare


def _injection(kind: str) -> Callable[..., None]:
    def declare(rt: PuppetRuby, self: Dispatch) -> None:
        self.injections.append((len(self.parameters) + len(self.injections), kind))

    return declare


BUILDER.method("param", "required_param")(_parameter(required=True, repeated=False))
BUILDER.method("optional_param")(_parameter(required=False, repeated=False))
BUILDER.method("repeated_param", "optional_repeated_param")(_parameter(required=False, repeated=True))
BUILDER.method("required_repeated_param")(_parameter(required=True, repeated=True))
BUILDER.method("block_param", "required_block_param")(_block_parameter(required=True))
BUILDER.method("optional_block_param")(_block_parameter(required=False))
BUILDER.method("scope_param")(_injection("scope"))
BUILDER.method("cache_param")(_injection("cache"))


@BUILDER.method("compiler_param", "pal_compiler_param", "script_compiler_param")
def compiler_param(rt: PuppetRuby, self: Dispatch) -> None:
    raise rt.unsupported("functions that take one of Bolt's compilers")


@BUILDER.method("return_type")
def return_type(rt: PuppetRuby, self: Dispatch, declared: Value) -> None:
    self.return_type = _declared_type(rt, declared)


@BUILDER.method("type")
def local_type(rt: PuppetRuby, self: Dispatch, assignment: Value) -> None:
    name, equals, text = rt.text(assignment).partition("=")
    if not equals:
        raise rt.error("ArgumentError", "a local type is written as 'Name = Type'")
    self.local_types.define(name.strip(), text)
