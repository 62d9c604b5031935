"""The result of a case as text, the same for Puppet and for trueup."""

from __future__ import annotations

import json
from pathlib import Path

from tools.cases.files import RESULT, Case
from tools.catalogs.outcome import Json, essence

NODE = "web1.example.com"
FACTS = {
    "kernel": "Linux",
    "is_virtual": True,
    "role": "web",
    "os": {"family": "Debian", "name": "Debian", "release": {"major": "13", "full": "13.1"}},
    "networking": {"fqdn": "Web1.example.com", "hostname": "web1", "ip": "192.0.2.10"},
    "processors": {"count": 4, "models": ["one", "two"]},
    "groups": ["eu", "edge"],
    "services": ["mail", "dns"],
    "app-tier": "front",
    "dotted.name": {"x": 1},
}
GLOBAL_HIERA = "global/hiera.yaml"  # where a case may put the configuration of Hiera's global layer

# Every catalog starts with these, so they are left out while there is nothing more to say about them.
_USUAL = {
    'Stage[main] tags: stage\n  name => "main"',
    "Class[Settings] in Stage[main] tags: class settings",
    'Class[main] in Stage[main] tags: class\n  name => "main"',
    "classes: settings",
}


def catalog_answer(case: Case, catalog: Json, root: Path) -> str:
    if case.is_expression:
        return _value_and_resources(catalog)
    essential = essence(catalog)
    edges = [edge.split(" -> ") for edge in essential["edges"]]
    lines = [_resource_line(resource, edges) for resource in essential["resources"]]
    lines.append(f"classes: {' '.join(essential['classes'])}")
    text = "\n".join(line for line in lines if line not in _USUAL)
    if case.is_inline:
        text = text.replace("\n  ", " ").replace("\n", "; ")
    return text.replace(str(root), "ENVIRONMENT") or "nothing"


def _value_and_resources(catalog: Json) -> str:
    declared = {
        f"{resource['type']}[{resource['title']}]": resource.get("parameters", {})
        for resource in catalog["resources"]
        if resource["type"] not in ("Class", "Stage", "Node")
    }
    value = declared.pop(f"Notify[{RESULT}]")["message"]["value"]
    text = json.dumps(_in_one_order(value), ensure_ascii=False)
    return f"{text} {json.dumps(declared, sort_keys=True)}" if declared else text


def _resource_line(resource: Json, edges: list[list[str]]) -> str:
    parameters = _in_one_order(dict(sorted(resource["parameters"].items())))
    parts = [
        ("@@" if resource["exported"] else "") + resource["ref"].replace("\n", r"\n"),
        *(f"in {source}" for source, target in edges if target == resource["ref"]),
        f"tags: {' '.join(resource['tags'])}",
        *(f"sensitive: {name}" for name in resource["sensitive_parameters"]),
    ]
    values = [f"\n  {name} => {json.dumps(value, ensure_ascii=False)}" for name, value in parameters.items()]
    return " ".join(parts) + "".join(values)


def _in_one_order(value: Json) -> Json:
    """The order of a hash's keys is part of the answer; that of a rich value's fields is not."""
    if isinstance(value, list):
        return [_in_one_order(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: _in_one_order(value[key]) for key in (sorted(value) if "__ptype" in value else value)}


def refusal_answer(case: Case, place: tuple[str, object] | None, root: Path) -> str:
    if case.is_expression or place is None:
        return "refused"
    return f"refused at {place[0].removeprefix(f'{root}/')}:{place[1]}"


def agrees(expected: str, actual: str) -> bool:
    """Where Puppet names no place, trueup is free to name one."""
    return actual == expected or (expected == "refused" and actual.startswith("refused at "))
