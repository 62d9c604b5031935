"""Write YAML byte for byte as Psych's to_yaml does: its choice of styles, on the same libyaml emitter."""

from __future__ import annotations

import base64
import io
import re
from typing import Any

import yaml
from yaml._yaml import CEmitter

from trueup.model.diagnostics import LimitError
from trueup.ruby.formats import numbers, yaml_scalars
from trueup.ruby.formats.errors import ValueFault
from trueup.ruby.formats.text import is_valid, to_bytes
from trueup.ruby.formats.views import Pairs, Verbatim, View, unwritable, viewed
from trueup.ruby.formats.yaml_scalars import Symbol

__all__ = ["Pairs", "Symbol", "Verbatim", "dump"]

MAX_DEPTH = 200

_SPECIAL_FLOATS = {"NaN": ".nan", "Infinity": ".inf", "-Infinity": "-.inf"}


def dump(
    value: object,
    view: View | None = None,
    *,
    indentation: int = 2,
    line_width: int = 0,
    canonical: bool = False,
) -> str:
    """A `line_width` of 0 is the default of 80 columns, and -1 is no limit."""
    writer = _Writer(view, line_width)
    writer.add(value, 0)
    output = io.StringIO()
    emitter: Any = CEmitter(
        output, canonical=canonical, indent=indentation, width=line_width, allow_unicode=True
    )
    opening = [yaml.StreamStartEvent(), yaml.DocumentStartEvent(explicit=True)]
    closing = [yaml.DocumentEndEvent(explicit=False), yaml.StreamEndEvent()]
    for event in (*opening, *writer.events, *closing):
        emitter.emit(event)
    return output.getvalue()


class _Writer:
    def __init__(self, view: View | None, line_width: int) -> None:
        self.events: list[Any] = []
        self._view = view
        self._line_width = line_width
        # By identity. The value is kept so that its id is not given to another.
        self._collections: dict[int, tuple[object, Any]] = {}
        self._anchor_count = 0

    def add(self, original: object, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise LimitError(f"a value nests deeper than the limit of {MAX_DEPTH} levels for YAML")
        if id(original) in self._collections:
            self._add_alias(self._collections[id(original)][1])
            return
        value = viewed(original, self._view)
        if isinstance(value, list):
            opening: Any = yaml.SequenceStartEvent(None, None, True, flow_style=False)
            children = value
        elif isinstance(value, (dict, Pairs)):
            opening = yaml.MappingStartEvent(None, None, True, flow_style=False)
            children = [part for pair in value.items() for part in pair]
        else:
            self.events.append(self._string(value) if isinstance(value, str) else _scalar(value))
            return
        self._collections[id(original)] = (original, opening)
        self.events.append(opening)
        for child in children:
            self.add(child, depth + 1)
        self.events.append(yaml.SequenceEndEvent() if isinstance(value, list) else yaml.MappingEndEvent())

    def _add_alias(self, opening: Any) -> None:
        if opening.anchor is None:
            self._anchor_count += 1
            opening.anchor = str(self._anchor_count)
        self.events.append(yaml.AliasEvent(opening.anchor))

    def _string(self, text: str) -> yaml.ScalarEvent:
        if not is_valid(text):
            return _scalar(to_bytes(text))
        if text == "<<":
            return yaml.ScalarEvent(None, "tag:yaml.org,2002:str", (False, False), text, style="'")
        return yaml.ScalarEvent(None, None, (True, True), text, style=self._style(text))

    def _style(self, text: str) -> str | None:
        if "\n" in text.removesuffix("\n").removesuffix("\n"):
            return "|"
        if text in ("y", "n"):
            return '"'
        if 0 < self._line_width < len(text):
            return ">"
        if re.search(r'(?m)^\W[^"]*$', text):
            return '"'
        return "'" if _reads_as_other_type(text) else None


def _reads_as_other_type(text: str) -> bool:
    try:
        return not isinstance(yaml_scalars.resolve(text), str) or bool(re.match("0[0-7]*[89]", text))
    except (ValueFault, LimitError):
        return True


def _scalar(value: object) -> yaml.ScalarEvent:
    tag, style = None, None
    if value is None:
        return yaml.ScalarEvent(None, "tag:yaml.org,2002:null", (True, False), "")
    if isinstance(value, bool):
        text = str(value).lower()
    elif isinstance(value, int):
        text = numbers.integer_to_s(value)
    elif isinstance(value, float):
        text = numbers.float_to_s(value)
        text = _SPECIAL_FLOATS.get(text, text)
    elif isinstance(value, bytes):
        text, tag, style = base64.b64encode(value).decode(), "!binary", "|"
    elif isinstance(value, Symbol):
        text, tag = (f":{value.name}", None) if value.name else ("", "!ruby/symbol")
    elif isinstance(value, Verbatim):
        text, tag = value
    else:
        raise unwritable(value, "YAML")
    return yaml.ScalarEvent(None, tag, (tag is None, False), text, style=style)
