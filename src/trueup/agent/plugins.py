"""Keep a copy of the modules' plugins: their facts, types, providers and deferred functions."""

import hashlib
from contextlib import suppress

from trueup.agent.connection import ServerError
from trueup.agent.mirror import Wanted, mirror
from trueup.agent.routes import Routes, Versioned
from trueup.agent.state import AgentState
from trueup.model.files import PLUGIN_MOUNTS, PLUGIN_QUERY, FileMetadata

# The copy is laid out as one module.
FOLDER = "plugins"


def sync_plugins(state: AgentState, routes: Routes, environment: str) -> bool:
    """False, and nothing is touched, if the server has no such environment."""
    for mount in PLUGIN_MOUNTS:
        record = f"{mount}.json"
        kept = state.read_json(record)
        known = Versioned(kept["listing"], kept.get("etag")) if "listing" in kept else None
        listing = routes.listing(environment, mount, PLUGIN_QUERY, known)
        if listing is None:
            return mount != "plugins"
        _match(state, routes, environment, mount, listing)
        if listing is not known:
            with suppress(OSError):  # it only spares a download, so a full disk must not hold new code back
                state.write_json(record, {"listing": listing.document, "etag": listing.etag})
    return True


def _match(state: AgentState, routes: Routes, environment: str, mount: str, listing: Versioned) -> None:
    entries = {_checked_path(entry): entry for entry in map(FileMetadata.from_wire, listing.document)}
    wanted = {
        name: Wanted(each.checksum, _mode(each)) for name, each in entries.items() if each.type == "file"
    }

    def fetch(name: str) -> bytes:
        content = b"".join(routes.content(environment, f"{mount}/{name}"))
        if hashlib.sha256(content).hexdigest() != wanted[name].checksum:
            raise ServerError(f"the plugin {name} changed on the server while it was fetched")
        return content

    mirror(state, f"{FOLDER}/{PLUGIN_MOUNTS[mount]}", wanted, fetch)


def _mode(entry: FileMetadata) -> int:
    return 0o700 if entry.mode & 0o111 else 0o600


def _checked_path(entry: FileMetadata) -> str:
    name = entry.relative_path or "."
    if name.startswith("/") or ".." in name.split("/") or "\0" in name:
        raise ServerError(f"the server lists a plugin outside the plugins' folder: {name!r}")
    return name
