"""What counts when two compiles are compared: the essence of a catalog, the place of an error."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any

Json = Any
LOCATION = re.compile(r"file: ([^,()\n]+), line: (\d+)")


def digest(value: Json) -> str:
    """Equal for equal JSON, whatever the order of keys. 1, 1.0 and true all differ."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def essence(catalog: Json) -> Json:
    """The part of a catalog that has to be equal."""
    return {
        "resources": [
            {
                "ref": f"{r['type']}[{r['title']}]",
                "parameters": r.get("parameters", {}),
                "sensitive_parameters": sorted(set(r.get("sensitive_parameters", []))),
                "tags": sorted(set(r["tags"])),
                "exported": r["exported"],
            }
            for r in catalog["resources"]
        ],
        "edges": sorted({f"{edge['source']} -> {edge['target']}" for edge in catalog["edges"]}),
        "classes": sorted(set(catalog["classes"])),
    }


def location(message: str) -> tuple[str, str] | None:
    """Where Puppet puts the blame: the first place its message names, other than an earlier declaration."""
    places = LOCATION.findall(re.sub(r"already [^;()]*\(file: [^)]*\)", "", message)) or LOCATION.findall(
        message
    )
    return places[0] if places else None
