"""Pushes a manifest: facts come from each host, its catalog is compiled here, and it applies that."""

import functools
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import NamedTuple

from trueup.ansible.connection import Connection
from trueup.dialect.run import Observer
from trueup.engine.settings import Options
from trueup.model import report_wire
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import Diagnostic, FormatError, TrueupError, UnsupportedError, explain
from trueup.model.report import LogEntry, Report, new_transaction_uuid
from trueup.model.target import Unreachable
from trueup.model.values import Json
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.environment import Environment
from trueup.puppet.mounts import Mounts
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions
from trueup.puppet.plugins import FactOptions, client_facts, module_folders
from trueup.push.archives import Archive, files_under
from trueup.push.needs import Needs
from trueup.push.offers import Offers
from trueup.push.session import Listener, Session

_ENTRIES = "trueup.push.node.manifests"
_SENT_OPTIONS = ("noop", "diff", "tags", "skip_tags", "ignore_schedules")
_PLUGINS, _PLUGINS_WITHOUT_RUBY = ("facts.d", "lib"), ("facts.d", "lib/trueup", "lib/augeas")
_NAMED_NEEDS = 10


class ManifestJob(NamedTuple):
    environment: Environment
    compile_options: CompileOptions
    fact_options: FactOptions
    engine_options: Options
    mounts: Mapping[str, str] = {}
    lock_wait: float = 0


class Pushed(NamedTuple):
    report: Report
    ending: str  # "ok", "failed" or "unreachable"


class Site:
    """The code that is pushed. Hosts' threads share it."""

    def __init__(self, job: ManifestJob) -> None:
        self.job = job
        self._modules = module_folders(job.environment)
        self.mounts = Mounts(self._modules, job.mounts)
        self.plugins = functools.cache(self._plugins)
        self._compiler = Compiler(job.environment, job.compile_options)
        self._needs = Needs(self._modules)
        self._compiling = threading.Lock()

    def compile(self, node: Node, say: Callable[[Diagnostic], None]) -> tuple[Catalog, list[Diagnostic]]:
        """The catalog, and what in it needs an installed trueup."""
        with self._compiling:
            compiled = self._compiler.compile(node, on_message=say)
        catalog = compiled.catalog
        catalog.resources = [resource for resource in catalog.resources if not resource.exported]
        return catalog, list(dict.fromkeys(self._needs.of(compiled)))

    def _plugins(self, installed: bool) -> Archive:
        parts, folders = _PLUGINS if installed else _PLUGINS_WITHOUT_RUBY, reversed(self._modules.values())
        return Archive({name: path for folder in folders for name, path in files_under(folder, parts)})


def push_manifest(site: Site, connection: Connection, session: Session, observer: Observer) -> Pushed:
    started, push = time.monotonic(), _HostPush(site, connection, session, observer)
    try:
        with closing(session):
            report = push.perform()
        ending = "failed" if report.status == "failed" else "ok"
    except Exception as error:
        push.say(explain(error))
        report, ending = push.so_far, "unreachable" if isinstance(error, Unreachable) else "failed"
    report.timings["total"] = time.monotonic() - started
    return Pushed(report, ending)


class _HostPush:
    def __init__(self, site: Site, connection: Connection, session: Session, observer: Observer) -> None:
        self._site = site
        self._name, self._become = connection.name.lower(), connection.become
        self._session = session
        self._observer = observer
        self._installed = False
        self._needs: list[Diagnostic] = []
        # All that there is to show if the host's own report never comes.
        self.so_far = Report(self._name, new_transaction_uuid(), noop=site.job.engine_options.noop)

    def perform(self) -> Report:
        obstacle = self._try_installed()
        facts = self._call("tell_facts", None, {})
        if not isinstance(facts, dict):
            raise FormatError("the host's facts are not a JSON object")
        catalog, needs = self._site.compile(Node(self._name, facts), self.say)
        if obstacle and (needs := [*self._needs, *needs]):
            listed = "".join(f"\n  {need}" for need in needs[:_NAMED_NEEDS])
            more = f"\n  and {len(needs) - _NAMED_NEEDS} more" if len(needs) > _NAMED_NEEDS else ""
            raise UnsupportedError(
                f"nothing was changed: this needs all of trueup on the host, but {obstacle}:{listed}{more}",
                hint="`trueup bootstrap --install-only` installs it",
            )
        job = self._site.job
        options = {name: getattr(job.engine_options, name) for name in _SENT_OPTIONS}
        payload = {
            "catalog": catalog.to_wire(mark_secrets=True),
            "options": options | {name: sorted(options[name]) for name in ("tags", "skip_tags")},
            "lock_wait": job.lock_wait,
        }
        report = report_wire.from_wire(self._call("apply_catalog", catalog, payload))
        report.host, report.logs = self._name, self.so_far.logs + report.logs
        return report

    def say(self, message: Diagnostic) -> None:
        if message.severity not in ("debug", "info"):
            level = "err" if message.severity == "error" else message.severity
            self.so_far.logs.append(LogEntry(level, message.message, location=message.location))
        self._observer.on_message(message)

    def _try_installed(self) -> str | None:
        """Why the host's own trueup cannot be used, if it cannot."""
        self._session.connect()  # so that a failure to connect is not taken for that
        try:
            self._session.call("builtins:bool", None, self._become, installed=True)
        except Unreachable:
            raise
        except TrueupError as error:
            return error.message
        self._installed = True
        return None

    def _call(self, function: str, catalog: Catalog | None, payload: dict[str, Json]) -> Json:
        job, plugins = self._site.job, self._site.plugins(self._installed)
        shared = {
            "installed": self._installed,
            "plugins": plugins.digest,
            "environment": job.environment.name,
            "facts": job.fact_options._asdict(),
            "client_facts": client_facts(self._name, noop=job.engine_options.noop),
        }
        listener = Listener(self._hear, Offers(plugins, self._site.mounts, catalog).answer)
        entry = f"{_ENTRIES}:{function}"
        return self._session.call(
            entry, shared | payload, self._become, installed=self._installed, listener=listener
        )

    def _hear(self, topic: str, data: Json) -> None:
        if topic == "need":
            self._needs.append(Diagnostic(str(data)))
        elif topic == "warning":
            self.say(Diagnostic(str(data), severity="warning"))
        else:
            news = report_wire.from_wire(data)
            self.so_far.resources += news.resources
            for entry in news.logs:
                self._observer.on_log(entry)
            for result in news.resources:
                self._observer.on_result(result)
