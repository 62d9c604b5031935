"""Nodes, with their facts, catalogs and classification."""

from __future__ import annotations

from trueup.model.values import Json
from trueup.server.ca import registrar
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import Role
from trueup.server.redaction import redacted_catalog
from trueup.server.store import catalogs, nodes
from trueup.server.store.database import Transaction
from trueup.server.store.nodes import NodeSummary
from trueup.server.web.api.endpoint import Call, Endpoint, list_of, shape


async def list_nodes(call: Call) -> Json:
    """Every node that has checked in, with how its latest run went."""
    await call.parts.check_ins.flush()
    return [_describe(summary) for summary in await call.parts.store.read(nodes.summaries)]


async def show_node(call: Call) -> Json:
    """One node."""
    await call.parts.check_ins.flush()
    found = await call.parts.store.read(nodes.summaries, call.name)
    if not found:
        raise _unknown(call.name)
    return _describe(found[0])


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
    return (await call.parts.classifier.classify(trusted, facts))._asdict()


async def remove_node(call: Call) -> Json:
    """Revoke a node's certificates, withdraw its exported resources, and delete its data."""
    await call.parts.check_ins.flush()
    await call.parts.store.write(_remove, call.name)
    return {}


def _remove(transaction: Transaction, name: str) -> None:
    if not any([registrar.clean(transaction, name), nodes.erase_history(transaction, name)]):
        raise _unknown(name)


def _describe(summary: NodeSummary) -> Json:
    times = {field: iso_time(getattr(summary, field)) for field in ("facts_at", "catalog_at", "report_at")}
    return summary._asdict() | times


def _unknown(name: str) -> NotFoundError:
    return NotFoundError(f"no node named {name} has checked in", hint="`trueup nodes` lists those that have")


_NODE = shape(
    name="string",
    **dict.fromkeys(["environment", "code_id", "report_id", "status"], "string?"),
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
)
_CATALOG = shape(name="string", environment="string", resources=list_of("object"), edges=list_of("object"))

ENDPOINTS = [
    Endpoint("GET", "/nodes", Role.VIEWER, list_nodes, list_of(_NODE)),
    Endpoint("GET", "/nodes/{name}", Role.VIEWER, show_node, _NODE),
    Endpoint("DELETE", "/nodes/{name}", Role.OPERATOR, remove_node, shape()),
    Endpoint("GET", "/nodes/{name}/facts", Role.VIEWER, show_facts, shape()),
    Endpoint("GET", "/nodes/{name}/catalog", Role.VIEWER, show_catalog, _CATALOG),
    Endpoint("GET", "/nodes/{name}/classification", Role.VIEWER, show_classification, _CLASSIFICATION),
]
