"""A host's part in the push of a manifest: it tells its facts, and applies the catalog that it is sent."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import NoReturn

from trueup.engine.run import Engine
from trueup.engine.settings import Options, Services
from trueup.facts.gather import default_external_dirs, gather
from trueup.host.locations import default_state_dir
from trueup.model import report_wire
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.files import FileMetadata, FileQuery
from trueup.model.report import LogEntry, Report, ResourceResult, new_transaction_uuid
from trueup.model.values import Json
from trueup.push.node.serving import Controller
from trueup.resources.module_types import find_module_type

Tell = Callable[[str, Json], None]


def tell_facts(payload: Json, controller: Controller) -> Json:
    def warn(message: Diagnostic) -> None:
        controller.tell("warning", str(message))

    return dict(_services(payload, controller, warn).facts)


def apply_catalog(payload: Json, controller: Controller) -> Json:
    catalog, chosen = Catalog.from_wire(payload["catalog"]), payload["options"]
    options = Options(**{**chosen, **{name: frozenset(chosen[name]) for name in ("tags", "skip_tags")}})
    report = Report(catalog.name, new_transaction_uuid(), catalog.environment)
    report.configuration_version, report.catalog_uuid = catalog.version, catalog.catalog_uuid

    tell_entry = partial(tell_log_entry, controller.tell)
    services = _services(payload, controller, lambda _: None)._replace(
        on_log=tell_entry,
        on_result=partial(tell_result, controller.tell),
        should_stop=lambda: controller.gone,
    )
    with Engine(shared_state_dir(), lock_wait=payload["lock_wait"]) as engine:
        try:
            engine.apply(catalog, report, services, options)
        except TrueupError as error:  # it is in the report already
            tell_entry(LogEntry("err", error.message, location=error.location))
    return report_wire.to_wire(report)


def tell_result(tell: Tell, result: ResourceResult) -> None:
    if result.events:
        tell("progress", report_wire.to_wire(Report("", "", resources=[result])))


def tell_log_entry(tell: Tell, entry: LogEntry) -> None:
    tell("progress", report_wire.to_wire(Report("", "", logs=[entry])))


def _services(payload: Json, controller: Controller, warn: Callable[[Diagnostic], None]) -> Services:
    plugins, files = controller.unpacked(payload["plugins"]), _ControllerFiles(controller)
    if payload["installed"]:
        from trueup.push.installed import services_with_ruby

        return services_with_ruby(plugins, payload, files, shared_state_dir(), warn)

    def refuse_yaml(text: str, file: str) -> NoReturn:
        controller.tell("need", f"the external facts in {file} are YAML")
        raise TrueupError("YAML needs an installed trueup")

    lib, chosen = os.path.join(plugins, "lib"), payload["facts"]
    own_dirs = chosen["external_dirs"] or default_external_dirs()
    facts = gather(
        warn,
        external_dirs=[os.path.join(plugins, "facts.d"), *own_dirs],
        lib_dirs=[lib],
        parse_yaml=refuse_yaml,
        **{name: chosen[name] for name in ("legacy", "time_limit", "cloud_metadata")},
    )
    for name, value in payload["client_facts"].items():
        facts.add_value(name, value)
    return Services(facts, files, find_type=lambda name: find_module_type(name, [plugins]), lib_dirs=(lib,))


def shared_state_dir() -> str:
    """The one that an agent on this host uses, so that the two share a lock."""
    return os.environ.get("TRUEUP_STATE_DIR") or default_state_dir()


class _ControllerFiles:
    """A `FileServer` that asks the controller."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def metadata(self, url: str, query: FileQuery) -> FileMetadata | None:
        found = self._controller.ask("metadata", {"name": url, **query._asdict()})
        return None if found is None else FileMetadata.from_wire(found)

    def listing(self, url: str, query: FileQuery) -> list[FileMetadata] | None:
        found = self._controller.ask("listing", {"name": url, **query._asdict()})
        return None if found is None else list(map(FileMetadata.from_wire, found))

    def content(self, url: str) -> Iterator[bytes]:
        return self._controller.download("content", url)
