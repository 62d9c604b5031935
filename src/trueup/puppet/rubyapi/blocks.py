"""Puppet's lambdas as Ruby's blocks, and the other way round."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.context import Lambda
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RArray, symbol

if TYPE_CHECKING:
    from trueup.puppet.rubyapi.interpreter import PuppetRuby

PUPPET_PROC = Methods()


class PuppetProc(Proc):
    class_name = "Puppet::Pops::Evaluator::PuppetProc"

    def __init__(self, rt: PuppetRuby, block: Lambda) -> None:
        def call(*arguments: Value) -> Value:
            try:
                return rt.to_ruby(block(*map(rt.to_puppet, arguments)))
            except TrueupError as error:
                raise rt.rescuable(error) from None

        super().__init__(call)
        self.block = block

    @property
    def arity(self) -> int:
        required = self.block.min_arguments
        return -required - 1 if self.block.max_arguments == math.inf else required


@PUPPET_PROC.method("parameters")
def parameters(rt: PuppetRuby, self: PuppetProc) -> RArray:
    block = self.block
    kinds = ["req" if index < block.min_arguments else "opt" for index in range(block.parameter_count)]
    if block.max_arguments == math.inf:
        kinds[-1] = "rest"
    return RArray(RArray([symbol(kind)]) for kind in kinds)


class RubyLambda:
    def __init__(self, rt: PuppetRuby, block: Proc) -> None:
        self._rt = rt
        self._block = block
        signature = block.signature
        if isinstance(block, PuppetProc):
            inner = block.block
            counts = (inner.parameter_count, inner.min_arguments, inner.max_arguments)
        elif signature is None:
            counts = (1, 0, math.inf)
        else:
            named = signature.minimum + signature.optional
            counts = (
                named + signature.has_rest,
                signature.minimum,
                math.inf if signature.has_rest else named,
            )
        self.parameter_count: int = counts[0]
        self.min_arguments: int = counts[1]
        self.max_arguments: float = counts[2]

    def __call__(self, *arguments: Value) -> Value:
        return self._rt.to_puppet(self._block.call(*map(self._rt.to_ruby, arguments)))
