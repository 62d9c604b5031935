"""JSON as Ruby 3.3's json library writes and reads it."""

from __future__ import annotations

import json
import math
import re
from typing import NamedTuple

from trueup.model.diagnostics import FormatError, Location
from trueup.ruby.formats import inspection
from trueup.ruby.formats.errors import ValueFault, check_text_length
from trueup.ruby.formats.text import is_valid
from trueup.ruby.formats.views import Pairs, Verbatim, View, unwritable, viewed

MAX_DEPTH = 100
UNBOUNDED_DEPTH = 200  # what `max_nesting: false` allows
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]|(u[dD][89a-fA-F])|.)")


class Layout(NamedTuple):
    """The options of JSON.generate, by their Ruby names."""

    indent: str = ""
    space: str = ""
    space_before: str = ""
    object_nl: str = ""
    array_nl: str = ""
    allow_nan: bool = False
    max_nesting: int = MAX_DEPTH


COMPACT = Layout()
PRETTY = Layout(indent="  ", space=" ", object_nl="\n", array_nl="\n")


def generate(value: object, view: View | None = None, layout: Layout = COMPACT) -> str:
    return _written(value, view, layout, 0)


def pretty_generate(value: object, view: View | None = None) -> str:
    return generate(value, view, PRETTY)


def _written(original: object, view: View | None, layout: Layout, depth: int) -> str:
    value = viewed(original, view)
    if not isinstance(value, (list, dict, Pairs)):
        return _scalar(value, layout)
    if depth >= (layout.max_nesting or UNBOUNDED_DEPTH):
        raise ValueFault(f"nesting of {depth + 1} is too deep", "JSON::NestingError")
    inner, outer = layout.indent * (depth + 1), layout.indent * depth
    if isinstance(value, list):
        newline = layout.array_nl
        body = f",{newline}".join([inner + _written(item, view, layout, depth + 1) for item in value])
        text = f"[{newline}{body}{newline}{outer if newline else ''}]"
    else:
        newline, colon = layout.object_nl, f"{layout.space_before}:{layout.space}"
        members = [
            f"{newline}{inner}{_key(key, view)}{colon}{_written(item, view, layout, depth + 1)}"
            for key, item in value.items()
        ]
        text = f"{{{','.join(members)}{newline}{outer if newline else ''}}}"
    check_text_length(len(text))
    return text


def _key(key: object, view: View | None) -> str:
    return _scalar(inspection.to_s(viewed(key, view)), COMPACT)


def _scalar(value: object, layout: Layout) -> str:
    if isinstance(value, str):
        if not is_valid(value):
            raise ValueFault("a string is not valid UTF-8", "JSON::GeneratorError")
        return json.encoder.encode_basestring(value)
    if value is None:
        return "null"
    if isinstance(value, float) and not math.isfinite(value) and not layout.allow_nan:
        raise ValueFault(f"{inspection.inspect(value)} not allowed in JSON", "JSON::GeneratorError")
    if isinstance(value, (int, float)):
        return inspection.inspect(value)
    if isinstance(value, Verbatim):
        return value.text
    raise unwritable(value, "JSON")


def parse(text: str, allow_nan: bool = False, max_nesting: int = MAX_DEPTH) -> object:
    """JSON.parse, which also takes comments and needless backslashes."""
    constant = float if allow_nan else _refuse_constant
    try:
        try:
            value = json.loads(text, parse_constant=constant)
        except json.JSONDecodeError:
            strict = re.sub(r'(?s)"(?>(?:[^"\\]|\\.)*)"?|//[^\n]*\n|/\*.*?(?:\*/|\Z)', _standardised, text)
            value = json.loads(strict, parse_constant=constant)
    except RecursionError:
        raise _too_deep(max_nesting) from None
    except ValueError as error:
        raise ValueFault(f"invalid JSON: {error}", "JSON::ParserError") from error
    _check_depth(value, max_nesting)
    if _SURROGATE.search(text) and any(_LONE_SURROGATE.findall(text)):
        raise ValueFault("invalid JSON: a \\u escape is half of a surrogate pair", "JSON::ParserError")
    return value


def load(text: str, file: str) -> object:
    """`parse`, for the text of a file, in which any fault is placed."""
    try:
        return parse(text)
    except ValueFault as fault:
        if isinstance(cause := fault.__cause__, json.JSONDecodeError):
            raise FormatError(
                f"not valid JSON: {cause.msg}", Location(file, cause.lineno, cause.colno)
            ) from None
        raise FormatError(fault.message, Location(file)) from None


def _standardised(found: re.Match[str]) -> str:
    if found[0].startswith('"'):
        return re.sub(r'\\(["\\/bfnrtu])|\\', lambda escape: escape[0] if escape[1] else "", found[0])
    unfinished = found[0].startswith("/*") and not found[0].endswith("*/")
    return found[0] if unfinished else re.sub("[^\n]", " ", found[0])


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


def _check_depth(value: object, limit: int) -> None:
    level = [value]
    for _ in range(limit + 1):
        collections = [item for item in level if isinstance(item, (list, dict))]
        if not collections:
            return
        level = [item for each in collections for item in (each.values() if isinstance(each, dict) else each)]
    raise _too_deep(limit)


def _too_deep(limit: int) -> ValueFault:
    return ValueFault(f"JSON nests deeper than the limit of {limit} levels", "JSON::NestingError")
