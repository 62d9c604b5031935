"""Definitions: macros that declare resources where they are called."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.chef.dsl.ivars import declare_accessors, ivars
from trueup.ruby import procs
from trueup.ruby.methods import Method, Methods
from trueup.ruby.values import Proc, RArray, RHash, RObject, Value, symbol

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

DEFINING = Methods()  # in a file of definitions/
DEFINITION = Methods()  # in the block of a call, where each unknown word sets a parameter


@DEFINING.method("define")
def _define(rt: ChefRuby, self: RObject, word: Value, defaults: Value = None, *, block: Proc) -> None:
    body = block

    def call(rt: ChefRuby, caller: RObject, name: Value = None, *, block: Proc | None = None) -> Value:
        params = RHash({} if defaults is None else dict(rt.hash(defaults).table))
        if block:
            collector = RObject()
            collector.cls, collector.ivars = rt.builtin("Chef::ResourceDefinition"), {"@params": params}
            procs.instance_exec(rt, block, collector)
        params.put(symbol("name"), name)
        origin = [rt.send(caller, each) for each in ("cookbook_name", "recipe_name", "run_context")]
        recipe = rt.send(rt.builtin("Chef::Recipe"), "new", *origin)
        ivars(recipe)["@params"] = params
        return procs.instance_exec(rt, body, recipe)

    rt.builtin("Chef::DSL::Definitions").define(rt.name(word), Method.native(rt.name(word), call))


declare_accessors(DEFINITION.method, "params")
DEFINITION.method("node")(lambda rt, self: rt.node)
DEFINING.method("node")(lambda rt, self: rt.node)


@DEFINITION.method("method_missing", private=True)
def _set_parameter(rt: ChefRuby, self: RObject, word: Value, *args: Value) -> None:
    ivars(self)["@params"].put(word, args[0] if len(args) == 1 else RArray(args))
