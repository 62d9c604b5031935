"""Reads the live state of resources, outside any run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from trueup.engine.events import plain
from trueup.engine.run import Run
from trueup.engine.settings import Services
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Report
from trueup.model.values import REDACTED, Json
from trueup.resources.provider import Failure
from trueup.resources.resource import ListedBriefly, Resource


def read_state(declaration: CatalogResource, services: Services, state_dir: str) -> Resource:
    """Only the parameters that say where to look matter. It changes nothing, so it needs no lock."""
    run = _run(services, state_dir, declaration)
    try:
        run.inventory.load()
        wanted = run.find(declaration.ref.type.lower(), declaration.ref.title)
        if wanted is None:
            raise TrueupError(f"{declaration.ref} only holds other resources, so it has no state")
        wanted.declaration = None
        provider = run.providers.choose(wanted)
        readings: Iterable[Resource | Failure] = provider.read([wanted])
        (found,) = readings
        if isinstance(found, Failure):
            raise TrueupError(f"{declaration.ref}: {found.message}")
        return found.but(provider=provider.name) if "provider" in found.attributes else found
    finally:
        run.providers.close()


def list_states(type_name: str, services: Services, state_dir: str) -> Iterator[Resource]:
    run = _run(services, state_dir)
    try:
        for found in run.instances(type_name):
            yield found.detailed() if isinstance(found, ListedBriefly) else found
    finally:
        run.providers.close()


def shown_values(state: Resource) -> dict[str, Json]:
    """The declared attributes that have a value, `ensure` first, without secrets."""
    names = [name for name in state.attributes if state.values.get(name) is not None]
    if state.is_absent():
        names = [name for name in names if name in ("ensure", "provider")]
    return {
        name: REDACTED if name in state.sensitive else plain(state.values[name])
        for name in sorted(names, key=lambda name: (name != "ensure", name))
        if not (name in state.namevars and state.values[name] == state.title)
    }


def _run(services: Services, state_dir: str, *declarations: CatalogResource) -> Run:
    return Run(Catalog("", resources=list(declarations)), Report("", ""), services, state_dir)
