"""A compiled catalog, and its form in Puppet's JSON."""

from __future__ import annotations

from trueup.model import values
from trueup.model.diagnostics import Location
from trueup.model.documents import Document
from trueup.model.fields import Fields, fresh
from trueup.model.files import FileMetadata
from trueup.model.refs import Ref
from trueup.model.values import SCALARS, Json, Sensitive, Value

CATALOG_FORMAT = 2
# The release of Puppet whose language and protocol trueup speaks.
PUPPET_VERSION = "8.10.0"
# For each kind of relationship: whether the other resource comes first, and whether a change refreshes.
RELATIONSHIPS = {
    "require": (True, False),
    "subscribe": (True, True),
    "before": (False, False),
    "notify": (False, True),
}


class CatalogResource(Fields):
    """One declared resource. References among its parameters are strings, as on the wire."""

    ref: Ref
    parameters: dict[str, Value] = fresh(factory=dict)
    tags: list[str] = fresh(factory=list)
    location: Location | None = None
    exported: bool = False
    # "compilable_type" for a real type; "class", "defined_type" or "unknown" for a container.
    kind: str = "compilable_type"
    # Parameters that hold decrypted data without being Sensitive. People must not see them either.
    secret_parameters: frozenset[str] = frozenset()

    def to_wire(self, *, mark_secrets: bool = False) -> Json:
        data: dict[str, Json] = {"type": self.ref.type, "title": self.ref.title, "tags": self.tags}
        if self.location:
            data["file"], data["line"] = self.location.file, self.location.line
        data["exported"], data["kind"] = self.exported, self.kind
        if self.parameters:
            data["parameters"] = parameters = dict(self.parameters)
            for name, value in self.parameters.items():
                if type(value) in SCALARS:
                    continue
                if isinstance(value, Sensitive):
                    data.setdefault("sensitive_parameters", []).append(name)
                parameters[name] = values.to_wire(value.unwrap() if isinstance(value, Sensitive) else value)
        if mark_secrets and self.secret_parameters:
            data["secret_parameters"] = sorted(self.secret_parameters)
        return data

    @classmethod
    def from_wire(cls, data: Json) -> CatalogResource:
        fields = Document(data, "a catalog's resource")
        parameters = {name: values.from_wire(value) for name, value in fields.mapping("parameters").items()}
        for name in parameters.keys() & fields.strings("sensitive_parameters"):
            parameters[name] = Sensitive(parameters[name])
        file = fields.optional("file", str)
        return cls(
            ref=Ref.of(fields.required("type", str), fields.required("title", str)),
            parameters=parameters,
            tags=fields.strings("tags"),
            location=Location(file, fields.optional("line", int) or 0) if file else None,
            exported=fields.flag("exported"),
            kind=fields.optional("kind", str) or "unknown",
            secret_parameters=frozenset(fields.strings("secret_parameters")),
        )


class Catalog(Fields):
    """All that one node should look like."""

    name: str
    environment: str = "production"
    resources: list[CatalogResource] = fresh(factory=list)  # in manifest order
    edges: list[tuple[Ref, Ref]] = fresh(factory=list)  # (container, contained)
    classes: list[str] = fresh(factory=list)
    tags: list[str] = fresh(factory=list)
    version: str | int = 0
    code_id: str | None = None
    catalog_uuid: str | None = None
    # Descriptions of `puppet://` sources, by the title of their `file`, so that a node need not ask.
    metadata: dict[str, FileMetadata] = fresh(factory=dict)
    recursive_metadata: dict[str, dict[str, list[FileMetadata]]] = fresh(factory=dict)  # then by source

    def drop_exports(self) -> None:
        """Leaves out what is only for other nodes."""
        for_others = {resource.ref for resource in self.resources if resource.exported}
        self.resources = [resource for resource in self.resources if not resource.exported]
        self.edges = [edge for edge in self.edges if for_others.isdisjoint(edge)]

    def to_wire(self, *, mark_secrets: bool = False) -> Json:
        """Exactly Puppet's format, unless `mark_secrets` adds the one key that only trueup reads."""
        data: dict[str, Json] = {
            "tags": self.tags,
            "name": self.name,
            "version": self.version,
            "code_id": self.code_id,
            "catalog_uuid": self.catalog_uuid,
            "catalog_format": CATALOG_FORMAT,
            "environment": self.environment,
            "resources": [resource.to_wire(mark_secrets=mark_secrets) for resource in self.resources],
            "edges": [{"source": str(source), "target": str(target)} for source, target in self.edges],
            "classes": self.classes,
        }
        if self.metadata:
            data["metadata"] = {title: entry.to_wire() for title, entry in self.metadata.items()}
        if self.recursive_metadata:
            data["recursive_metadata"] = {
                title: {source: [entry.to_wire() for entry in tree] for source, tree in trees.items()}
                for title, trees in self.recursive_metadata.items()
            }
        return data

    @classmethod
    def from_wire(cls, data: Json) -> Catalog:
        fields = Document(data, "the catalog")
        version = fields.raw("version")
        return cls(
            name=fields.required("name", str),
            environment=fields.optional("environment", str) or "production",
            resources=[CatalogResource.from_wire(entry) for entry in fields.required("resources", list)],
            edges=[_edge_from_wire(edge) for edge in fields.items("edges")],
            classes=fields.strings("classes"),
            tags=fields.strings("tags"),
            version=version if isinstance(version, (str, int)) else 0,
            code_id=fields.optional("code_id", str),
            catalog_uuid=fields.optional("catalog_uuid", str),
            metadata={
                title: FileMetadata.from_wire(entry) for title, entry in fields.mapping("metadata").items()
            },
            recursive_metadata={
                title: _trees_from_wire(trees)
                for title, trees in fields.mapping("recursive_metadata").items()
            },
        )


def _edge_from_wire(data: Json) -> tuple[Ref, Ref]:
    fields = Document(data, "a catalog's edge")
    return Ref.parse(fields.required("source", str)), Ref.parse(fields.required("target", str))


def _trees_from_wire(data: Json) -> dict[str, list[FileMetadata]]:
    fields = Document(data, "a catalog's recursive metadata")
    return {source: [FileMetadata.from_wire(entry) for entry in fields.items(source)] for source in data}
