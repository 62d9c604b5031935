"""The parts of a server, wired together."""

from __future__ import annotations

import functools
import socket
from collections.abc import Sequence
from dataclasses import dataclass

from trueup.model.catalog import PUPPET_VERSION
from trueup.server.ca.autosign import Autosign
from trueup.server.ca.identity import GivenIdentity, OwnIdentity, server_names
from trueup.server.ca.registrar import Registrar
from trueup.server.ca.trust import Trust
from trueup.server.check_ins import CheckIns
from trueup.server.classification.classifier import Classifier
from trueup.server.code.directory import DirectorySource
from trueup.server.code.git_source import GitSource
from trueup.server.code.source import CodeSource
from trueup.server.compile.cache import CatalogCache
from trueup.server.compile.pool import Pool
from trueup.server.compile.questions import Questions
from trueup.server.compile.service import CatalogService
from trueup.server.console.entrance import Entrance
from trueup.server.console.sessions import Sessions
from trueup.server.files.service import FileService
from trueup.server.layout import Layout
from trueup.server.metrics import Metrics
from trueup.server.operators import Operators
from trueup.server.plans.planner import Planner
from trueup.server.presence.dispatcher import Dispatcher
from trueup.server.presence.lines import Lines
from trueup.server.presence.previews import Previews
from trueup.server.presence.waker import Waker
from trueup.server.query.service import Queries
from trueup.server.reports.handlers import Handlers
from trueup.server.reports.intake import Intake
from trueup.server.rollouts.conductor import Conductor
from trueup.server.settings import ServerSettings
from trueup.server.store.store import Store


@dataclass(frozen=True)
class Parts:
    settings: ServerSettings
    store: Store
    metrics: Metrics
    trust: Trust
    identity: OwnIdentity | GivenIdentity
    registrar: Registrar
    autosign: Autosign
    operators: Operators
    sessions: Sessions
    entrance: Entrance
    classifier: Classifier
    check_ins: CheckIns
    handlers: Handlers
    intake: Intake
    queries: Queries
    git: GitSource | None
    files: FileService | None  # these two need code
    catalogs: CatalogService | None
    lines: Lines
    dispatcher: Dispatcher
    waker: Waker | None  # with `catalogs`
    planner: Planner | None  # with `catalogs`
    conductor: Conductor | None  # with `catalogs` and `git`


def assemble(settings: ServerSettings, layout: Layout, store: Store) -> Parts:
    metrics, trust, names = Metrics(), Trust(), server_names(settings.names)
    metrics.ca_expiry.set_function(lambda: trust.expires_at)
    classifier = Classifier(store, settings.default_environment, settings.external_nodes)
    check_ins, handlers = CheckIns(store), Handlers(settings.reports, metrics)
    queries = Queries(store, check_ins)
    git = GitSource(settings.repository, layout.root, store) if settings.repository else None
    code: CodeSource | None = DirectorySource(settings.code, layout.root) if settings.code else git
    files = FileService(store, classifier, code, settings.mounts, layout.root) if code else None
    catalogs, lines, waker = None, Lines(store), None
    if code and files and "compile" in settings.services:
        cache = CatalogCache(settings.compile.cache_size)
        metrics.cache_bytes.set_function(lambda: cache.size)
        pool = Pool(settings.compile, code.folders, layout.code_cache, metrics)
        questions = functools.partial(Questions, store, queries.for_code)
        catalogs = CatalogService(classifier, code, cache, pool, check_ins, questions, _facts(names), metrics)
        waker = Waker(lines, Previews(store, catalogs, files), catalogs)
        store.on_change = waker.topics_changed
    planner = Planner(settings, layout, store, catalogs, queries, git) if catalogs else None
    given, operators = settings.tls_files, Operators(store)
    return Parts(
        settings=settings,
        store=store,
        metrics=metrics,
        trust=trust,
        identity=GivenIdentity(given, trust) if given else OwnIdentity(store, trust, layout, names),
        registrar=Registrar(settings.ca.certificate_lifetime),
        autosign=Autosign(settings.ca.autosign),
        operators=operators,
        sessions=Sessions(store, operators),
        entrance=Entrance(settings.console, trust, names),
        classifier=classifier,
        check_ins=check_ins,
        handlers=handlers,
        intake=Intake(store, handlers, metrics),
        queries=queries,
        git=git,
        files=files,
        catalogs=catalogs,
        lines=lines,
        dispatcher=Dispatcher(store, lines),
        waker=waker,
        planner=planner,
        conductor=Conductor(store, waker.previews, planner) if waker and planner and git else None,
    )


def _facts(names: Sequence[str]) -> dict[str, str]:
    """`$server_facts`."""
    facts = {"serverversion": PUPPET_VERSION, "servername": names[0]}
    try:
        return facts | {"serverip": socket.gethostbyname(socket.gethostname())}
    except OSError:
        return facts
