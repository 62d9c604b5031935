"""What a search sees of a node, a role, an environment or a data bag's item."""

from __future__ import annotations

import json
import re
from collections import defaultdict

from trueup.chef.search.query import Fields
from trueup.model.values import Json

OWN_FIELDS = ("name", "chef_environment", "run_list", "role", "recipe")
_LEVELS = ("default", "normal", "override", "automatic")


def fields_of(document: Json) -> Fields:
    """A nested value is found by its own key, and by its whole path joined with `_`."""
    fields: dict[str, list[str]] = defaultdict(list)
    pending: list[tuple[tuple[str, ...], Json]] = [((key,), value) for key, value in document.items()]
    while pending:
        path, value = pending.pop()
        if isinstance(value, list):
            pending += [(path, item) for item in value]
        elif isinstance(value, dict):
            pending += [
                each for key, item in value.items() for each in ((path, key), ((*path, str(key)), item))
            ]
        else:
            text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
            for name in {"_".join(path), path[-1]}:
                fields[name].append(text)
    return dict(fields)


def node_view(node: Json) -> Json:
    """Its attributes, merged, beside its name, environment and run list. No attribute can pose as those."""
    merged: Json = {}
    for level in _LEVELS:
        merged = overlaid(merged, node.get(level) or {})
    items = [re.fullmatch(r"(role|recipe)\[(.*)\]", item) for item in node.get("run_list", ())]
    return merged | {
        "name": node["name"],
        "chef_environment": node.get("chef_environment", "_default"),
        "run_list": node.get("run_list", []),
        **{kind: [item[2] for item in items if item and item[1] == kind] for kind in ("role", "recipe")},
    }


def node_fields(node: Json) -> Fields:
    view = node_view(node)
    own = {name: view[name] for name in OWN_FIELDS}
    return {**fields_of(view), **dict.fromkeys(own, ()), **fields_of(own)}


def overlaid(lower: Json, higher: Json) -> Json:
    if not (isinstance(lower, dict) and isinstance(higher, dict)):
        return higher
    return lower | {key: overlaid(lower.get(key), value) for key, value in higher.items()}
