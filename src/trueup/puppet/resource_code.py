"""Writes a resource as Puppet code."""

from collections.abc import Mapping

from trueup.model.values import Json

_ESCAPES = {
    **{code: f"\\u{{{code:X}}}" for code in (*range(0x20), *range(0x7F, 0xA0))},
    **str.maketrans({"\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "$": "\\$", "\\": "\\\\"}),
}


def resource_code(type_name: str, title: str, values: Mapping[str, Json]) -> str:
    width = max(map(len, values), default=0)
    lines = [f"  {name:<{width}} => {_literal(value)}," for name, value in values.items()]
    return "\n".join([f"{type_name} {{ {_literal(title)}:", *lines, "}"])


def _literal(value: Json) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)} => {_literal(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return "undef" if value is None else str(value).lower()
    if value.isprintable():
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return '"' + value.translate(_ESCAPES) + '"'
