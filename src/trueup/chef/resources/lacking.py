"""Stands in for each resource that trueup lacks, so that only one which is to act fails."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.chef.declarations import BuiltIn
from trueup.chef.resources.index import LACKING
from trueup.model.diagnostics import UnsupportedError
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RArray, Value, symbol

if TYPE_CHECKING:
    from trueup.chef.dsl.resources import Declared
    from trueup.chef.interpreter import ChefRuby

_ANYTHING = Methods()


@_ANYTHING.method("method_missing", private=True)
def _accept(rt: ChefRuby, self: Declared, *arguments: Value, block: Proc | None = None) -> None:
    """Its properties are not known, and would never be used."""


@_ANYTHING.method("action")
def _action(rt: ChefRuby, self: Value, given: Value = None) -> Value:
    if given is not None:
        self.ivars["@action"] = RArray(symbol(_any(each)) for each in rt.listed(given))
    return self.state("action")


@_ANYTHING.method("run_action")
def _run_action(rt: ChefRuby, self: Declared, action: Value) -> None:
    rt.runner.act(self, _any(action))


def _any(action: Value) -> str:
    return "nothing" if action is symbol("nothing") else "run"


class Lacking(BuiltIn):
    default_action = "run"
    methods = _ANYTHING

    def action_run(self) -> None:
        """Stands for every action."""
        name = self.job.resource.type_name
        reason = next(reason for reason, names in LACKING.items() if name in names.split())
        raise UnsupportedError(f"the resource {name} is not supported: {reason}", self.job.location)
