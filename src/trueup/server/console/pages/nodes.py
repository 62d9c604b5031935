"""The list of nodes, and one node's summary and facts."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json
from trueup.server.console import search, standings
from trueup.server.console.search import Found, Search
from trueup.server.console.standings import Standing
from trueup.server.console.visit import Action, Page, Question, Visit
from trueup.server.errors import UnavailableError
from trueup.server.store import nodes, reports

_LATEST_RUNS = 8
_MAX_FACTS = 2000
_ORDERS: dict[str, Callable[[Standing], float]] = {
    "name": lambda standing: 0,
    "status": lambda standing: standings.WORST_FIRST.index(standing.word),
    "run": lambda standing: -(standing.node.report_at or 0),
}


async def node_list(visit: Visit) -> dict[str, object]:
    fleet, environment = await standings.of_fleet(visit.parts), visit.text("environment")
    status, order = visit.choice("status", standings.WORST_FIRST), visit.choice("sort", list(_ORDERS), "name")
    names = [each.node.name for each in fleet if environment in ("", each.node.environment)]
    try:
        found, problem = await search.find(visit.parts.store, Search.parse(visit.text("q")), names), None
    except UnavailableError:
        raise
    except TrueupError as error:  # shown beside the search, which can then be put right
        found, problem = Found(set(), {}, 0), error
    matching = [each for each in fleet if each.node.name in found.names]
    listed = sorted((each for each in matching if status in ("", each.word)), key=_ORDERS[order])
    return {
        "total": len(fleet),
        "counts": standings.count(matching),
        "environments": sorted({each.node.environment for each in fleet if each.node.environment}),
        "nodes": visit.excerpt(listed),
        "order": order,
        "found": found,
        "problem": problem,
    }


async def heading(visit: Visit) -> dict[str, object]:
    """What each of a node's pages starts with."""
    node = await visit.api("GET /nodes/{name}")
    return {"node": node, "standing": (await standings.of_fleet(visit.parts, visit.name))[0]}


async def summary(visit: Visit) -> dict[str, object]:
    values, store = await heading(visit), visit.parts.store
    facts = await store.read(nodes.facts, visit.name) or {}
    try:
        classification, problem = facts and await visit.api("GET /nodes/{name}/classification"), None
    except TrueupError as error:  # the rest of the page is most needed just then
        classification, problem = None, error
    return values | {
        "highlights": _highlights(dict(_leaves("", facts))),
        "classification": classification,
        "problem": problem,
        "runs": await store.read(reports.summaries, limit=_LATEST_RUNS, node=visit.name),
    }


async def facts(visit: Visit) -> dict[str, object]:
    values, store, wanted = await heading(visit), visit.parts.store, visit.text("q").lower()
    # What the certificate says replaces any fact by which a node claims the same.
    known = await store.read(nodes.facts, visit.name) or {}
    known["trusted"] = await store.read(nodes.trusted, visit.name) or {}
    leaves = sorted(_leaves("", known), key=lambda leaf: leaf[0])
    matching = [(path, value) for path, value in leaves if wanted in f"{path} {value}".lower()]
    rows = [(path, value, search.term_for(path, value)) for path, value in matching[:_MAX_FACTS]]
    return values | {"facts": rows, "left_out": len(matching) - len(rows)}


async def _ask_to_remove(visit: Visit) -> Question:
    await visit.api("GET /nodes/{name}")
    return Question(
        f"Remove {visit.name}?",
        "Its certificates are revoked, its exported resources are withdrawn, and its facts, catalog and "
        "reports are deleted. This cannot be undone.",
    )


def _leaves(path: str, value: Json) -> Iterator[tuple[str, Json]]:
    nested = isinstance(value, list) and any(isinstance(item, dict | list) for item in value)
    if nested or isinstance(value, dict):
        for key, item in enumerate(value) if nested else value.items():
            yield from _leaves(f"{path}.{key}" if path else str(key), item)
    else:
        yield path, value


def _highlights(facts: dict[str, Json]) -> dict[str, str]:
    paths = {
        "System": ("os.name", "os.release.full", "os.architecture"),
        "Kernel": ("kernel", "kernelrelease"),
        "Address": ("networking.ip",),
        "Processors": ("processors.count",),
        "Memory": ("memory.system.total",),
        "Uptime": ("system_uptime.uptime",),
    }
    texts = {
        label: " ".join(str(facts[path]) for path in some if path in facts) for label, some in paths.items()
    }
    return {label: text for label, text in texts.items() if text}


PAGES = [
    Page("/nodes", "nodes", node_list),
    Page("/nodes/{name}", "node", summary),
    Page("/nodes/{name}/facts", "facts", facts),
]
ACTIONS = [
    Action(
        "/nodes/{name}/remove",
        "DELETE /nodes/{name}",
        "Remove node",
        _ask_to_remove,
        "/nodes",
        "The node is removed.",
    )
]
