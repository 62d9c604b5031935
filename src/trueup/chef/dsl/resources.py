"""Chef::Resource: what every declared resource has and can do."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from trueup.chef.dsl import contexts, properties, validation
from trueup.chef.dsl.contexts import BEFORE, DELAYED, IMMEDIATE, Notification, RunContext
from trueup.chef.dsl.cookbook_versions import cookbook_version
from trueup.chef.dsl.guards import Guard
from trueup.chef.dsl.ivars import declare_accessors, ivars
from trueup.chef.dsl.properties import Property, Supplied
from trueup.model.diagnostics import Location
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.values import UNSET, Proc, RArray, RHash, RObject, RString, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

RESOURCE = Methods()

_TIMINGS = {"before": BEFORE, "immediate": IMMEDIATE, "immediately": IMMEDIATE, "delayed": DELAYED}


class Declared(RObject):
    given_name: Value = None  # as it was written, which for a package may be an array
    doubt: str | None = None  # why noop cannot be sure of what was declared
    is_deleted = False
    was_updated = False
    is_updated_by_last_action = False

    def __init__(self, cls: RModule) -> None:
        self._rt = cast("ChefRuby", cls.runtime)
        self.cls = cls
        self.location: Location = self._rt.here()
        self.guards: list[Guard] = []

    def duplicate(self) -> RObject:
        copy = super().duplicate()
        copy.__dict__["guards"] = list(self.guards)
        return copy

    def state(self, name: str) -> Value:
        return ivars(self).get(f"@{name}")

    @property
    def context(self) -> RunContext:
        return self.state("run_context") or self._rt.root

    @property
    def name(self) -> str:
        return self._rt.to_s(self._rt.send(self, "name"))

    @property
    def type_name(self) -> str:
        return self._rt.to_s(self.state("declared_type") or self._rt.send(self, "resource_name"))

    @property
    def key(self) -> str:
        return f"{self.type_name}[{self.name}]"

    def actions(self, rt: ChefRuby) -> list[str]:
        return [rt.name(each) for each in rt.listed(rt.evaluated(rt.send(self, "action")))]


def declare_common_properties(rt: ChefRuby, cls: RModule) -> None:
    flag = RArray([True, False])
    joined = Supplied(lambda owner, name: RString(", ".join(map(rt.to_s, rt.listed(name)))))
    common: dict[str, dict[str, Value]] = {
        "name": {"coerce": joined, "default": RString("")},
        "retries": {"is": rt.builtin("Integer"), "default": 0},
        "retry_delay": {"is": rt.builtin("Numeric"), "default": 2},
        "sensitive": {"is": flag, "default": False},
        "compile_time": {"is": flag, "default": False},
        "umask": {"is": RArray([rt.builtin("String"), rt.builtin("Integer")])},
        "ignore_failure": {"is": RArray([*flag, symbol("quiet"), RString("quiet")]), "default": False},
    }
    for name, options in common.items():
        properties.add_property(rt, cls, Property(name, {**options, "desired_state": False}))


RESOURCE.singleton("allocate")(lambda rt, self: Declared(self))


@RESOURCE.method("initialize", private=True)
def _initialize(rt: ChefRuby, self: Declared, name: Value, context: Value = None) -> None:
    cls = rt.class_of(self)
    ivars(self).update(
        {
            "@run_context": context,
            "@params": RHash(),
            "@allowed_actions": rt.send(cls, "allowed_actions"),
            "@action": rt.send(cls, "default_action"),
        }
    )
    self.given_name = name
    if name is not None:
        rt.send(self, "name", name)


declare_accessors(
    RESOURCE.method,
    *("run_context", "cookbook_name", "recipe_name", "declared_type", "enclosing_provider", "params"),
    *("allowed_actions", "guard_interpreter"),
)
RESOURCE.method("node")(lambda rt, self: rt.node)
RESOURCE.method("logger")(lambda rt, self: rt.builtin("Chef::Log"))
RESOURCE.method("after_created")(lambda rt, self: None)
RESOURCE.method("resource_name")(
    lambda rt, self: self.state("resource_name") or rt.send(rt.class_of(self), "resource_name")
)
RESOURCE.method("to_s", "inspect")(
    lambda rt, self: RString(f"{rt.to_s(rt.send(self, 'resource_name'))}[{self.name}]")
)
RESOURCE.method("declared_key")(lambda rt, self: RString(self.key))
RESOURCE.method("source_line", "defined_at")(lambda rt, self: RString(str(self.location)))
RESOURCE.method("cookbook_version")(lambda rt, self: cookbook_version(rt, self.state("cookbook_name")))
RESOURCE.method("updated?", "updated")(lambda rt, self: self.was_updated)
RESOURCE.method("updated_by_last_action?")(lambda rt, self: self.is_updated_by_last_action)
RESOURCE.method("run_action")(lambda rt, self, action, *cause: rt.runner.act(self, rt.name(action)))
RESOURCE.method("should_skip?")(lambda rt, self, action: rt.name(action) == "nothing" or is_guarded(rt, self))


@RESOURCE.method("updated_by_last_action", "updated=")
def set_updated(rt: ChefRuby, self: Declared, updated: Value) -> None:
    self.is_updated_by_last_action = truthy(updated)
    self.was_updated |= truthy(updated)


def checked_actions(rt: ChefRuby, resource: Declared, given: Value) -> list[str]:
    names = [rt.name(each) for each in rt.listed(given)]
    allowed = [rt.name(each) for each in rt.flattened([rt.send(resource, "allowed_actions")])]
    built_in = rt.kinds.built_in(rt.class_of(resource))
    for name in names:
        if built_in and name not in allowed and name in built_in.unsupported_actions:
            raise rt.unsupported_here(
                f"the action :{name} of {resource.type_name}", built_in.unsupported_actions[name]
            )
        if name not in allowed and name != "nothing":
            raise validation.invalid(rt, f"{resource.key} has no action :{name}, only {', '.join(allowed)}")
    return names


@RESOURCE.method("action", "action=")
def _action(rt: ChefRuby, self: Declared, given: Value = None) -> Value:
    if truthy(given):
        ivars(self)["@action"] = RArray(map(symbol, checked_actions(rt, self, rt.evaluated(given))))
    return self.state("action")


@RESOURCE.method("delayed_action")
def _delayed_action(rt: ChefRuby, self: Declared, given: Value) -> None:
    for action in checked_actions(rt, self, given):
        self.context.queue(Notification(self, action, DELAYED, self, rt.here()))


def _parties(rt: ChefRuby, named: Value) -> list[Declared | str]:
    return [
        party
        for each in rt.flattened([named])
        for party in ([each] if isinstance(each, Declared) else contexts.keys_of(rt, each))
    ]


def _timing(rt: ChefRuby, word: Value) -> str:
    if word is not UNSET and rt.to_s(word) not in _TIMINGS:
        raise rt.error(
            "ArgumentError", f"{rt.inspect(word)} is not one of :delayed, :immediately and :before"
        )
    return DELAYED if word is UNSET else _TIMINGS[rt.to_s(word)]


@RESOURCE.method("notifies")
def _notifies(rt: ChefRuby, self: Declared, action: Value, targets: Value, timing: Value = UNSET) -> bool:
    for target in _parties(rt, targets):
        rt.runner.connect(
            self.context, Notification(target, rt.name(action), _timing(rt, timing), self, rt.here())
        )
    return True


@RESOURCE.method("subscribes")
def _subscribes(rt: ChefRuby, self: Declared, action: Value, senders: Value, timing: Value = UNSET) -> bool:
    for sender in _parties(rt, senders):
        context = self.context if isinstance(sender, str) else sender.context
        rt.runner.connect(
            context, Notification(self, rt.name(action), _timing(rt, timing), sender, rt.here())
        )
    return True


def _declare_notification_methods(timing: str, adverb: str) -> None:
    RESOURCE.method(f"{timing}_notifications")(lambda rt, self: RArray(self.context.sent_by(self, timing)))
    RESOURCE.method(f"notifies_{adverb}")(
        lambda rt, self, action, to: _notifies(rt, self, action, to, symbol(timing))
    )


def _declare_guard(name: str, wanted: bool) -> None:
    @RESOURCE.method(name)
    def guard(
        rt: ChefRuby,
        self: Declared,
        command: Value = None,
        options: Value = None,
        *,
        block: Proc | None = None,
    ) -> RArray:
        if truthy(command) or block:
            self.guards.append(Guard(rt, wanted, command if truthy(command) else block, options))
        return RArray(each for each in self.guards if each.wanted is wanted)


_declare_notification_methods(BEFORE, "before")
_declare_notification_methods(IMMEDIATE, "immediately")
_declare_notification_methods(DELAYED, "delayed")
_declare_guard("only_if", True)
_declare_guard("not_if", False)


def is_guarded(rt: ChefRuby, resource: Declared) -> bool:
    """Whether a guard stops it. Every only_if is asked before any not_if."""
    guards = sorted(resource.guards, key=lambda guard: not guard.wanted)
    return not all(guard.allows(rt, resource) for guard in guards)


@RESOURCE.method("provider", "provider=")
def _provider(rt: ChefRuby, self: Declared, chosen: Value = None) -> Value:
    if chosen is not None and not isinstance(chosen, RModule):
        name, chosen = rt.name(chosen), rt.handlers.resource_class(rt.name(chosen))
        chosen = next(iter(rt.handlers.provider_classes(name)), None) or (
            chosen and rt.kinds.action_class(chosen)
        )
        if chosen is None:
            raise rt.error("Chef::Exceptions::ProviderNotFound", f"there is no provider {name}")
    if chosen is not None:
        ivars(self)["@provider"] = chosen
    return self.state("provider")


@RESOURCE.method("provider_for_action")
def _provider_for_action(rt: ChefRuby, self: Declared, action: Value) -> Value:
    provider = rt.send(
        rt.send(self, "provider") or _provider_class(rt, self, action), "new", self, self.context
    )
    ivars(provider)["@action"] = action
    return provider


def _provider_class(rt: ChefRuby, resource: Declared, action: Value) -> RModule:
    """A custom resource's own actions, then what a cookbook provides for the name, then the built-in one."""
    own = rt.kinds.action_class(rt.class_of(resource))
    if own and not rt.kinds[own].built_in:
        return own
    names = dict.fromkeys([rt.to_s(rt.send(resource, "resource_name")), resource.type_name])
    offered = [cls for name in names for cls in rt.handlers.provider_classes(name)]
    able = [cls for cls in offered if truthy(rt.send(cls, "supports?", resource, action))]
    for cls in filter(None, [*able, own, *offered]):
        return cls
    raise rt.error("Chef::Exceptions::ProviderNotFound", f"nothing provides the actions of {resource.key}")


