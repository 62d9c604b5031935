"""Catalogs and their resources, as rows. Secrets go before any row is tested, so no query can probe them."""

from collections.abc import Iterator
from functools import partial

from trueup.model.refs import Ref
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.query.fields import Bounds, Entity, Kind, Row, timestamp
from trueup.server.query.node_entities import chosen_nodes
from trueup.server.redaction import redacted_resource
from trueup.server.store import catalogs
from trueup.server.store.database import Transaction
from trueup.server.store.nodes import NodeSummary

_RESOURCE_FIELDS = ("resource", "type", "title", "exported", "tags", "file", "line", "parameters")
_EDGE_FIELDS = ("relationship", "source_type", "source_title", "target_type", "target_title")
_CATALOG_FIELDS = ("version", "transaction_uuid", "catalog_uuid", "code_id", "producer_timestamp")
# Each relationship's name, and whether the resource that states it comes first.
_RELATIONSHIPS = {
    "before": ("before", True),
    "notify": ("notifies", True),
    "require": ("required-by", False),
    "subscribe": ("subscription-of", False),
}


def catalog_entities(transaction: Transaction, *, for_code: bool) -> list[Entity]:
    """`for_code` leaves out a parameter that holds a secret, lest its placeholder end up on a host."""
    rows = _Rows(transaction, for_code)
    origin = ("certname", "environment")
    return [
        Entity(
            "resources", (*origin, *_RESOURCE_FIELDS), rows.resources, {"tags": Kind.TAGS}, {"tag": "tags"}
        ),
        Entity("edges", ("certname", *_EDGE_FIELDS), rows.edges),
        Entity(
            "catalogs",
            (*origin, *_CATALOG_FIELDS, "resources", "edges"),
            rows.catalogs,
            {"producer_timestamp": Kind.TIME},
        ),
    ]


class _Rows:
    def __init__(self, transaction: Transaction, for_code: bool) -> None:
        self._transaction = transaction
        self._for_code = for_code

    def resources(self, bounds: Bounds) -> Iterator[Row]:
        def wanted(type_name: str, title: str) -> bool:
            return bounds.allows("type", type_name) and bounds.allows("title", title)

        for node in chosen_nodes(self._transaction, bounds):
            # The outline is small, and spares opening most catalogs.
            worth_opening = bounds.allows("exported", False) and any(
                wanted(*ref) for ref in catalogs.outline(self._transaction, node.name)
            )
            catalog = catalogs.get(self._transaction, node.name) if worth_opening else None
            for resource in self._with_exports(node, catalog):
                if wanted(resource["type"], resource["title"]):
                    yield self._resource_row(node, resource)

    def edges(self, bounds: Bounds) -> Iterator[Row]:
        for node in chosen_nodes(self._transaction, bounds):
            if catalog := catalogs.get(self._transaction, node.name):
                yield from _edge_rows(node, catalog)

    def catalogs(self, bounds: Bounds) -> Iterator[Row]:
        for node in chosen_nodes(self._transaction, bounds):
            if catalog := catalogs.get(self._transaction, node.name):
                yield {
                    "certname": node.name,
                    "environment": node.environment,
                    "version": str(catalog["version"]),
                    "catalog_uuid": catalog["catalog_uuid"],
                    "code_id": node.code_id,
                    "producer_timestamp": timestamp(node.catalog_at),
                    "resources": partial(self._part, node, "resources"),
                    "edges": partial(self._part, node, "edges"),
                }

    def _part(self, node: NodeSummary, name: str) -> Json:
        rows = self.resources if name == "resources" else self.edges
        data = list(rows(Bounds({"certname": [node.name]})))
        return {"href": f"/pdb/query/v4/catalogs/{node.name}/{name}", "data": data}

    def _with_exports(self, node: NodeSummary, catalog: Json) -> list[Json]:
        own = catalog["resources"] if catalog else []
        exported = [{**item, "exported": True} for item in catalogs.exports_of(self._transaction, node.name)]
        return list({(item["type"], item["title"]): item for item in [*own, *exported]}.values())

    def _resource_row(self, node: NodeSummary, resource: Json) -> Row:
        parameters = redacted_resource(resource)["parameters"]
        if self._for_code:
            parameters = {
                name: value for name, value in parameters.items() if value == resource["parameters"][name]
            }
        return {
            **{name: resource.get(name) for name in _RESOURCE_FIELDS},
            "certname": node.name,
            "environment": node.environment,
            "parameters": parameters,
            "resource": documents.digest(documents.encode([resource["type"], resource["title"], parameters])),
        }


def _edge_rows(node: NodeSummary, catalog: Json) -> Iterator[Row]:
    edges = [("contains", edge["source"], edge["target"]) for edge in catalog["edges"]]
    present = {f"{resource['type']}[{resource['title']}]": resource for resource in catalog["resources"]}
    for ref, resource in present.items():
        for parameter, (relationship, first) in _RELATIONSHIPS.items():
            others = resource.get("parameters", {}).get(parameter, [])
            for other in others if isinstance(others, list) else [others]:
                if isinstance(other, str) and other in present:
                    edges.append((relationship, ref, other) if first else (relationship, other, ref))
    for relationship, source, target in edges:
        values = (relationship, *Ref.parse(source), *Ref.parse(target))
        yield {"certname": node.name, **dict(zip(_EDGE_FIELDS, values, strict=True))}
