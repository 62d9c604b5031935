"""Declaring resources, and finding, editing and deleting those that have been declared."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.chef.dsl.contexts import RunContext, look_up, not_found
from trueup.chef.dsl.ivars import ivars
from trueup.chef.dsl.resources import Declared
from trueup.chef.resources.index import BUILT_INS
from trueup.ruby import procs
from trueup.ruby.methods import Method, Methods
from trueup.ruby.values import Proc, RObject, RString, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

DECLARING = Methods()
RESOURCES = Methods()


def resource_method(kind: str) -> Method:
    def declare(rt: ChefRuby, self: RObject, name: Value = None, *, block: Proc | None = None) -> Declared:
        return _declare(rt, self, symbol(kind), name, block=block)

    return Method.native(kind, declare)


RESOURCES.instance_methods.update(
    {name: resource_method(name) for entry in BUILT_INS for name in entry.names}
)


def build(
    rt: ChefRuby,
    declarer: RObject,
    context: RunContext,
    kind: str,
    name: Value,
    fill: Callable[[Declared], object],
) -> Declared:
    cls = rt.handlers.resource_class(kind)
    if cls is None:
        raise rt.error(
            "Chef::Exceptions::NoSuchResourceType", f"there is no resource {kind} for this platform"
        )
    resource: Declared = rt.send(cls, "new", name, context)
    state = ivars(resource)
    state["@declared_type"] = symbol(kind)
    for origin in ("cookbook_name", "recipe_name"):
        state[f"@{origin}"] = rt.send(declarer, origin) if rt.responds_to(declarer, origin) else None
    state["@params"] = ivars(declarer).get("@params", state["@params"])
    state["@enclosing_provider"] = declarer if rt.is_a(declarer, "Chef::Provider") else None
    fill(resource)
    resource.doubt = resource.doubt or rt.runner.doubts.here()
    rt.send(resource, "after_created")
    if truthy(rt.send(resource, "compile_time")):
        for action in resource.actions(rt):
            rt.send(resource, "run_action", symbol(action))
        state["@action"] = symbol("nothing")
    return resource


def _fill(rt: ChefRuby, declarer: RObject, resource: Declared, block: Proc | None) -> None:
    """Within an action, the block is given the action's own resource."""
    if block is not None:
        outer = [rt.send(declarer, "new_resource")] if rt.responds_to(declarer, "new_resource") else []
        procs.instance_exec(rt, block, resource, *outer)


def _context(rt: ChefRuby, self: RObject, given: Value = None) -> RunContext:
    context = given or rt.send(self, "run_context")
    if not isinstance(context, RunContext):
        raise rt.error("ArgumentError", "resources cannot be declared or found here: there is no run context")
    return context


def _key(rt: ChefRuby, kind: Value, name: Value) -> str:
    return f"{rt.to_s(kind)}[{', '.join(map(rt.to_s, rt.listed(name)))}]"


@DECLARING.method("build_resource")
def _build(
    rt: ChefRuby,
    self: RObject,
    kind: Value,
    name: Value,
    *,
    run_context: Value = None,
    created_at: Value = None,
    block: Proc | None = None,
) -> Declared:
    context = _context(rt, self, run_context)
    return build(rt, self, context, rt.name(kind), name, lambda resource: _fill(rt, self, resource, block))


@DECLARING.method("declare_resource")
def _declare(
    rt: ChefRuby,
    self: RObject,
    kind: Value,
    name: Value,
    *,
    run_context: Value = None,
    created_at: Value = None,
    block: Proc | None = None,
) -> Declared:
    resource = _build(rt, self, kind, name, run_context=run_context, block=block)
    rt.runner.insert(resource.context, resource)
    return resource


@DECLARING.method("find_resource!")
def _find_or_fail(
    rt: ChefRuby, self: RObject, kind: Value, name: Value, *, run_context: Value = None
) -> Value:
    return look_up(rt, _context(rt, self, run_context), RString(_key(rt, kind, name)))


@DECLARING.method("find_resource")
def _find(
    rt: ChefRuby,
    self: RObject,
    kind: Value,
    name: Value,
    *,
    run_context: Value = None,
    block: Proc | None = None,
) -> Declared | None:
    found = _context(rt, self, run_context).find(_key(rt, kind, name))
    return found or (_declare(rt, self, kind, name, run_context=run_context, block=block) if block else None)


@DECLARING.method("edit_resource!")
def _edit_or_fail(
    rt: ChefRuby,
    self: RObject,
    kind: Value,
    name: Value,
    *,
    run_context: Value = None,
    block: Proc | None = None,
) -> Declared:
    resource: Declared = _find_or_fail(rt, self, kind, name, run_context=run_context)
    _fill(rt, self, resource, block)
    resource.doubt = resource.doubt or rt.runner.doubts.here()
    return resource


@DECLARING.method("edit_resource")
def _edit(
    rt: ChefRuby,
    self: RObject,
    kind: Value,
    name: Value,
    *,
    run_context: Value = None,
    block: Proc | None = None,
) -> Declared:
    change = _edit_or_fail if _find(rt, self, kind, name, run_context=run_context) else _declare
    return change(rt, self, kind, name, run_context=run_context, block=block)


@DECLARING.method("delete_resource")
def _delete(
    rt: ChefRuby, self: RObject, kind: Value, name: Value, *, run_context: Value = None
) -> Declared | None:
    return _context(rt, self, run_context).delete(_key(rt, kind, name))


@DECLARING.method("delete_resource!")
def _delete_or_fail(
    rt: ChefRuby, self: RObject, kind: Value, name: Value, *, run_context: Value = None
) -> Declared:
    deleted = _delete(rt, self, kind, name, run_context=run_context)
    if deleted is None:
        raise not_found(rt, _key(rt, kind, name))
    return deleted


DECLARING.method("resources")(lambda rt, self, *queries: look_up(rt, _context(rt, self), *queries))


@DECLARING.method("with_run_context")
def _with_run_context(rt: ChefRuby, self: RObject, which: Value, *, block: Proc) -> Value:
    earlier = _context(rt, self)
    chosen = rt.root if which is symbol("root") else earlier.parent if which is symbol("parent") else which
    if not isinstance(chosen, RunContext):
        raise rt.error(
            "ArgumentError", "with_run_context takes :root, :parent within an action, or a run context"
        )
    ivars(self)["@run_context"] = chosen
    try:
        return block.call()
    finally:
        ivars(self)["@run_context"] = earlier