@RESOURCE.method("current_value")
def _current_value(rt: ChefRuby, self: Declared) -> Value:
    provider = _provider_for_action(rt, self, symbol(self.actions(rt)[0]))
    rt.send(provider, "load_current_resource")
    return rt.send(provider, "current_resource")


@RESOURCE.method("current_value_does_not_exist!")
def _does_not_exist(rt: ChefRuby, self: Declared) -> None:
    raise rt.error("Chef::Exceptions::CurrentValueDoesNotExist", f"{self.key} does not exist")


@RESOURCE.method("identity")
def _identity(rt: ChefRuby, self: Declared) -> Value:
    found = properties.identity_properties(rt, rt.class_of(self))
    values = RHash({symbol(each.name): rt.send(self, each.name) for each in found})
    return next(iter(values.table.values())) if len(found) == 1 else values


@RESOURCE.method("to_h", "to_hash")
def _to_h(rt: ChefRuby, self: Declared) -> RHash:
    found = rt.kinds.properties(rt.class_of(self)).values()
    shown = [each for each in found if each.is_desired_state or each.is_set(self)]
    return RHash({symbol(each.name): each.get(rt, self) for each in shown})


@RESOURCE.method("method_missing", private=True, forwards=True)
def _ask_provider(
    rt: ChefRuby, self: Declared, word: Value, *args: Value, block: Proc | None = None
) -> Value:
    """The block of a resource that an action declares sees that action's methods too."""
    name, provider = rt.name(word), self.state("enclosing_provider")
    if provider is not None and rt.responds_to(provider, name):
        return rt.send(provider, name, *args, block=block)
    problem = f"{self.type_name} has no property or method `{name.removesuffix('=')}`"
    if provider is not None and name in rt.kinds.properties(rt.class_of(rt.send(provider, "new_resource"))):
        problem += f"; that of the enclosing resource is new_resource.{name}"
    raise rt.error("NoMethodError", problem, name=word, receiver=self)
