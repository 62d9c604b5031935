"""What of one node the others may find by search. The node picks it out, so the rest never leaves it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from trueup.chef.search.documents import OWN_FIELDS, node_view
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json, walk

# Ohai's attributes that say what a node is and how to reach it, and what it runs.
ALWAYS_SHARED = (
    *("cloud", "domain", "fqdn", "hostname", "ip6address", "ipaddress", "keys", "macaddress", "machinename"),
    *("network", "os", "platform", "platform_family", "platform_version", "recipes", "roles", "tags"),
)


def shared_part(
    node: Json, automatic: Mapping[str, Json], chosen: Sequence[str], is_secret: Callable[[str], bool]
) -> dict[str, Json]:
    """The shared `attributes`, and the names of those that are `withheld`.

    `chosen` are paths with dots. `automatic` has all of Ohai's names, and the shared ones' values.
    """
    view = {name: value for name, value in node_view(node).items() if name not in OWN_FIELDS}
    view |= {**automatic, "recipes": node["recipes"], "roles": node["roles"]}
    paths = [path.split(".") for path in (*ALWAYS_SHARED, *chosen)]
    attributes = _pruned(view, paths, is_secret)
    return {"attributes": attributes, "withheld": sorted(view.keys() - attributes.keys())}


def _pruned(tree: dict[str, Json], paths: list[list[str]], is_secret: Callable[[str], bool]) -> Json:
    """The branches that the paths name, without values that hold a secret. An empty path names them all."""
    kept = {}
    for key, value in tree.items():
        below = [path[1:] for path in paths if not path or path[0] == key]
        if not below or is_secret(str(key)):
            continue
        if isinstance(value, dict):
            kept[key] = _pruned(value, below, is_secret)
        elif [] in below and not any(
            is_secret(str(part)) for part in walk(value) if isinstance(part, str | int)
        ):
            kept[key] = value
    return kept


def is_withheld(node: Json, path: Sequence[str]) -> bool:
    return bool(path) and path[0] in node.get("withheld", ())


def withheld_error(node: str, path: Sequence[str]) -> TrueupError:
    return TrueupError(
        f"the node {node} does not share its attribute '{path[0]}' with searches",
        hint=f"add --share {'.'.join(path)} to one of its groups",
    )
