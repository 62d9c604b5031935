"""The text converters of `ansible.module_utils`, for roles' own modules and filters."""

from __future__ import annotations


def to_text(value: object, encoding: str = "utf-8", *_: object, **__: object) -> str:
    return value.decode(encoding, "surrogateescape") if isinstance(value, bytes) else str(value)


def to_bytes(value: object, encoding: str = "utf-8", *_: object, **__: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode(encoding, "surrogateescape")


CONVERTERS: dict[str, object] = {"to_bytes": to_bytes, "to_text": to_text, "to_native": to_text}
_SIX: dict[str, object] = {
    "PY2": False,
    "PY3": True,
    "string_types": (str,),
    "integer_types": (int,),
    "text_type": str,
    "binary_type": bytes,
    "iteritems": lambda mapping: iter(mapping.items()),
}
# By their names in `ansible.module_utils`.
TEXT_MODULES = {"_text": CONVERTERS, "common.text.converters": CONVERTERS, "six": _SIX}
