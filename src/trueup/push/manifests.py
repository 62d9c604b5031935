"""Pushes a manifest: facts come from each host, its catalog is compiled here, and it applies that."""

import functools
import threading
from collections.abc import Callable, Mapping
from typing import NamedTuple

from trueup.ansible.connection import Connection
from trueup.dialect.run import Observer
from trueup.engine.settings import Options
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import Diagnostic, FormatError, UnsupportedError
from trueup.model.values import Json
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.environment import Environment
from trueup.puppet.mounts import Mounts
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions
from trueup.puppet.plugins import FactOptions, client_facts, module_folders
from trueup.push.archives import Archive, files_under
from trueup.push.host_push import INSTALL_HINT, HostPush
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


class ManifestPush(HostPush):
    def __init__(self, site: Site, connection: Connection, session: Session, observer: Observer) -> None:
        super().__init__(connection, session, site.job.engine_options, observer)
        self._site = site
        self._installed = False
        self._needs: list[Diagnostic] = []

    def _perform(self) -> Json:
        obstacle = self._obstacle()
        self._installed = obstacle is None
        facts = self._call("tell_facts", None, {})
        if not isinstance(facts, dict):
            raise FormatError("the host's facts are not a JSON object")
        catalog, needs = self._site.compile(Node(self._name, facts), self._so_far.say)
        if obstacle and (needs := [*self._needs, *needs]):
            listed = "".join(f"\n  {need}" for need in needs[:_NAMED_NEEDS])
            more = f"\n  and {len(needs) - _NAMED_NEEDS} more" if len(needs) > _NAMED_NEEDS else ""
            raise UnsupportedError(
                f"nothing was changed: this needs all of trueup on the host, but {obstacle}:{listed}{more}",
                hint=INSTALL_HINT,
            )
        job = self._site.job
        options = {name: getattr(job.engine_options, name) for name in _SENT_OPTIONS}
        payload = {
            "catalog": catalog.to_wire(mark_secrets=True),
            "options": options | {name: sorted(options[name]) for name in ("tags", "skip_tags")},
            "lock_wait": job.lock_wait,
        }
        return self._call("apply_catalog", catalog, payload)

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
        else:
            super()._hear(topic, data)
