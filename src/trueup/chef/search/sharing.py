"""What of one node the others may find by search. The node picks it out, so the rest never leaves it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.chef.search.documents import OWN_FIELDS, node_view
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json, walk

if TYPE_CHECKING:
    from trueup.chef.ohai.attributes import Ohai
    from trueup.engine.redaction import Redactor

# What says which node this is, how to reach it, and what it runs.
_ALWAYS_SHARED = """
    cloud domain fqdn hostname ip6address ipaddress keys.ssh macaddress machinename network os platform
    platform_family platform_version recipes roles tags
"""


def shared_part(node: Json, ohai: Ohai, chosen: Sequence[str], secrets: Redactor) -> dict[str, Json]:
    """The shared `attributes`, and the names of those that are `withheld`. `chosen` are paths with dots."""
    paths = [path.split(".") for path in (*_ALWAYS_SHARED.split(), *chosen)]
    named = {path[0] for path in paths}
    view = {name: value for name, value in node_view(node).items() if name not in OWN_FIELDS}
    view |= {**ohai.some(named), "recipes": node["recipes"], "roles": node["roles"]}
    attributes = without_secrets(_branches(view, paths), secrets)
    withheld = (view.keys() - attributes.keys()) | (ohai.names - named)
    return {"attributes": attributes, "withheld": sorted(map(str, withheld))}


def without_secrets(tree: dict[str, Json], secrets: Redactor) -> dict[str, Json]:
    """Leaves out each entry in which something that was decrypted can be recognised."""

    def is_clean(value: Json) -> bool:
        texts = (str(part) for part in walk(value) if isinstance(part, str | int))
        return all(secrets.clean(text) == text for text in texts)

    return {
        key: without_secrets(value, secrets) if isinstance(value, dict) else value
        for key, value in tree.items()
        if is_clean(key) and (isinstance(value, dict) or is_clean(value))
    }


def _branches(tree: dict[str, Json], paths: list[list[str]]) -> dict[str, Json]:
    kept = {}
    for key, value in tree.items():
        below = [path[1:] for path in paths if path[0] == key]
        if [] in below:
            kept[key] = value
        elif below and isinstance(value, dict):
            kept[key] = _branches(value, below)
    return kept


def is_withheld(node: Json, path: Sequence[str]) -> bool:
    return bool(path) and path[0] in node.get("withheld", ())


def withheld_error(node: str, path: Sequence[str]) -> TrueupError:
    remedy = f"one of its groups needs --share {'.'.join(path)}"
    return TrueupError(f"the node {node} does not share its attribute '{path[0]}' with searches: {remedy}")
