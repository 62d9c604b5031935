"""Chef::Provider: the object on which an action's Ruby runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from trueup.chef.dsl import properties
from trueup.chef.dsl.contexts import RunContext
from trueup.chef.dsl.ivars import declare_accessors, ivars
from trueup.chef.dsl.properties import Property
from trueup.chef.dsl.recipes import unknown_word
from trueup.chef.dsl.resource_classes import use_partial
from trueup.chef.dsl.resources import Declared, set_updated
from trueup.model.report import Event
from trueup.model.values import REDACTED
from trueup.ruby import procs
from trueup.ruby.errors import RubyError
from trueup.ruby.methods import Method, Methods
from trueup.ruby.modules import RModule
from trueup.ruby.values import Proc, RObject, RString, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

PROVIDER = Methods()
ACTION_CLASS = Methods()


def _resource(provider: RObject) -> Declared:
    resource: Declared = ivars(provider)["@new_resource"]
    return resource


declare_accessors(
    PROVIDER.method, "new_resource", "current_resource", "after_resource", "run_context", "action"
)
declare_accessors(ACTION_CLASS.singleton, "resource_class")
PROVIDER.singleton("use")(use_partial)
PROVIDER.singleton("supports?")(lambda rt, self, resource, action: True)
PROVIDER.singleton("use_inline_resources")(lambda rt, self: None)  # which every action does
PROVIDER.singleton("provides")(
    lambda rt, self, name, options=None, *, block=None: rt.handlers.provide(
        self, rt.name(name), options, block
    )
)
PROVIDER.method("node")(lambda rt, self: rt.node)
PROVIDER.method("logger")(lambda rt, self: rt.builtin("Chef::Log"))
PROVIDER.method("whyrun_mode?")(lambda rt, self: rt.noop)
PROVIDER.method("whyrun_supported?", "action_nothing")(lambda rt, self: True)
PROVIDER.method("cookbook_name")(lambda rt, self: _resource(self).state("cookbook_name"))
PROVIDER.method("recipe_name")(lambda rt, self: _resource(self).state("recipe_name"))
PROVIDER.method("resource_collection")(
    lambda rt, self: rt.send(ivars(self)["@run_context"], "resource_collection")
)
PROVIDER.method("property_is_set?")(lambda rt, self, name: rt.send(_resource(self), "property_is_set?", name))
PROVIDER.method("to_s", "inspect")(lambda rt, self: RString(f"the action of {_resource(self).key}"))
PROVIDER.method(
    "check_resource_semantics!",
    "load_current_resource",
    "define_resource_requirements",
    "cleanup_after_converge",
)(lambda rt, self: None)


@PROVIDER.method("initialize", private=True)
def _initialize(rt: ChefRuby, self: RObject, resource: Value, context: Value) -> None:
    ivars(self).update({"@new_resource": resource, "@run_context": context})


@PROVIDER.singleton("action")
def _declare_action(
    rt: ChefRuby, self: RModule, word: Value, *, description: Value = None, block: Proc
) -> None:
    """The body is a method, so that it may `return` and call `super`."""
    body = f"compile_action_{rt.name(word)}"

    def run(rt: ChefRuby, provider: RObject) -> Value:
        return _in_own_context(rt, provider, lambda: rt.send(provider, body))

    self.define(body, procs.method_from_proc(rt, self, body, block))
    self.define(f"action_{rt.name(word)}", Method.native(body, run))


@PROVIDER.method("compile_and_converge_action", "recipe_eval")
def _evaluate_recipe(rt: ChefRuby, self: RObject, *, block: Proc) -> Value:
    return _in_own_context(rt, self, lambda: procs.instance_exec(rt, block, self))


def _in_own_context(rt: ChefRuby, provider: RObject, body: Callable[[], Value]) -> Value:
    resource, outer = _resource(provider), ivars(provider)["@run_context"]
    context = ivars(provider)["@run_context"] = RunContext(outer, resource)
    context.is_unified = truthy(rt.send(rt.class_of(resource), "unified_mode"))
    try:
        return rt.runner.converge(context, body)
    finally:
        ivars(provider)["@run_context"] = outer
        if any(each.was_updated for each in context.resources):
            set_updated(rt, resource, True)


@PROVIDER.method("run_action")
def _run_action(rt: ChefRuby, self: RObject, action: Value = None) -> None:
    resource = _resource(self)
    action = ivars(self)["@action"] = symbol(rt.name(action or ivars(self)["@action"]))
    if not rt.runner.jobs or rt.runner.job.resource is not resource:  # a cookbook made this provider itself
        ivars(resource)["@provider"] = rt.class_of(self)
        rt.runner.act(resource, action.name)
        return
    rt.send(self, "check_resource_semantics!")
    for declared in rt.kinds.properties(rt.class_of(resource)).values():
        if declared.is_required(rt, [action]) and declared.get(rt, resource) is None:
            raise declared.missing(rt)
    if rt.noop and not truthy(rt.send(self, "whyrun_supported?")):
        rt.runner.job.doubt("its provider cannot say what it would do")
        rt.runner.job.record([Event("noop", f"{action.name} (noop)")])
        return
    rt.send(self, "load_current_resource")
    rt.send(self, "define_resource_requirements")
    if "@requirements" not in ivars(self) or truthy(rt.send(ivars(self)["@requirements"], "met?")):
        rt.send(self, f"action_{action.name}")
    rt.send(self, "cleanup_after_converge")


@PROVIDER.method("requirements")
def _requirements(rt: ChefRuby, self: RObject) -> Value:
    if "@requirements" not in ivars(self):
        ivars(self)["@requirements"] = rt.send(rt.builtin("Chef::Provider::Requirements"), "new", self)
    return ivars(self)["@requirements"]


@PROVIDER.method("converge_by")
def _converge_by(rt: ChefRuby, self: RObject, descriptions: Value, *, block: Proc) -> None:
    words = "; ".join(rt.to_s(each).strip() for each in rt.flattened([descriptions]))
    rt.runner.job.change([Event("success", words)], block.call)
    set_updated(rt, _resource(self), rt.runner.job.resource.is_updated_by_last_action)


@PROVIDER.method("converge_if_changed")
def _converge_if_changed(rt: ChefRuby, self: RObject, *names: Value, block: Proc) -> bool:
    wanted, current = _resource(self), rt.send(self, "current_resource")
    chosen: Sequence[Property] = [properties.property_of(rt, wanted, name) for name in rt.flattened(names)]
    chosen = chosen or properties.state_properties(rt, rt.class_of(wanted))
    if truthy(current):
        given = [each for each in chosen if each.is_set(wanted) or each.has_default]
        events = [event for each in given if (event := _difference(rt, each, wanted, current))]
    else:
        events = [Event("success", "created")]
    if events:
        rt.runner.job.change(events, block.call)
    return bool(events)


def _difference(rt: ChefRuby, declared: Property, wanted: Declared, current: Value) -> Event | None:
    name = declared.name
    new, old = rt.send(wanted, name), rt.send(current, name)
    if rt.equal(new, old):
        return None
    if declared.has("sensitive"):
        return Event("success", f"{name} changed", name, REDACTED, REDACTED, redacted=True)
    message = f"{name} changed {rt.inspect(old)} to {rt.inspect(new)}"
    return Event("success", message, name, rt.to_json(old), rt.to_json(new))


@PROVIDER.method("method_missing", private=True, forwards=True)
def _ask_resource(rt: ChefRuby, self: RObject, word: Value, *args: Value, block: Proc | None = None) -> Value:
    name = rt.name(word)
    if _is_resource_method(rt, self, word):
        return rt.send(_resource(self), name, *args, block=block)
    if name in rt.kinds.properties(rt.class_of(_resource(self))):
        raise rt.error(
            "NameError", f"within an action, the property `{name}` is new_resource.{name}", name=word
        )
    raise unknown_word(rt, word)


@PROVIDER.method("respond_to_missing?", private=True)
def _is_resource_method(rt: ChefRuby, self: RObject, word: Value, private: Value = False) -> bool:
    """An action may call the methods that its custom resource defines, but not its properties."""
    name, resource = rt.name(word), ivars(self).get("@new_resource")
    if resource is None or rt.builtin("Chef::Resource").find_method(name):
        return False
    return rt.responds_to(resource, name) and name.removesuffix("=") not in rt.kinds.properties(
        rt.class_of(resource)
    )


@ACTION_CLASS.method("load_current_resource")
def _load_current_resource(rt: ChefRuby, self: RObject) -> None:
    wanted = _resource(self)
    cls = rt.class_of(wanted)
    loader = cls.find_method("load_current_value!")
    if loader is None:
        return
    current = rt.send(cls, "new", rt.send(wanted, "name"), wanted.context)
    for each in rt.kinds.properties(cls).values():
        if each.is_set(wanted) and (
            not each.is_desired_state or each.has("identity") or each.has("name_property")
        ):
            each.set(rt, current, rt.send(wanted, each.name))
    try:
        rt.send(current, "load_current_value!", *([wanted] if loader.arity > 0 else []))
    except RubyError as error:
        if not rt.is_a(error.exception, "Chef::Exceptions::CurrentValueDoesNotExist"):
            raise
        current = None
    ivars(self)["@current_resource"] = current
