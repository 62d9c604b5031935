"""The requests of a run, in Puppet's v3 API and in trueup's own."""

import gzip
import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import quote, urlencode

from trueup.agent.connection import Connection, Reply, ServerError
from trueup.model.files import FileMetadata, FileQuery
from trueup.model.values import Json, Value

_JSON = "application/json"
_RICH_JSON = "application/vnd.puppet.rich+json"


class Versioned(NamedTuple):
    """A document, and the tag with which a server can say that it is still current."""

    document: Json
    etag: str | None


class Routes:
    def __init__(self, connection: Connection, certname: str) -> None:
        self._connection = connection
        self._certname = certname

    def catalog(
        self, environment: str, facts: Mapping[str, Value], transaction_uuid: str, known: Versioned | None
    ) -> Versioned:
        """`known` itself if the server says that it has not changed."""
        query = {
            "environment": environment,
            "configured_environment": environment,
            "transaction_uuid": transaction_uuid,
        }
        target = f"/puppet/v3/catalog/{self._certname}?{urlencode({'environment': environment})}"
        now = datetime.now(UTC)
        document = {
            "name": self._certname,
            "values": dict(facts),
            "timestamp": now.isoformat(),
            "expiration": (now + timedelta(minutes=30)).isoformat(),
        }
        form = {
            **query,
            "facts_format": _JSON,
            "facts": quote(json.dumps(document), safe=""),  # the protocol escapes facts twice
            "static_catalog": "true",
            "checksum_type": "sha256",
        }
        headers = {"Accept": f"{_RICH_JSON}, {_JSON}", "Content-Type": "application/x-www-form-urlencoded"}
        reply = self._connection.request("POST", target, headers | _unless(known), urlencode(form).encode())
        return _versioned(reply, known, "the catalog")

    def metadata(self, environment: str, path: str, query: FileQuery) -> FileMetadata | None:
        reply = self._get(_file_target("file_metadata", environment, path, _describing(query)))
        return None if reply.status == 404 else FileMetadata.from_wire(_versioned(reply, None, path).document)

    def listing(
        self, environment: str, path: str, query: FileQuery, known: Versioned | None = None
    ) -> Versioned | None:
        """The wire form of each entry. None if the server has no such path."""
        options = [
            *_describing(query),
            ("recurse", str(query.recurse).lower()),
            ("max_files", query.max_files),
        ]
        options += [("ignore", pattern) for pattern in query.ignore]
        if query.recurselimit is not None:
            options.append(("recurselimit", query.recurselimit))
        reply = self._get(_file_target("file_metadatas", environment, path, options), known)
        if reply.status == 404:
            return None
        listing = _versioned(reply, known, f"a listing of {path}")
        if not isinstance(listing.document, list):
            raise ServerError(f"the server's listing of {path} is not a list")
        return listing

    def content(self, environment: str, path: str) -> Iterator[bytes]:
        return self._connection.download(_file_target("file_content", environment, path, []), path)

    def static_content(self, environment: str, path: str, code_id: str) -> Iterator[bytes]:
        """A file as it was in one version of the code, for Puppet Server's static catalogs."""
        target = _file_target("static_file_content", environment, path, [("code_id", code_id)])
        return self._connection.download(target, path)

    def send_report(self, environment: str, report: bytes) -> None:
        headers = {"Accept": _JSON, "Content-Type": _JSON}
        if self._connection.speaks_trueup:
            headers["Content-Encoding"], report = "gzip", gzip.compress(report, compresslevel=1)
        # Puppet Server takes nothing for an environment that is gone. The report itself still names it.
        for name in dict.fromkeys((environment, "production")):
            target = f"/puppet/v3/report/{self._certname}?{urlencode({'environment': name})}"
            reply = self._connection.request("PUT", target, headers, report)
            if reply.status != 404:
                break
        if reply.status != 200:
            raise reply.refusal("a place for the report")

    def bundle_listing(self, part: str, checksum: str) -> bytes:
        return self._ask("POST", "bundle/{}/listing", part, {"part": part, "checksum": checksum}).body

    def bundle_files(self, part: str, checksum: str, files: Sequence[str]) -> bytes:
        """Their contents, one after the other."""
        return self._ask(
            "POST", "bundle/{}/files", part, {"part": part, "checksum": checksum, "files": files}
        ).body

    def search(self, query: str) -> list[Json]:
        return list(self._ask("POST", "chef/{}/search", "a search", {"query": query}).json())

    def share(self, node: Json) -> None:
        """What other nodes' searches find of this one. None withdraws it."""
        self._ask("DELETE" if node is None else "PUT", "chef/{}", "a place in searches", node)

    def _ask(self, method: str, route: str, what: str, document: Json) -> Reply:
        target = f"/internal/v1/{route.format(self._certname)}"
        reply = self._connection.request(
            method, target, {"Content-Type": _JSON}, json.dumps(document).encode()
        )
        if reply.status != 200:
            raise reply.refusal(what)
        return reply

    def _get(self, target: str, known: Versioned | None = None) -> Reply:
        return self._connection.request("GET", target, {"Accept": _JSON} | _unless(known))


def _describing(query: FileQuery) -> list[tuple[str, object]]:
    return [
        ("links", query.links),
        ("checksum_type", query.checksum_type),
        ("source_permissions", query.source_permissions),
    ]


def _file_target(route: str, environment: str, path: str, options: list[tuple[str, object]]) -> str:
    escaped = quote(path, errors="surrogateescape")
    return f"/puppet/v3/{route}/{escaped}?{urlencode([('environment', environment), *options])}"


def _unless(known: Versioned | None) -> dict[str, str]:
    return {"If-None-Match": known.etag} if known and known.etag else {}


def _versioned(reply: Reply, known: Versioned | None, what: str) -> Versioned:
    if reply.status == 304 and known:
        return known
    if reply.status != 200:
        raise reply.refusal(what)
    return Versioned(reply.json(), reply.headers.get("ETag"))
