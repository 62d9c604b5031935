"""The engine's entry point."""

from __future__ import annotations

import contextlib
import functools
import os
import time
from collections.abc import Iterable, Iterator, Sequence

from trueup.engine.converger import Converger
from trueup.engine.graph import ordered_vertices
from trueup.engine.history import History
from trueup.engine.inventory import Inventory
from trueup.engine.journal import Journal
from trueup.engine.nodes import Step, Vertex
from trueup.engine.providers import Providers
from trueup.engine.refreshes import Refreshes
from trueup.engine.selection import Selection
from trueup.engine.settings import Options, Services
from trueup.engine.standing import Standing
from trueup.engine.walk import Walk
from trueup.host.backups import Backups
from trueup.host.locks import locked
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import TrueupError, UnsupportedError, reason_of
from trueup.model.report import Report
from trueup.model.values import Value
from trueup.resources.context import Context
from trueup.resources.resource import Resource, parsed

_DEFAULTS = Options()


class Engine:
    """Holds the run lock for the length of a `with` block, in which any number of catalogs may be applied."""

    def __init__(self, state_dir: str | os.PathLike[str], lock_wait: float = 0.0) -> None:
        self._state_dir = os.path.abspath(state_dir)
        self._lock_wait = lock_wait
        self._held = contextlib.ExitStack()

    def __enter__(self) -> Engine:
        os.makedirs(self._state_dir, 0o700, exist_ok=True)
        lock = os.path.join(self._state_dir, "run.lock")
        self._held.enter_context(locked(lock, wait=self._lock_wait, what="another run"))
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    def apply(
        self, catalog: Catalog, report: Report, services: Services, options: Options = _DEFAULTS
    ) -> Standing:
        """Fills in the report. Raises TrueupError, having changed nothing, if the catalog is not valid."""
        report.noop, report.by_tags = options.noop, bool(options.tags or options.skip_tags)
        run = Run(catalog, report, services, self._state_dir)
        started = time.perf_counter()
        try:
            run.converge(options)
            report.completed = True
        except TrueupError as error:
            run.journal.abort(error)
            raise
        except Exception as error:
            failure = TrueupError(f"the run was aborted: {reason_of(error)}")
            run.journal.abort(failure)
            raise failure from error
        finally:
            report.timings["catalog_application"] = time.perf_counter() - started
        return Standing([run], report, options)

    def adopt(self, catalog: Catalog, report: Report, services: Services, options: Options) -> Standing:
        """A catalog that stands for what the reported run has converged by other means. Nothing is walked."""
        run = Run(catalog, report, services, self._state_dir)
        run.adopt()
        return Standing([run], report, options)


class Run:
    """The parts of one run, wired together. To types and providers, it is their `Neighbours`."""

    def __init__(
        self, catalog: Catalog, report: Report, services: Services, state_dir: str, *, remembers: bool = True
    ) -> None:
        self.catalog = catalog
        self.journal = Journal(report, services)
        self.inventory = Inventory(catalog, services, self.journal.redactor)
        self.context = Context(
            services.facts,
            self,
            Backups(state_dir),
            self.journal.log,
            services.file_server,
            services.run,
            ruby_formats=services.ruby_formats,
            lib_dirs=services.lib_dirs,
        )
        self.providers = Providers(self.inventory, self.context, services, self.journal)
        self._state_dir = state_dir if remembers else None
        self._services = services
        self._warn = functools.partial(self.journal.log, "warning")
        self.order: list[Vertex] = []
        if services.on_start:
            services.on_start(self.context)

    def converge(self, options: Options) -> None:
        self.inventory.load()
        refreshes = Refreshes(self._state_dir, self._warn)
        with self._walking(options, refreshes) as walk:
            try:
                self.inventory.generate(self.context)
                self.inventory.check(self.context)
                self.order = ordered_vertices(self.inventory, self.context)
                members = {str(vertex.declaration.ref): None for vertex in self.order}
                self._history.note_members(members)
                refreshes.expire(members)
                walk.run(self.order)
            finally:
                self._save(self._history)

    def adopt(self) -> None:
        self.inventory.load()
        self.order = ordered_vertices(self.inventory, self.context)
        self._history.note_members(str(vertex.declaration.ref) for vertex in self.order)
        self._save(self._history)

    def revisit(self, order: list[Vertex], report: Report, options: Options) -> None:
        """Walks some vertices again, with providers that remember nothing."""
        self.journal.turn_to(report)
        self.providers = Providers(self.inventory, self.context, self._services, self.journal)
        with self._walking(options, Refreshes(self._state_dir, self._warn)) as walk:
            walk.run(order)
        report.completed = True

    def visit(self, order: list[Vertex], options: Options) -> None:
        """Walks vertices that are not the catalog's, and leaves the providers open for more."""
        self._walk(options, Refreshes(self._state_dir, self._warn)).run(order)

    @functools.cached_property
    def _history(self) -> History:
        return History(self._state_dir, self._warn)

    @contextlib.contextmanager
    def _walking(self, options: Options, refreshes: Refreshes) -> Iterator[Walk]:
        try:
            yield self._walk(options, refreshes)
        finally:
            self.providers.close()
            self._save(refreshes)

    def _walk(self, options: Options, refreshes: Refreshes) -> Walk:
        selection = Selection(options, self.inventory, self._history)
        converger = Converger(
            self.providers,
            selection,
            refreshes,
            self._history,
            self.journal,
            self.context.backups,
            self._services.before_change,
        )
        return Walk(self.inventory, converger, self._services.should_stop)

    def _save(self, state: History | Refreshes) -> None:
        try:
            state.save()
        except OSError as error:
            self._warn(f"the state of this run could not be saved: {reason_of(error)}")

    def find(self, type_name: str, title: str) -> Resource | None:
        member = self.inventory.member(type_name, title)
        return member.resource if isinstance(member, Step) else None

    def of_type(self, type_name: str) -> Sequence[Resource]:
        return [step.resource for step in self.inventory.steps_of(type_name)]

    def resolved(self, resource: Resource) -> Resource:
        step = self.inventory.member(resource.type_name, resource.title)
        if not isinstance(step, Step):
            return resource
        self.inventory.resolve_deferred(step)
        return step.resource

    def amend(self, resource: Resource, name: str, value: Value) -> None:
        if step := self.inventory.step_of(resource):
            step.resource = resource.but(**{name: parsed(resource, name, value)})
            self.providers.host_changed()  # what was read ahead was read for the old resource

    def instances(self, type_name: str) -> Iterable[Resource]:
        declared = self.inventory.type_named(type_name)
        if declared is None:
            raise UnsupportedError(f"there is no resource type {type_name}")
        return self.providers.instances(declared)
