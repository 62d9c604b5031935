"""Converges resources one call at a time, for a dialect that decides order and notifications itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from trueup.engine.nodes import Step
from trueup.engine.run import Run
from trueup.engine.settings import Options, Services
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Report, ResourceResult
from trueup.resources.provider import Failure, Provider
from trueup.resources.resource import Resource
from trueup.resources.triggers import Trigger
from trueup.resources.types.action import Action

R = TypeVar("R", bound=Resource)


class Driver:
    """Takes no lock and remembers nothing between runs. Only backups go to the state folder.

    Providers cache what they read, so call `host_changed` after changing the host by other means.
    """

    def __init__(self, state_dir: str, services: Services, options: Options) -> None:
        self.report = Report("", "")
        self.options = options
        self._run = Run(Catalog(""), self.report, services, state_dir, remembers=False)
        self.context = self._run.context
        self.redactor = self._run.journal.redactor

    def __enter__(self) -> Driver:
        return self

    def __exit__(self, *exception: object) -> None:
        self._run.providers.close()

    def converge(self, resources: Sequence[Resource]) -> list[ResourceResult]:
        """In order, and in one batch where their provider can. A failure is a result, and stops nothing."""
        steps = [
            Step(resource.declaration or CatalogResource(resource.ref), resource) for resource in resources
        ]
        for resource in resources:
            self.redactor.learn_from(resource)
        first = len(self.report.resources)
        self._run.visit(list(steps), self.options)
        return self.report.resources[first:]

    def perform(self, title: str, deed: str, action: Callable[[], object]) -> ResourceResult:
        """A change that is no state, such as a reload. Under noop it is only reported."""
        return self.converge([Action(title, {"name": title, "deed": deed, "action": action})])[0]

    def provider(self, resource: R) -> Provider[R]:
        """For what only it knows how to do, such as a restart. Call that within `perform`."""
        return self._run.providers.choose(resource)

    def read(self, resource: R) -> R:
        """The resource's state on the host."""
        provider = self._run.providers.choose(resource)
        found: R | Failure = next(iter(provider.read([resource])))
        if isinstance(found, Failure):
            raise TrueupError(found.message)
        return found

    def triggers(self, resource: Resource) -> list[Trigger]:
        """What to observe for signs that the resource has drifted."""
        return list(self._run.providers.choose(resource).watch(resource))

    def host_changed(self) -> None:
        self._run.providers.host_changed()
