"""The files that one host may ask the controller for: its plugins, and what its own catalog names."""

from trueup.model import values
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import TrueupError
from trueup.model.documents import Document
from trueup.model.files import FileQuery
from trueup.model.values import Json
from trueup.puppet.mounts import ForbiddenPathError, Mounts, mount_path
from trueup.push.archives import Archive, chunk_of


class Offers:
    def __init__(self, plugins: Archive, mounts: Mounts, catalog: Catalog | None = None) -> None:
        self._plugins = plugins
        self._mounts = mounts
        self._sources = {
            _parts(value)
            for resource in (catalog.resources if catalog else ())
            for value in values.walk(resource.parameters.get("source"))
            if isinstance(value, str) and value.startswith("puppet:")
        }

    def answer(self, topic: str, data: Json) -> Json:
        fields = Document(data, "the host's question")
        name = fields.required("name", str)
        if topic == "archive":
            return self._plugins.answer(topic, data)
        parts = _parts(name)
        if not any(parts[:length] in self._sources for length in range(1, min(len(parts), 256) + 1)):
            raise ForbiddenPathError(f"{name} is not a source in this host's catalog")
        if topic == "content":
            return self._chunk(name, data)
        if topic == "metadata":
            found = self._mounts.metadata(name, _query(fields))
            return found and found.to_wire()
        listing = self._mounts.listing(name, _query(fields))
        return listing and [entry.to_wire() for entry in listing]

    def _chunk(self, url: str, question: Json) -> str:
        path = self._mounts.locate(url)
        if path is None:
            raise TrueupError(f"there is no file at {url}")
        with open(path, "rb") as file:
            return chunk_of(file, question)


def _parts(url: str) -> tuple[str, ...]:
    return tuple(part for part in mount_path(url).split("/") if part not in ("", "."))


def _query(fields: Document) -> FileQuery:
    return FileQuery(
        links=fields.required("links", str),
        checksum_type=fields.required("checksum_type", str),
        source_permissions=fields.required("source_permissions", str),
        recurse=fields.flag("recurse"),
        recurselimit=fields.optional("recurselimit", int),
        ignore=tuple(fields.strings("ignore")),
        max_files=fields.optional("max_files", int) or 0,
    )
