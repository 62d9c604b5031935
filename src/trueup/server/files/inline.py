"""Describes a catalog's `puppet://` sources inside it, so that a trueup agent need not ask about each."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from trueup.model.diagnostics import TrueupError
from trueup.model.files import FileQuery
from trueup.model.values import Json
from trueup.puppet.mounts import mount_path
from trueup.server import documents
from trueup.server.files.descriptions import Description

_USUAL = {"links": "manage", "checksum": "sha256", "source_permissions": "ignore"}


class Source(NamedTuple):
    """A `file` resource whose content comes from the server."""

    title: str
    urls: Sequence[str]
    query: FileQuery
    takes_all: bool  # `sourceselect => all`; otherwise the first that exists


class Inlined(NamedTuple):
    source: Source
    url: str
    description: Description


def find_sources(resources: Sequence[Json]) -> list[Source]:
    """Whatever is unusual about a resource leaves it out, and the agent then asks as a stock one does."""
    return [source for resource in resources if resource["type"] == "File" and (source := _source(resource))]


def catalog_tag(digest: str, inlined: Sequence[Inlined]) -> str:
    """The ETag of a catalog for a trueup agent, which also changes when a source does."""
    return documents.digest(digest.encode(), *(item.description.digest.encode() for item in inlined))


async def describe_sources(
    sources: Sequence[Source], describe: Callable[[str, FileQuery], Awaitable[Description]]
) -> list[Inlined]:
    inlined: list[Inlined] = []
    for source in sources:
        found: list[Inlined] = []
        # The agent gets the same refusal when it asks, and can then report it against the resource.
        with contextlib.suppress(TrueupError, OSError):
            for url in source.urls:
                if source.takes_all or not found:
                    description = await describe(mount_path(url), source.query)
                    found += [Inlined(source, url, description)] if description.entries else []
            inlined += found
    return inlined


def catalog_fields(inlined: Sequence[Inlined]) -> dict[str, Json]:
    metadata: dict[str, Json] = {}
    trees: dict[str, dict[str, Json]] = {}
    for source, url, description in inlined:
        top = description.entries[0]._replace(relative_path=None, source=url)
        metadata.setdefault(source.title, top.to_wire())
        if source.query.recurse:
            trees.setdefault(source.title, {})[url] = [entry.to_wire() for entry in description.entries]
    return {key: value for key, value in {"metadata": metadata, "recursive_metadata": trees}.items() if value}


def _source(resource: Json) -> Source | None:
    parameters = resource.get("parameters") or {}
    urls, ignore = _listed(parameters.get("source")), _listed(parameters.get("ignore"))
    words = [parameters.get(name) or usual for name, usual in _USUAL.items()]
    numbers = [str(parameters.get(name, "")) for name in ("recurselimit", "max_files")]
    if (
        not all(isinstance(word, str) for word in (*urls, *ignore, *words))
        or not (urls and all(url.startswith("puppet://") and unquote(url) == url for url in urls))
        or not all(number.isdecimal() or not number for number in numbers)
        or parameters.get("ensure") == "absent"
    ):
        return None
    links, checksum, permissions = words
    query = FileQuery(links, checksum, permissions)
    if parameters.get("recurse") in (True, "true", "remote"):
        depth, most = (int(number) if number else None for number in numbers)
        query = query._replace(recurse=True, recurselimit=depth, ignore=tuple(ignore), max_files=most or 0)
    return Source(resource["title"], urls, query, query.recurse and parameters.get("sourceselect") == "all")


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [] if value is None else [value]
