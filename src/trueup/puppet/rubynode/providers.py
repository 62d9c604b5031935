"""A module's Ruby provider as a provider of the engine, which so keeps noop, reports and redaction."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from trueup.dialect.ruby_world import Chore
from trueup.model.diagnostics import TrueupError, UnsupportedError, reason_of
from trueup.model.values import REDACTED, Value
from trueup.puppet.rubynode.interpreter import NodeRuby
from trueup.puppet.rubynode.resources import (
    RubyResource,
    applier_of,
    declare_type,
    instantiate,
    load_type,
    offspring,
)
from trueup.resources.context import Context
from trueup.resources.provider import Change, Failure, Provider, ProviderWithChores
from trueup.resources.resource import Resource

# The built-in types that `lib` also has in Ruby, for modules' providers to work with.
_OPEN_TO_RUBY = ("package", "service")


class RubyProvider(ProviderWithChores[Resource]):
    """With no name, it serves a type that does its own work, as those of the Resource API do."""

    rt: ClassVar[NodeRuby]
    type_name: ClassVar[str]
    ruby_type: ClassVar[Value]

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._instances: dict[str, Value] = {}  # by title, for the resources of a built-in type
        self._prefetched: dict[str, Value] | None = None  # by title
        self._prefetch_error: str | None = None
        self._chores: dict[str, list[Chore]] = {}
        self.forget()

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        rank: int = cls._ask_about("rank")
        return rank

    @classmethod
    def unsuitable(cls, context: Context) -> str | None:
        reason: str | None = cls._ask_about("unsuitable")
        return reason

    @classmethod
    def _ask_about(cls, question: str) -> Value:
        with cls.rt.working_on(None):
            return cls.rt.ask(cls.rt.library_module("Trueup::Outline"), question, cls.ruby_type, cls.name)

    def resolve(self, resource: Resource) -> Resource:
        self._prepare(resource)
        return resource.but(**self._ask(resource, "wanted"))

    def expand(self, resource: Resource) -> Iterable[Resource]:
        with self.rt.working_on(resource):
            return offspring(self.rt, self.context, self.rt.tell(self._applier(resource), "expand"))

    def read(self, wanted: Sequence[Resource]) -> Iterator[Resource]:
        for resource in wanted:
            self._prepare(resource)
            everything = resource.declaration is None or "audit" in resource.declaration.parameters
            yield resource.found(**self._ask(resource, "read", everything))

    def differences(self, wanted: Resource, current: Resource) -> Sequence[str]:
        names: list[str] = self._ask(wanted, "differences")
        return names

    def has_chores(self, resource: Resource) -> bool:
        return bool(self._chores.get(resource.title))

    def do_chores(self, resource: Resource) -> None:
        with self.rt.working_on(resource, writing=True):
            for chore in self._chores.pop(resource.title):
                chore()

    def shown(self, change: Change[Resource], name: str) -> tuple[Value, Value]:
        previous, desired = self._ask(change.wanted, "shown", name, REDACTED)
        return previous, desired

    def describe(self, change: Change[Resource], name: str) -> str | None:
        words: str | None = self._ask(change.wanted, "describe", name)
        return words

    def write(self, changes: Sequence[Change[Resource]]) -> Iterator[Failure]:
        for change in changes:
            failures = list(self._sync(change))
            yield from failures
            if len(failures) < len(change.properties):
                self._ask(change.wanted, "flush", writing=True)

    def absorbs_refresh(self, change: Change[Resource]) -> bool:
        return bool(self._ask(change.wanted, "absorbs_refresh?", list(change.properties)))

    def refresh(self, resource: Resource) -> None:
        self._prepare(resource)
        self._ask(resource, "refresh", writing=True)

    def instances(self) -> Iterable[Resource]:
        declared = declare_type(self.rt, self.type_name)
        with self.rt.working_on(None):
            listed = self.rt.tell(self.ruby_type, "instances_by", self.name)
        return [declared.around(instance, {}) for instance in listed]

    def forget(self) -> None:
        self.rt.host_version += 1

    def close(self) -> None:
        if self._prefetched is not None:
            with self.rt.working_on(None, writing=not self.rt.setting("noop")):
                self.rt.tell(self.ruby_type, "conclude", self.name)

    def _sync(self, change: Change[Resource]) -> Iterator[Failure]:
        for name in change.properties:
            try:
                self._ask(change.wanted, "sync", name, writing=True)
            except (TrueupError, OSError) as error:
                yield Failure(change.wanted, reason_of(error), name)

    def _prepare(self, resource: Resource) -> None:
        """Gives the resource its Ruby provider. The first one's turn is the time to prefetch for all."""
        if self._prefetched is None or self._ask(resource, "moved?", self._prefetched.get(resource.title)):
            self._prefetch()
        if self._prefetch_error:
            raise TrueupError(
                f"the provider {self.name} could not read its resources: {self._prefetch_error}"
            )
        earlier = (self._prefetched or {}).get(resource.title)
        self._ask(resource, "take_provider", self.name, earlier)

    def _prefetch(self) -> None:
        own = [
            each
            for each in self.context.neighbours.of_type(self.type_name)
            if each.values.get("provider")
            in ((self.name, None) if isinstance(each, RubyResource) else (self.name,))
        ]
        self._prefetched = {each.title: self._instance(each) for each in own}
        try:
            with self.rt.working_on(None):
                self.rt.tell(self.ruby_type, "prefetch_for", self.name, *self._prefetched.values())
        except TrueupError as error:
            self._prefetch_error = reason_of(error)

    def _instance(self, resource: Resource) -> Value:
        if isinstance(resource, RubyResource):
            return resource.instance
        if resource.title not in self._instances:
            self._instances[resource.title] = instantiate(self.rt, self.context.neighbours.resolved(resource))
        return self._instances[resource.title]

    def _applier(self, resource: Resource) -> Value:
        return applier_of(self.rt, self._instance(resource))

    def _ask(self, resource: Resource, question: str, *arguments: Value, writing: bool = False) -> Value:
        with self.rt.working_on(
            resource, writing=writing, chores=self._chores.setdefault(resource.title, [])
        ):
            return self.rt.ask(self._applier(resource), question, *arguments)


def declare_providers(
    rt: NodeRuby, type_name: str, outline: Mapping[str, Value]
) -> list[type[Provider[Any]]]:
    for (owner, name), error in rt.broken_providers.items():
        if owner == type_name:
            rt.log("warning", f"the provider {name} of {type_name} cannot be loaded: {error}")
    return [_declare(rt, type_name, each) for each in outline["providers"]]


def provider_of_built_in(rt: NodeRuby, declared: type[Resource], name: str) -> type[Provider[Any]]:
    type_name = declared.type_name
    if type_name not in _OPEN_TO_RUBY and not rt.surroundings.find(f"puppet/type/{type_name}"):
        raise UnsupportedError(f"the provider {name} is in Ruby, which trueup's {type_name} type cannot use")
    if (provider_of_built_in, type_name, name) not in rt.state:
        rt.state[provider_of_built_in, type_name, name] = _declare(rt, type_name, {"name": name})
    provider: type[Provider[Any]] = rt.state[provider_of_built_in, type_name, name]
    return provider


def _declare(rt: NodeRuby, type_name: str, outline: Mapping[str, Value]) -> type[Provider[Any]]:
    members = {"rt": rt, "type_name": type_name, "ruby_type": load_type(rt, type_name), **outline}
    return type(outline["name"], (RubyProvider,), {"__doc__": outline.get("doc"), **members})
