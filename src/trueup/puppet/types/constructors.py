"""The arguments that each core type can be made from, and how."""

from __future__ import annotations

import binascii
import re
import time
from collections.abc import Callable
from functools import cache

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Sensitive
from trueup.puppet.types.arithmetic import hash_from_flat, parse_number
from trueup.puppet.types.iteration import iterate
from trueup.puppet.types.keys import Hash, has_key, hash_get, make_hash, store
from trueup.puppet.types.signatures import Signature
from trueup.puppet.types.text import interpolate, quote
from trueup.puppet.types.values import DEFAULT, Regexp, Value, is_integer
from trueup.ruby.formats import numbers, regexps
from trueup.ruby.formats.text import is_valid, to_bytes

Construct = Callable[..., Value]


def _without_gap(text: str) -> str:
    return re.sub(r"^([-+])[ \t]+", r"\1", text)


def _integer(source: Value, radix: Value = DEFAULT, absolute: bool = False) -> int:
    if isinstance(source, str):
        source = numbers.parse_integer(_without_gap(source), 0 if radix is DEFAULT else radix)
    number = numbers.float_to_integer(source) if isinstance(source, float) else int(source)
    return abs(number) if absolute else number


def _float(source: Value, absolute: bool = False) -> float:
    if isinstance(source, str):
        source = int(source, 2) if source[:2] in ("0b", "0B") else numbers.parse_float(_without_gap(source))
    return abs(float(source)) if absolute else float(source)


def _numeric(source: Value, absolute: bool = False) -> float:
    if isinstance(source, str):
        number = int(source, 2) if source[:2] in ("0b", "0B") else parse_number(source)
        if number is None:
            raise TrueupError(f"the string {quote(source)} cannot be converted to Numeric")
    else:
        number = int(source) if isinstance(source, int) else float(source)
    return abs(number) if absolute else number


def _boolean(source: Value) -> bool:
    return source.lower() in ("true", "yes", "y") if isinstance(source, str) else bool(source)


def _string(source: Value, formats: Value = DEFAULT) -> str:
    if formats is DEFAULT and (source is None or isinstance(source, int)):
        return interpolate(source)
    from trueup.puppet.types.formatting import format_value

    return format_value(source, formats)


def _array(source: Value, wrap: bool = False) -> list[Value]:
    if isinstance(source, list):
        return source
    return [source] if wrap else list(source if isinstance(source, bytes) else iterate(source))


def _hash(source: Value) -> Hash:
    items = list(iterate(source))
    is_pairs = isinstance(source, (list, dict)) and all(isinstance(i, list) and len(i) == 2 for i in items)
    return make_hash(items) if is_pairs else hash_from_flat(items)


def _tree(entries: list[Value], style: str) -> Hash:
    """From pairs of a path and a value, as `tree_each` gives them."""
    root: Hash = {}
    for path, value in entries:
        if not path:
            for key, item in enumerate(value) if isinstance(value, list) else value.items():
                store(root, key, _own_copy(item, False))
            continue
        node: Value = root
        for key in path[:-1]:
            if isinstance(node, dict) and not has_key(node, key):
                store(node, key, {})
            node = _child(node, key)
        _put(node, path[-1], _own_copy(value, style == "hash_tree"))
    return root


def _own_copy(value: Value, arrays_as_hashes: bool) -> Value:
    """Later entries of a tree write into earlier ones, which must not be the caller's."""
    if isinstance(value, list):
        items = [_own_copy(item, arrays_as_hashes) for item in value]
        return dict(enumerate(items)) if arrays_as_hashes else items
    return {key: _own_copy(item, False) for key, item in value.items()} if isinstance(value, dict) else value


def _child(node: Value, key: Value) -> Value:
    if isinstance(node, dict):
        return hash_get(node, key)
    return node[key] if isinstance(node, list) and is_integer(key) and -len(node) <= key < len(node) else None


def _put(node: Value, key: Value, value: Value) -> None:
    if isinstance(node, dict):
        store(node, key, value)
    elif isinstance(node, list) and is_integer(key) and 0 <= key <= len(node):
        node[key : key + 1] = [value]
    else:
        raise TrueupError("a path in the tree leads through a value that cannot hold it")


