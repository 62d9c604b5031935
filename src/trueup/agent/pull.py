"""One pull: plugins, facts, catalog, apply, report."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from trueup.agent import plugins as plugin_copy
from trueup.agent.connection import Connection, ServerError
from trueup.agent.remote_files import RemoteFiles
from trueup.agent.routes import Routes, Versioned
from trueup.agent.spool import Spool
from trueup.agent.state import BUNDLE, CHEF_NODE, AgentState
from trueup.dialect.run import Observer
from trueup.engine.run import Engine
from trueup.engine.settings import Options
from trueup.engine.standing import Standing
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import Diagnostic, FormatError, explain
from trueup.model.report import Report
from trueup.puppet.plugins import FactOptions, Plugins
from trueup.puppet.run import Run

if TYPE_CHECKING:
    from trueup.agent.assigned import Assigned

LAST_GOOD = "catalog.json"
_MAX_ENVIRONMENT_CHANGES = 3


class RunOptions(NamedTuple):
    engine: Options
    facts: FactOptions
    environment: str | None = None  # a wish: the server decides
    use_cache_on_failure: bool = True
    watched: bool = False  # whether drift will be watched for afterwards
    secret_file: str | None = None  # for Chef's encrypted data bags


class Outcome(NamedTuple):
    report: Report
    standing: Standing | None  # None if no catalog was applied
    etag: str | None  # of the catalog that was asked for, if that could be had


class _Fetched(NamedTuple):
    catalog: Catalog
    wire: Versioned
    plugins: Plugins


class _LastGood(NamedTuple):
    catalog: Catalog
    wire: Versioned
    wished: bool  # its environment is the one that `--environment` named, so later runs do not keep to it


class Pull:
    def __init__(
        self,
        certname: str,
        state: AgentState,
        connection: Connection,
        options: RunOptions,
        observer: Observer,
    ) -> None:
        self._certname = certname
        self._state = state
        self._connection = connection
        self._routes = Routes(connection, certname)
        self._options = options
        self._observer = observer
        self._run = Run(certname, options.engine, observer)
        self._etag: str | None = None
        self._assigned: Assigned | None = None
        self._last_good = self._load_last_good()

    def perform(self, engine: Engine) -> Outcome:
        is_done = self._apply_current(engine) or self._observer.should_stop()
        if not is_done and self._options.use_cache_on_failure:
            self._apply_last_good(engine, "on_failure")
        report = self._run.finish(self._state.state_dir)
        report.server_used = str(self._connection.server_used or "") or None
        report.lost_server = self._connection.unanswered_at >= report.time
        self._deliver(report)
        # Claiming no catalog has the server wake the node once it is back, to finish and to report.
        return Outcome(report, self._run.standing, None if self._connection.lost else self._etag)

    def perform_offline(self, engine: Engine) -> Outcome:
        self._apply_last_good(engine, "explicitly_requested")
        etag = self._last_good.wire.etag if self._last_good else None
        return Outcome(self._run.finish(self._state.state_dir), self._run.standing, etag)

    def _apply_current(self, engine: Engine) -> bool:
        try:
            catalog, wire, plugins = self._fetch()
            self._etag = wire.etag
            files = RemoteFiles(self._state, self._routes, catalog)
            self._assigned = self._assigned_in(wire)
        except Exception as error:  # whatever a server sent, the last good catalog is still to be enforced
            self._run.say(explain(error))
            return False
        if not self._apply(engine, catalog, plugins, files):
            return False
        # A catalog that was only previewed must not be enforced later, when the server is away.
        if not self._options.engine.noop:
            self._remember(wire, wished=catalog.environment == self._options.environment)
            with suppress(OSError):  # the next run tries again, and this one has a report to deliver
                files.forget_others()
                self._forget_unassigned()
        return True

    def _remember(self, wire: Versioned, *, wished: bool) -> None:
        if self._last_good and wire is self._last_good.wire and wished == self._last_good.wished:
            return
        try:
            self._state.write_json(LAST_GOOD, {"catalog": wire.document, "etag": wire.etag, "wished": wished})
        except OSError as error:
            self._state.remove(LAST_GOOD)  # to enforce the older one would undo this one
            message = f"this catalog could not be kept as the last good one: {explain(error).message}"
            self._run.say(Diagnostic(message, severity="warning"))

    def _apply_last_good(self, engine: Engine, cause: str) -> None:
        if self._last_good is None:
            return
        catalog = self._last_good.catalog
        self._run.report.cached_catalog_status = cause
        message = f"enforcing the last good catalog, a cached copy of version {catalog.version}"
        self._run.say(Diagnostic(message, severity="warning" if cause == "on_failure" else "notice"))
        files = RemoteFiles(self._state, self._routes, catalog)
        self._assigned = self._assigned_in(self._last_good.wire)
        self._apply(engine, catalog, self._plugins(catalog.environment), files)

    def _assigned_in(self, wire: Versioned) -> Assigned | None:
        if not (bundle := wire.document.get("bundle")):
            return None
        from trueup.agent.assigned import Assigned

        return Assigned(bundle, self._state, self._routes, self._options.secret_file)

    def _apply(self, engine: Engine, catalog: Catalog, plugins: Plugins, files: RemoteFiles) -> bool:
        assigned = self._assigned
        if assigned and not assigned.apply(self._run, engine, plugins.facts, watch=self._options.watched):
            return False
        return self._run.apply(engine, catalog, plugins, files)

    def _forget_unassigned(self) -> None:
        """Code and data bags that the node no longer uses, and with its run list its place in searches."""
        if self._assigned:
            self._assigned.copy.forget_others()
        elif self._state.has(BUNDLE):
            import shutil

            shutil.rmtree(self._state.path(BUNDLE))
        if self._state.has(CHEF_NODE) and not (self._assigned and self._assigned.manifest.chef):
            with suppress(ServerError):  # the next run tries again
                self._routes.share(None)
                self._state.remove(CHEF_NODE)

    def _fetch(self) -> _Fetched:
        """Start again whenever the server names another environment, since its plugins may differ."""
        known_catalog, known, wished = self._last_good or (None, None, False)
        before = known_catalog.environment if known_catalog and not wished else "production"
        environment = self._options.environment or before
        for _ in range(_MAX_ENVIRONMENT_CHANGES):
            self._run.report.environment = environment
            with self._run.timing("plugin_sync"):
                exists = plugin_copy.sync_plugins(self._state, self._routes, environment)
            if not exists and environment != "production" and not self._options.environment:
                environment = "production"  # the last one is gone, as a merged branch is
                continue
            with self._run.timing("fact_generation"):
                plugins = self._plugins(environment)
                facts = dict(plugins.facts)
            with self._run.timing("config_retrieval"):
                wire = self._routes.catalog(environment, facts, self._run.report.transaction_uuid, known)
                catalog = (
                    known_catalog if known_catalog and wire is known else Catalog.from_wire(wire.document)
                )
            if catalog.environment == environment:
                return _Fetched(catalog, wire, plugins)
            environment = catalog.environment
            self._run.say(Diagnostic(f"the server chose the environment {environment}", severity="notice"))
        raise ServerError("the server keeps changing its mind about this node's environment")

    def _plugins(self, environment: str) -> Plugins:
        folder = self._state.path(plugin_copy.FOLDER)
        plugins = Plugins.synced(folder, environment, self._options.facts, self._run.say)
        plugins.add_client_facts(self._certname, noop=self._options.engine.noop)
        plugins.keep_state_in(self._state.path(""))
        if self._options.environment:
            plugins.facts.add_value("agent_specified_environment", self._options.environment)
        return plugins

    def _load_last_good(self) -> _LastGood | None:
        if not self._state.has(LAST_GOOD):
            return None
        kept = self._state.read_json(LAST_GOOD)
        try:
            catalog = Catalog.from_wire(kept.get("catalog"))
        except FormatError:
            self._run.say(Diagnostic(f"{self._state.path(LAST_GOOD)} is damaged", severity="warning"))
            return None
        # A state folder that was enrolled anew under another name holds another node's catalog.
        if catalog.name != self._certname:
            return None
        return _LastGood(catalog, Versioned(kept["catalog"], kept.get("etag")), bool(kept.get("wished")))

    def _deliver(self, report: Report) -> None:
        try:
            Spool(self._state, self._observer.on_message).deliver(self._routes, report)
        except ServerError as error:
            message = f"the report waits for the next run: {error.message}"
            self._observer.on_message(Diagnostic(message, severity="warning"))
        except OSError as error:
            message = f"the report could be neither delivered nor kept: {explain(error).message}"
            self._observer.on_message(Diagnostic(message, severity="warning"))
