"""Run contexts: the resources of the whole run or of one action, and the notifications between them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from trueup.chef.run_lists import split_recipe
from trueup.model.diagnostics import Location
from trueup.ruby.errors import RubyError
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RArray, RHash, RObject, RString, Value, symbol

if TYPE_CHECKING:
    from trueup.chef.dsl.resources import Declared
    from trueup.chef.interpreter import ChefRuby

CONTEXT = Methods()
COLLECTION = Methods()
NOTIFICATION = Methods()
RUNNER = Methods()

BEFORE, IMMEDIATE, DELAYED = "before", "immediate", "delayed"


class Notification(RObject):
    class_name = "Chef::Resource::Notification"

    def __init__(
        self, target: Declared | str, action: str, timing: str, sender: Declared | str, location: Location
    ) -> None:
        self.target = target  # a key such as "service[nginx]", until that resource is found
        self.action = action
        self.timing = timing
        self.sender = sender
        self.location = location


class RunContext(RObject):
    class_name = "Chef::RunContext"

    def __init__(self, parent: RunContext | None = None, owner: Declared | None = None) -> None:
        self.parent = parent
        self.owner = owner  # the resource whose action this is
        self.is_unified = False  # each resource converges as soon as it is declared
        self.resources: list[Declared] = []
        self.insert_at: int | None = None  # while converging: just after the resource whose turn it is
        self.notifications: dict[str, list[Notification]] = {}  # by the key of the sender
        self.delayed: list[Notification] = []
        self.updated: set[str] = set()
        self._by_key: dict[str, Declared] = {}

    def lineage(self) -> Iterator[RunContext]:
        context: RunContext | None = self
        while context:
            yield context
            context = context.parent

    def add(self, resource: Declared) -> None:
        if self.insert_at is None:
            self.resources.append(resource)
        else:
            self.resources.insert(self.insert_at, resource)
            self.insert_at += 1
        self._by_key[resource.key] = resource

    def delete(self, key: str) -> Declared | None:
        """Their places stay, so that a pass over the resources is not disturbed."""
        for resource in self.resources:
            resource.is_deleted |= resource.key == key
        self.notifications.pop(key, None)
        return self._by_key.pop(key, None)

    def find(self, key: str) -> Declared | None:
        """The last one declared with the key, here or else further out."""
        key = key if "[" in key else f"{key}[]"
        return next((each._by_key[key] for each in self.lineage() if key in each._by_key), None)

    def notify(self, notification: Notification) -> None:
        sender = notification.sender
        self.notifications.setdefault(sender if isinstance(sender, str) else sender.key, []).append(
            notification
        )

    def sent_by(self, resource: Declared, timing: str) -> list[Notification]:
        return [each for each in self.notifications.get(resource.key, ()) if each.timing == timing]

    def queue(self, notification: Notification) -> None:
        """Once for each resource and action."""
        wanted = (self._identity(notification), notification.action)
        if wanted not in [(self._identity(each), each.action) for each in self.delayed]:
            self.delayed.append(notification)

    def _identity(self, notification: Notification) -> Declared | str:
        target = notification.target
        return (self.find(target) or target) if isinstance(target, str) else target


def not_found(rt: ChefRuby, key: str) -> RubyError:
    return rt.error("Chef::Exceptions::ResourceNotFound", f"no resource {key} has been declared")


def keys_of(rt: ChefRuby, query: Value) -> list[str]:
    """From "service[nginx]" or `service: ["nginx", "ssh"]`."""
    if isinstance(query, RHash):
        return [
            f"{rt.to_s(kind)}[{rt.to_s(name)}]" for kind, names in query.pairs() for name in rt.listed(names)
        ]
    text = query.text if isinstance(query, RString) else ""
    kind, bracket, name = text.partition("[")
    if not kind or " " in kind or (bracket and not name.endswith("]")):
        problem = f"{rt.inspect(query)} does not name a resource, as 'service[nginx]' does"
        raise rt.error("Chef::Exceptions::InvalidResourceSpecification", problem)
    return [text]


def look_up(rt: ChefRuby, context: RunContext, *queries: Value) -> Value:
    """One resource, or an array of several."""
    found = RArray()
    for key in [key for query in queries for key in keys_of(rt, query)]:
        found.append(context.find(key))
        if found[-1] is None:
            raise not_found(rt, key)
    return found[0] if len(found) == 1 else found


class _View(RObject):
    """A run context in another of its roles."""

    def __init__(self, cls: Value, context: RunContext) -> None:
        self.cls = cls
        self.context = context


def _declare_notification_reader(timing: str) -> None:
    CONTEXT.method(f"{timing}_notifications")(
        lambda rt, self, resource: RArray(self.sent_by(resource, timing))
    )


for _timing in (BEFORE, IMMEDIATE, DELAYED):
    _declare_notification_reader(_timing)
CONTEXT.singleton("new")(lambda rt, self, *shared: RunContext())
CONTEXT.method("node")(lambda rt, self: rt.node)
CONTEXT.method("logger")(lambda rt, self: rt.builtin("Chef::Log"))
CONTEXT.method("events")(lambda rt, self: None)
CONTEXT.method("root_run_context")(lambda rt, self: rt.root)
CONTEXT.method("parent_run_context")(lambda rt, self: self.parent)
CONTEXT.method("create_child")(lambda rt, self: RunContext(self, self.owner))
CONTEXT.method("unified_mode")(lambda rt, self: self.is_unified)
CONTEXT.method("delayed_actions")(lambda rt, self: RArray(self.delayed))
CONTEXT.method("add_delayed_action")(lambda rt, self, notification: self.queue(notification))
CONTEXT.method("resource_collection")(lambda rt, self: _View(rt.builtin("Chef::ResourceCollection"), self))
CONTEXT.method("runner")(lambda rt, self: _View(rt.builtin("Chef::Runner"), self))
CONTEXT.method("loaded_recipes")(lambda rt, self: rt.to_ruby(rt.loader.recipes))
CONTEXT.method("loaded_recipe?")(
    lambda rt, self, name: "::".join(split_recipe(rt.to_s(name))) in rt.loader.recipes
)


@CONTEXT.method("include_recipe", "load_recipe")
def include_recipes(rt: ChefRuby, self: RunContext, *names: Value, current_cookbook: Value = None) -> RArray:
    recipes = [
        rt.loader.include_recipe(rt.to_s(each), self, rt.to_s(current_cookbook))
        for each in rt.flattened(names)
    ]
    return RArray(filter(None, recipes))


@COLLECTION.method("all_resources")
def _all_resources(rt: ChefRuby, self: _View) -> RArray:
    return RArray(each for each in self.context.resources if not each.is_deleted)


@COLLECTION.method("insert", "<<", "push")
def _insert(rt: ChefRuby, self: _View, resource: Declared, options: Value = None) -> Value:
    rt.runner.insert(self.context, resource)
    return self


@COLLECTION.iterator("each")
def _each(rt: ChefRuby, self: _View, *, block: Proc) -> Value:
    return rt.send(_all_resources(rt, self), "each", block=block)


COLLECTION.method("find", "resources")(lambda rt, self, *queries: look_up(rt, self.context, *queries))
COLLECTION.method("lookup")(lambda rt, self, key: look_up(rt, self.context, RString(rt.to_s(key))))
COLLECTION.method("delete")(lambda rt, self, key: self.context.delete(rt.to_s(key)))
COLLECTION.method("keys")(lambda rt, self: RArray(RString(each.key) for each in _all_resources(rt, self)))
COLLECTION.method("[]")(lambda rt, self, index: rt.send(_all_resources(rt, self), "[]", index))
COLLECTION.method("empty?")(lambda rt, self: not _all_resources(rt, self))

RUNNER.singleton("new")(lambda rt, self, context: _View(self, context))
RUNNER.method("converge")(lambda rt, self: rt.runner.converge(self.context))
RUNNER.method("run_action")(
    lambda rt, self, resource, action: rt.runner.run_action(resource, rt.name(action))
)

NOTIFICATION.singleton("new")(
    lambda rt, self, target, action, sender, *mode: Notification(
        target.text if isinstance(target, RString) else target, rt.name(action), DELAYED, sender, rt.here()
    )
)
NOTIFICATION.method("resource")(lambda rt, self: rt.to_ruby(self.target))
NOTIFICATION.method("notifying_resource")(lambda rt, self: rt.to_ruby(self.sender))
NOTIFICATION.method("action")(lambda rt, self: symbol(self.action))