def _binary(text: str, format_: str | None = None) -> bytes:
    if format_ in ("%s", "%r"):
        if format_ == "%s" and not is_valid(text):
            raise TrueupError("the string is not valid UTF-8: convert it to Binary with the format %r")
        return to_bytes(text)
    if format_ == "%b":
        text = re.sub(r"[^A-Za-z0-9+/]", "", text.partition("=")[0])
        text = text[:-1] if len(text) % 4 == 1 else text
    elif format_ == "%u":
        text = text.replace("-", "+").replace("_", "/")
    if format_ in ("%b", "%u") and not text.endswith("="):
        text += "=" * (-len(text) % 4)
    try:
        return binascii.a2b_base64(text, strict_mode=True)
    except ValueError:
        raise TrueupError(
            "the string is not valid Base64", hint="to take it as it is, give the format %s"
        ) from None


def _timespan(first: Value, *rest: Value) -> Value:
    from trueup.puppet.types.timespans import FIELDS, Timespan

    if isinstance(first, str):
        return Timespan.parse(first, *rest)
    if rest:
        return Timespan.from_hash(dict(zip(FIELDS, (first, *rest), strict=False)))
    return Timespan.from_hash(first) if isinstance(first, dict) else Timespan.from_seconds(first)


def _timestamp(first: Value = None, *rest: Value) -> Value:
    from trueup.puppet.types.timestamps import Timestamp

    if first is None:
        return Timestamp(time.time_ns())
    if isinstance(first, str):
        return Timestamp.parse(first, *rest)
    return Timestamp.from_hash(first) if isinstance(first, dict) else Timestamp.from_seconds(first)


def _version(first: Value, *rest: Value) -> Value:
    from trueup.puppet.types.versions import SemVer

    if isinstance(first, dict):
        return SemVer(
            [first["major"], first["minor"], first["patch"]], first.get("prerelease"), first.get("build")
        )
    return SemVer([first, *rest[:2]], *rest[2:]) if rest else SemVer.parse(first)


def _version_range(low: Value, high: Value = DEFAULT, excludes_high: bool = False) -> Value:
    from trueup.puppet.types.versions import HIGHEST, LOWEST, SemVerRange

    if isinstance(low, str):
        return SemVerRange.parse(low)
    return SemVerRange.between(
        LOWEST if low is DEFAULT else low, HIGHEST if high is DEFAULT else high, excludes_high
    )


def _uri(source: Value) -> Value:
    from trueup.puppet.types.uris import URI

    return URI.parse(source) if isinstance(source, str) else URI.from_parts(source)


def _by_name(construct: Construct, *names: tuple[str, Value]) -> Construct:
    """For the form of a conversion that takes one hash: each key with its default."""
    return lambda given: construct(*(given.get(name, default) for name, default in names))


_TIMES = "Timespan, Timestamp"
_WHOLE_TEXT = r"Pattern[/\A[+-]?\s*(?:\d+|0[xX]\h+|0[bB][01]+)\z/]"
_REAL_TEXT = r"Pattern[/\A[+-]?\s*(?:(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE]-?\d+)?|0[xX]\h+|0[0-7]+|0[bB][01]+)\z/]"
_WHOLE = f"Variant[Numeric, Boolean, {_WHOLE_TEXT}, {_TIMES}]"
_REAL = f"Variant[Numeric, Boolean, {_REAL_TEXT}, {_TIMES}]"
_RADIX = "Variant[Default, Integer[2, 2], Integer[8, 8], Integer[10, 10], Integer[16, 16]]"
_NAMED_REAL = f"Struct[from => {_REAL}, Optional[abs] => Boolean]"
_FORMAT_MAP = """Hash[Type, Variant[String, Struct[
    format => String,
    Optional[separator] => String,
    Optional[separator2] => String,
    Optional[string_formats] => Hash[Type, String],
]]]"""
_BASE64 = "Enum['%b', '%u', '%B', '%s', '%r']"
_BYTES = "Array[Integer[0, 255]]"
_TIME_FORMATS = "Variant[String[2], Array[String[2], 1]]"
_TIME_TEXT = f"string => String[1], Optional[format] => {_TIME_FORMATS}"
_SPAN_FIELDS = """Struct[
    Optional[days] => Integer, Optional[hours] => Integer, Optional[minutes] => Integer,
    Optional[seconds] => Integer, Optional[milliseconds] => Integer, Optional[microseconds] => Integer,
    Optional[nanoseconds] => Integer, Optional[negative] => Boolean,
]"""
_QUALIFIER = r"Pattern[/\A[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*\z/]"
_END = "Variant[Default, SemVer]"

