"""Nodes, with their facts, catalogs and classification."""

from __future__ import annotations

import time

from trueup.model.diagnostics import LimitError
from trueup.model.values import Json
from trueup.server.ca import registrar
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.node_records import describe_pause
from trueup.server.operators import Role
from trueup.server.presence import states
from trueup.server.redaction import redacted_catalog
from trueup.server.store import catalogs, nodes, presence
from trueup.server.store.database import Transaction
from trueup.server.store.nodes import NodeSummary
from trueup.server.store.presence import Sighting
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, open_shape, shape
from trueup.server.web.api.paging import Window, listing

_MAX_CHECKED = 100


async def list_nodes(call: Call) -> Json:
    """Every node that has checked in, with how its latest run went."""
    return Window.of(call).sorted_page(
        await _with_presence(call), lambda node: (0, node[0].name), lambda node: _describe(*node)
    )


async def show_node(call: Call) -> Json:
    """One node."""
    found = await _with_presence(call, call.name)
    if not found:
        raise _unknown(call.name)
    return _describe(*found[0])


async def check_convergence(call: Call) -> Json:
    """Whether the current code is live on each of the nodes, and if not then why. It may compile."""
    waker, names = call.parts.waker, call.fields["nodes"]
    if waker is None:
        raise NotFoundError("this server does not compile, so it cannot tell")
    if len(names) > _MAX_CHECKED:
        raise LimitError(f"ask about at most {_MAX_CHECKED} nodes at a time")
    lags = {
        node.name: await states.lag(waker.previews, node, sighting, waker.changed_at)
        for name in names
        for node, sighting in await _with_presence(call, name)
    }
    return {"items": [{"node": name, "converged": not lag, "reason": lag} for name, lag in lags.items()]}


async def show_facts(call: Call) -> Json:
    """The facts that a node last sent."""
    await call.parts.check_ins.flush()
    facts = await call.parts.store.read(nodes.facts, call.name)
    if facts is None:
        raise _unknown(call.name)
    return facts


async def show_catalog(call: Call) -> Json:
    """A node's latest catalog, in Puppet's format, with its secrets redacted."""
    await call.parts.check_ins.flush()
    catalog = await call.parts.store.read(catalogs.get, call.name)
    if catalog is None:
        raise NotFoundError(f"{call.name} has had no catalog")
    return redacted_catalog(catalog)


async def show_classification(call: Call) -> Json:
    """What the groups and the external classifier now give a node, going by its latest facts."""
    facts = await show_facts(call)
    trusted = await call.parts.store.read(nodes.trusted, call.name)
    if trusted is None:
        raise _unknown(call.name)
    chosen = await call.parts.classifier.classify(trusted, facts)
    plain = ("environment", "agent_environment", "classes", "parameters", "groups", "playbook", "data_bags")
    return {name: getattr(chosen, name) for name in plain} | {
        "run_list": chosen.chef.run_list if chosen.chef else [],
        "chef_environment": chosen.chef.environment if chosen.chef else None,
        "attributes": chosen.chef.attributes if chosen.chef else {},
    }


async def remove_node(call: Call) -> Json:
    """Revoke a node's certificates, withdraw its exported resources, and delete its data."""
    await call.parts.check_ins.flush()
    await call.change("remove node", lambda transaction: _remove(transaction, call.name))
    return {}


def _remove(transaction: Transaction, name: str) -> None:
    if not any([registrar.clean(transaction, name), nodes.erase_history(transaction, name)]):
        raise _unknown(name)


async def _with_presence(call: Call, name: str | None = None) -> list[tuple[NodeSummary, Sighting | None]]:
    await call.parts.check_ins.flush()
    await call.parts.lines.flush()
    sightings = await call.parts.store.read(presence.load, None if name is None else [name])
    return [(node, sightings.get(node.name)) for node in await call.parts.store.read(nodes.summaries, name)]


def _describe(summary: NodeSummary, sighting: Sighting | None) -> Json:
    node = summary._asdict()
    del node["received_at"], node["catalog_digest"]
    return node | {
        **{field: iso_time(node[field]) for field in ("facts_at", "catalog_at", "report_at")},
        "state": states.connection_state(summary, sighting),
        "connected_at": iso_time(sighting.since if sighting and sighting.until > time.time() else None),
        "pauses": list(map(describe_pause, states.pauses(sighting))),
    }


def _unknown(name: str) -> NotFoundError:
    return NotFoundError(f"no node named {name} has checked in", hint="`trueup nodes` lists those that have")


_NODE = shape(
    name="string",
    **dict.fromkeys(["environment", "code_id", "report_id", "status", "configuration_version"], "string?"),
    state={"enum": ["connected", "paused", "polling", "silent"]},
    connected_at="time?",
    pauses=list_of(shape(subject="string", ends_at="time", reason="string", by="string")),
    **dict.fromkeys(["facts_at", "catalog_at", "report_at"], "time?"),
    **dict.fromkeys(["noop", "cached_catalog"], "boolean?"),
    **dict.fromkeys(["resources", "changed", "corrected", "pending", "failed"], "integer?"),
)
_CLASSIFICATION = shape(
    environment="string",
    agent_environment="boolean",
    classes="object",
    parameters="object",
    groups=list_of("string"),
    playbook="string?",
    run_list=list_of("string"),
    chef_environment="string?",
    attributes="object",
    data_bags=list_of("string"),
)
_CONVERGENCE = shape(items=list_of(shape(node="string", converged="boolean", reason="string?")))
_CONVERGENCE_FIELDS = {
    "nodes": Field(list, f"At most {_MAX_CHECKED} names. Unknown ones are left out.", required=True)
}
_CATALOG = open_shape(
    name="string", environment="string", resources=list_of("object"), edges=list_of("object")
)

ENDPOINTS = [
    listing("/nodes", Role.VIEWER, list_nodes, _NODE),
    Endpoint("POST", "/convergence", Role.VIEWER, check_convergence, _CONVERGENCE, _CONVERGENCE_FIELDS),
    Endpoint("GET", "/nodes/{name}", Role.VIEWER, show_node, _NODE),
    Endpoint("DELETE", "/nodes/{name}", Role.OPERATOR, remove_node, shape()),
    Endpoint("GET", "/nodes/{name}/facts", Role.VIEWER, show_facts, open_shape()),
    Endpoint("GET", "/nodes/{name}/catalog", Role.VIEWER, show_catalog, _CATALOG),
    Endpoint("GET", "/nodes/{name}/classification", Role.VIEWER, show_classification, _CLASSIFICATION),
]
