"""What arguments a function or a conversion takes.

A signature is a list of types, such as `Array, String?, Any*, &1|2?`. A `?` makes a parameter optional and a
`*` repeats it. `&` is a lambda, with the numbers of arguments that it may be given.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import ANY, Type
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.mismatch import describe_mismatch
from trueup.puppet.types.parser import Resolver, TypeReader
from trueup.puppet.types.values import Value

if TYPE_CHECKING:
    from trueup.puppet.context import Lambda

_LAMBDA_SIZES = ("0", "1", "2")


class Signature:
    __slots__ = ("_checks", "block_sizes", "most", "needs_block", "required", "takes_block", "text", "types")

    def __init__(self, text: str, resolve: Resolver | None = None) -> None:
        self.text = text
        self.types: list[Type] = []
        self.required = 0
        self.most: float = 0
        self.takes_block = self.needs_block = False
        self.block_sizes: list[int] = []
        reader = TypeReader(text, resolve)
        while not reader.at_end:
            if self.takes_block:
                raise reader.error()
            (self._read_block if reader.skip("&") else self._read_parameter)(reader)
            if not (reader.skip(",") or reader.at_end):
                raise reader.error()
        self._checks = [(index, each.is_instance) for index, each in enumerate(self.types) if each is not ANY]

    def _read_parameter(self, reader: TypeReader) -> None:
        if self.most == math.inf:
            raise TrueupError(f"in {self.text!r}, only the last parameter may repeat")
        self.types.append(reader.type())
        self.most = math.inf if reader.skip("*") else len(self.types)
        if self.most != math.inf and not reader.skip("?"):
            if self.required != len(self.types) - 1:
                raise TrueupError(f"in {self.text!r}, a required parameter follows an optional one")
            self.required += 1

    def _read_block(self, reader: TypeReader) -> None:
        for size in _LAMBDA_SIZES:
            if reader.skip(size):
                self.block_sizes.append(int(size))
                reader.skip("|")
        self.takes_block = True
        self.needs_block = not reader.skip("?")

    def accepts(self, arguments: Sequence[Value], block: Lambda | None = None) -> bool:
        count = len(arguments)
        if not self.required <= count <= self.most:
            return False
        if self.needs_block if block is None else not self._accepts_block(block):
            return False
        for index, check in self._checks:
            if index < count and not check(arguments[index]):
                return False
        return count <= len(self.types) or all(map(self.types[-1].is_instance, arguments[len(self.types) :]))

    def _accepts_block(self, block: Lambda) -> bool:
        for size in self.block_sizes:
            if block.min_arguments <= size <= block.max_arguments:
                return True
        return self.takes_block and not self.block_sizes

    def objection(self, arguments: Sequence[Value], block: Lambda | None) -> str:
        """Why it does not accept a call."""
        if not self.required <= len(arguments) <= self.most:
            return f"takes {self._counts()}, got {len(arguments)}"
        for index, argument in enumerate(arguments):
            expected = self.types[min(index, len(self.types) - 1)]
            if not expected.is_instance(argument):
                return f"argument {index + 1} {describe_mismatch(expected, argument)}"
        if block is None or not self.takes_block:
            return "needs a lambda" if block is None else "takes no lambda"
        sizes = " or ".join(map(str, self.block_sizes))
        return f"needs a lambda with {sizes} parameters, got one with {block.parameter_count}"

    def _counts(self) -> str:
        if self.most == math.inf:
            return f"{self.required} or more arguments"
        if self.most == self.required:
            return f"{self.required} argument{'' if self.required == 1 else 's'}"
        return f"{self.required} to {self.most} arguments"


def refusal(
    name: str, signatures: Sequence[Signature], arguments: Sequence[Value], block: Lambda | None = None
) -> TrueupError:
    """The error for a call that none of the signatures accepts."""
    fitting = [each for each in signatures if each.required <= len(arguments) <= each.most] or signatures
    if len(fitting) == 1:
        return TrueupError(f"{name}() {fitting[0].objection(arguments, block)}")
    given = ", ".join([*map(type_name, arguments), *(["a lambda"] if block else [])])
    forms = " or ".join(f"({each.text})" for each in fitting)
    return TrueupError(f"{name}() cannot be called with ({given})", hint=f"it takes {forms}")