_ARRAYS: dict[str, Construct] = {
    "Variant[Iterable, Binary], Boolean[false]?": _array,
    "Any, Boolean[true]": _array,
}
_HASHES: dict[str, Construct] = {
    "Iterable": _hash,
    "Array[Tuple[Array, Any], 1], Enum[tree, hash_tree]": _tree,
}

# By the name of the type's class, so that the rarer of those need not be loaded.
CONSTRUCTORS: dict[str, dict[str, Construct]] = {
    "IntegerType": {
        f"{_WHOLE}, {_RADIX}?, Boolean?": _integer,
        f"Struct[from => {_WHOLE}, Optional[radix] => {_RADIX}, Optional[abs] => Boolean]": _by_name(
            _integer, ("from", None), ("radix", DEFAULT), ("abs", False)
        ),
    },
    "FloatType": {
        f"{_REAL}, Boolean?": _float,
        _NAMED_REAL: _by_name(_float, ("from", None), ("abs", False)),
    },
    "NumericType": {
        f"{_REAL}, Boolean?": _numeric,
        _NAMED_REAL: _by_name(_numeric, ("from", None), ("abs", False)),
    },
    "BooleanType": {"Variant[Numeric, Boolean, Enum['true', 'false', yes, no, y, n, true]]": _boolean},
    "StringType": {f"Any, Variant[Default, String[1], {_FORMAT_MAP}]?": _string},
    "RegexpType": {
        "String, Boolean?": lambda text, escape=False: Regexp.checked(
            regexps.escape(text) if escape else text
        )
    },
    "SensitiveType": {"Any": lambda value: value if isinstance(value, Sensitive) else Sensitive(value)},
    "ArrayType": _ARRAYS,
    "TupleType": _ARRAYS,
    "HashType": _HASHES,
    "StructType": _HASHES,
    "BinaryType": {
        f"String, {_BASE64}?": _binary,
        _BYTES: bytes,
        f"Struct[value => String, format => Optional[{_BASE64}]]": _by_name(
            _binary, ("value", None), ("format", None)
        ),
        f"Struct[value => {_BYTES}]": _by_name(bytes, ("value", None)),
    },
    "TimespanType": dict.fromkeys(
        [
            f"Variant[Numeric, Struct[{_TIME_TEXT}], {_SPAN_FIELDS}]",
            f"String[1], {_TIME_FORMATS}?",
            "Integer, Integer, Integer, Integer, Integer?, Integer?, Integer?",
        ],
        _timespan,
    ),
    "TimestampType": dict.fromkeys(
        [
            f"Variant[Numeric, Struct[{_TIME_TEXT}, Optional[timezone] => String[1]]]?",
            f"String[1], {_TIME_FORMATS}?, String[1]?",
        ],
        _timestamp,
    ),
    "SemVerType": dict.fromkeys(
        [
            "String",
            f"Integer[0], Integer[0], Integer[0], {_QUALIFIER}?, {_QUALIFIER}?",
            "Struct[major => Integer[0], minor => Integer[0], patch => Integer[0], "
            f"Optional[prerelease] => {_QUALIFIER}, Optional[build] => {_QUALIFIER}]",
        ],
        _version,
    ),
    "SemVerRangeType": {
        "String[1]": _version_range,
        f"{_END}, {_END}, Boolean?": _version_range,
        f"Struct[min => {_END}, Optional[max] => {_END}, Optional[exclude_max] => Boolean]": (
            _by_name(_version_range, ("min", None), ("max", DEFAULT), ("exclude_max", False))
        ),
    },
    "URIType": {
        "String[1]": _uri,
        "Struct[Optional[scheme] => String[1], Optional[userinfo] => String[1], Optional[host] => String[1], "
        "Optional[port] => Integer[0], Optional[path] => String[1], Optional[query] => String[1], "
        "Optional[fragment] => String[1], Optional[opaque] => String[1]]": _uri,
    },
}


@cache
def constructors_of(class_name: str) -> list[tuple[Signature, Construct]]:
    return [(Signature(text), construct) for text, construct in CONSTRUCTORS[class_name].items()]
