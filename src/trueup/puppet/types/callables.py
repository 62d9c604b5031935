"""The types of what belongs to the implementation: Callable and Runtime."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from trueup.puppet.types.base import ANY, UNDEF, UNIT, Type, written_size
from trueup.puppet.types.containers import TupleType
from trueup.puppet.types.text import quote
from trueup.puppet.types.values import Value


class CallableType(Type):
    __slots__ = ("arguments", "block", "returns")

    def __init__(
        self, arguments: TupleType | None = None, block: Type | None = None, returns: Type = ANY
    ) -> None:
        self.arguments = arguments
        self.block = block
        self.returns = returns

    def is_instance(self, value: Value) -> bool:
        return callable(value)

    def accepts_single(self, other: Type) -> bool:
        if not isinstance(other, CallableType) or not self.returns.accepts(other.returns):
            return False
        if self.arguments is None:
            return True
        # The other must take at least all that a caller of this one may pass.
        return (
            other.arguments is not None
            and other.arguments.accepts(self.arguments)
            and (other.block or UNDEF).accepts(self.block or UNDEF)
        )

    def parameters(self) -> Sequence[Value]:
        written: list[Value] = []
        if self.arguments is not None:
            written += [each for each in self.arguments.types if each is not UNIT]
            written += written_size(self.arguments.size) if self.arguments.types else [0, 0]
            written += [self.block] if self.block else []
        return written if self.returns is ANY else (written, self.returns)

    def identity(self) -> Hashable:
        return self.arguments, self.block, self.returns


class RuntimeType(Type):
    """An object of Puppet's host language. No value of a manifest is one."""

    __slots__ = ("names",)

    def __init__(self, *names: str) -> None:
        self.names = names

    def is_instance(self, value: Value) -> bool:
        return False

    def accepts_single(self, other: Type) -> bool:
        return isinstance(other, RuntimeType) and other.names[: len(self.names)] == self.names

    def parameters(self) -> Sequence[Value]:
        return self.names

    def write(self, expanded: frozenset[str] | None) -> str:
        return f"Runtime[{self.names[0]}, {quote(self.names[1])}]" if self.names else "Runtime"
