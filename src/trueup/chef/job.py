"""One run of one action of one resource: what the action is given, and what it has to report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from trueup.chef import umasks
from trueup.chef.cookbooks.cookbook import Cookbook
from trueup.chef.dsl import declaring, properties
from trueup.chef.dsl.contexts import RunContext
from trueup.chef.dsl.resources import Declared, set_updated
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Event, ResourceResult
from trueup.model.values import REDACTED
from trueup.resources.resource import Resource
from trueup.ruby.values import Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.runner import Runner

R = TypeVar("R", bound=Resource)

# What stays hidden when drift in a sensitive resource is repaired, which the engine does without a job.
_SECRET_ATTRIBUTES = frozenset({"content", "command", "environment", "options"})


class Job:
    def __init__(self, runner: Runner, resource: Declared, action: str, outer: Job | None) -> None:
        self._runner = runner
        self.rt = runner.rt
        self.driver = runner.driver
        self.resource = resource
        self.action = action
        self.name = resource.name
        self.location = resource.location
        self.provider: str | None = None  # the index's word for the class that `provider` named
        self.sensitive: bool = truthy(self.rt.send(resource, "sensitive")) or bool(outer and outer.sensitive)
        self.umask: int | None = outer.umask if outer else None
        self.result = runner.ledger.describe(resource)
        self.result.held = outer.result.held if outer else None
        self.lasting: list[Resource] = []  # what drift may undo
        self.context = RunContext(resource.context, resource)  # for what `declare` declares
        self._values: dict[str, Value] = {}

    @property
    def noop(self) -> bool:
        return self.rt.noop

    @property
    def recipe_name(self) -> str:
        return self.rt.to_s(self.resource.state("recipe_name"))

    def ruby_value(self, name: str) -> Value:
        if name not in self._values:
            if isinstance(self.resource.state(name), properties.Lazy):
                self.doubt(self._runner.doubts.about_code())
            self._values[name] = self.rt.send(self.resource, name)
        return self._values[name]

    def value(self, name: str) -> Any:
        return self.rt.to_plain(self.ruby_value(name))

    def is_set(self, name: str) -> bool:
        declared = properties.property_of(self.rt, self.resource, symbol(name))
        return declared.is_set(self.resource) and self.ruby_value(name) is not None

    def cookbook(self, name: str | None = None) -> Cookbook:
        """By default, the one whose recipe led to the resource."""
        self.doubt(self._runner.doubts.about_code())  # a template reads attributes this late
        return self.rt.loader.cookbook(name or self.rt.to_s(self.resource.state("cookbook_name")))

    def read(self, resource: R) -> R:
        self._runner.catch_up()
        return self.driver.read(resource)

    def converge(self, resources: Sequence[Resource], watch: bool = True) -> bool:
        """Whether anything changed, or would. Raises if any of them fails."""
        self._runner.catch_up()
        for resource in resources if self.sensitive else ():
            resource.sensitive |= resource.values.keys() & _SECRET_ATTRIBUTES
        if self.umask is not None:
            resources = [umasks.with_mode_if_new(resource, self.umask) for resource in resources]
        changed = self._absorb(self.driver.converge(resources))
        self.lasting += resources if watch else ()
        return changed

    def perform(self, deed: str, function: Callable[[], object]) -> None:
        """A change that is no state, such as a reload. Under noop it is only reported."""
        self._runner.catch_up()
        self.change([Event("success", deed)], function, is_code=False)

    def change(self, events: Sequence[Event], make: Callable[[], object], *, is_code: bool = True) -> None:
        if not self.noop:
            self._runner.before_change()
            make()
            self.driver.host_changed()
            self.record(events)
            return
        if is_code:
            self.skipped_ruby()
        reason = self.result.held or "noop"
        self.record([each.replace(status="noop", message=f"{each.message} ({reason})") for each in events])

    def declare(self, kind: str, name: Any, action: str | Sequence[str] | None = None, **values: Any) -> bool:
        """Converges another Chef resource as a part of this one, and says whether that was updated."""
        rt = self.rt

        def fill(resource: Declared) -> None:
            resource.location = self.location
            for key, value in values.items():
                rt.send(resource, key, rt.to_ruby(value))
            rt.send(
                resource, "action", rt.to_ruby(action if isinstance(action, str | None) else list(action))
            )

        nested = declaring.build(rt, self.resource, self.context, kind, rt.to_ruby(name), fill)
        self._runner.run_all_actions(nested)
        if nested.was_updated:
            set_updated(rt, self.resource, True)
        return nested.was_updated

    def record(self, events: Sequence[Event]) -> None:
        self.result.events += [_hidden(each) for each in events] if self.sensitive else events
        # A change that a pause holds back must not set off what a real one would.
        if any(each.status == "success" or not self.result.held for each in events):
            set_updated(self.rt, self.resource, True)

    def doubt(self, reason: str | None) -> None:
        if self.noop:
            self.result.uncertain = self.result.uncertain or reason

    def skipped_ruby(self) -> None:
        if self.noop and not self.rt.rehearsing:
            self._runner.doubts.skipped_code = self.result.ref

    def _absorb(self, results: Sequence[ResourceResult]) -> bool:
        own = self.result
        for result in results:
            own.provider, own.kept = result.provider or own.provider, result.kept or own.kept
            own.held = result.held or own.held
            for event in result.events:
                if result.ref.title != self.name and event.status != "failure":
                    event.message = f"{result.ref.title}: {event.message}"  # one resource may manage many
        events = [event for result in results for event in result.events]
        self.record([event for event in events if event.status != "failure"])
        if failures := [event.message for event in events if event.status == "failure"]:
            raise TrueupError("; ".join(dict.fromkeys(failures)))
        return bool(events)


def _hidden(event: Event) -> Event:
    if event.property is None and event.previous is None and event.desired is None:
        return event.replace(diff=None)
    message = "changed, in a sensitive resource" + (" (noop)" if event.status == "noop" else "")
    return event.replace(message=message, previous=REDACTED, desired=REDACTED, redacted=True, diff=None)
