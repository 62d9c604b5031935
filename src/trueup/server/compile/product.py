"""Turns a worker's reply into what is sent and stored. All is encoded and compressed here, once."""

from __future__ import annotations

import base64
import uuid
from collections import defaultdict
from typing import NamedTuple

from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.code.source import Checkout
from trueup.server.files.inline import Source, find_sources
from trueup.server.store.catalogs import CatalogRecord


class Product(NamedTuple):
    record: CatalogRecord
    for_stock_agents: bytes  # gzipped, and in exactly Puppet's format
    sources: list[Source]

    @property
    def size(self) -> int:
        record = self.record
        return len(record.footprint or b"") + sum(
            map(len, {record.document, self.for_stock_agents, record.outline, *record.exports.values()})
        )


def make_product(reply: Document, node: str, checkout: Checkout) -> Product:
    catalog, environment = reply.required("catalog", dict), checkout.environment.name
    resources = Document(catalog, "the catalog").required("resources", list)
    outline = [_ref(resource) for resource in resources]
    exports = _exports_by_type(reply.items("exports"))
    version = catalog.pop("version", 0)
    catalog.pop("catalog_uuid", None)
    catalog.update(name=node, environment=environment, code_id=checkout.code_id)
    content = documents.encode(catalog)
    digest = documents.digest(content, *exports.values())
    # Equal catalogs get the same id, whichever server compiled them and when.
    stamp = {"version": checkout.code_id or version, "catalog_uuid": str(uuid.UUID(digest[:32], version=4))}
    document = for_stock_agents = documents.compress(with_fields(content, stamp))
    if has_secrets := any("secret_parameters" in resource for resource in resources):
        for resource in resources:
            resource.pop("secret_parameters", None)
        for_stock_agents = documents.compress(documents.encode(catalog | stamp))
    packed_outline = documents.compress(documents.encode(outline), quickly=True)
    record = CatalogRecord(
        environment,
        checkout.code_id,
        digest,
        has_secrets,
        packed_outline,
        document,
        exports,
        _footprint(reply),
    )
    return Product(record, for_stock_agents, find_sources(resources))


def with_fields(encoded: bytes, fields: dict[str, Json]) -> bytes:
    """Adds to a JSON object, which is not empty, without parsing it again."""
    return encoded[:-1] + b"," + documents.encode(fields)[1:] if fields else encoded


def _footprint(reply: Document) -> bytes | None:
    """Only a plan's workers look inside it."""
    try:
        return base64.b64decode(reply.optional("footprint", str) or "") or None
    except ValueError:
        raise FormatError("its footprint is not in base64") from None


def _ref(resource: Json) -> tuple[str, str]:
    fields = Document(resource, "a resource")
    fields.mapping("parameters")
    return fields.required("type", str), fields.required("title", str)


def _exports_by_type(resources: list[Json]) -> dict[str, bytes]:
    by_type = defaultdict(list)
    for resource in resources:
        by_type[_ref(resource)[0]].append(resource)
    return {name: documents.compress(documents.encode(some)) for name, some in sorted(by_type.items())}
