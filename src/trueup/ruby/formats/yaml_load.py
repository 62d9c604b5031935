"""Read YAML as Psych's safe_load does, from libyaml's events."""

from __future__ import annotations

import binascii
from collections.abc import Callable, Iterator
from datetime import date
from typing import Any

import yaml
from yaml._yaml import CParser

from trueup.model.diagnostics import LimitError, Location, TrueupError, UnsupportedError
from trueup.ruby.formats import numbers, yaml_scalars
from trueup.ruby.formats.errors import ValueFault
from trueup.ruby.formats.text import from_bytes, to_bytes

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000

_CHARACTERS_PER_VALUE = 100  # so that aliases of one long string count too
_STANDARD = "tag:yaml.org,2002:"
_STRING_TAGS = (_STANDARD + "str", "!str", "!ruby/string")


def load(
    text: str | bytes,
    file: str,
    *,
    symbol: Callable[[str], object] | None = None,
    timestamp: Callable[[date], object] | None = None,
    aliases: bool = True,
) -> object:
    """The first document. Symbols and dates are refused unless a function is given to make them."""
    return next(documents(text, file, symbol=symbol, timestamp=timestamp, aliases=aliases), None)


def documents(
    text: str | bytes,
    file: str,
    *,
    symbol: Callable[[str], object] | None = None,
    timestamp: Callable[[date], object] | None = None,
    aliases: bool = True,
) -> Iterator[object]:
    data = to_bytes(text) if isinstance(text, str) else text
    parser: Any = CParser(data)
    try:
        parser.get_event()
        while isinstance(parser.get_event(), yaml.DocumentStartEvent):
            document = _Builder(parser.get_event, file, symbol, timestamp, aliases).value(
                parser.get_event(), 0
            )
            parser.get_event()
            yield document
    except yaml.MarkedYAMLError as error:
        problem = " ".join(filter(None, [error.problem, error.context]))
        location = _place(file, error.problem_mark)
        cause = _unseen_cause(data.splitlines()[: location.line])
        raise ValueFault(f"invalid YAML: {problem}{cause}", "Psych::SyntaxError", location) from None
    except yaml.reader.ReaderError as error:
        location = Location(file, data.count(b"\n", 0, error.position) + 1)
        raise ValueFault(f"invalid YAML: {error.reason}", "Psych::SyntaxError", location) from None


def _unseen_cause(lines: list[bytes]) -> str:
    """What an editor does not show, in the lines up to a fault."""
    if lines and lines[-1].lstrip(b" ").startswith(b"\t"):
        return " (this line is indented with a tab: use spaces)"
    for number, line in enumerate(lines, 1):
        if ":\xa0".encode() in line:
            return f" (line {number} has a no-break space after a colon: use a plain one)"
    return ""


def _place(file: str, mark: Any) -> Location:
    return Location(file, mark.line + 1, mark.column + 1)


class _Builder:
    """Builds one document, counting what it would come to with every alias written out."""

    def __init__(
        self,
        next_event: Callable[[], Any],
        file: str,
        symbol: Callable[[str], object] | None,
        timestamp: Callable[[date], object] | None,
        aliases: bool,
    ) -> None:
        self._next_event = next_event
        self._file = file
        self._symbol = symbol
        self._timestamp = timestamp
        self._aliases = aliases
        self._anchors: dict[str, tuple[object, int, int]] = {}  # value, size, height
        self._size = self._aliased = self._deepest = 0

    def value(self, event: Any, depth: int) -> Any:
        try:
            if event.anchor is None:
                return self._content(event, depth)
            return (
                self._alias(event, depth) if type(event) is yaml.AliasEvent else self._anchored(event, depth)
            )
        except TrueupError as error:
            error.location = error.location or _place(self._file, event.start_mark)
            raise

    def _anchored(self, event: Any, depth: int) -> object:
        self._anchors.pop(event.anchor, None)
        size, deepest, self._deepest = self._size, self._deepest, depth
        value = self._content(event, depth)
        self._anchors[event.anchor] = (value, self._size - size, self._deepest - depth)
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, event: Any, depth: int) -> object:
        if not self._aliases:
            raise ValueFault("YAML aliases are not enabled here", "Psych::AliasesNotEnabled")
        if event.anchor not in self._anchors:
            raise ValueFault(
                f"the alias *{event.anchor} has no complete anchor before it", "Psych::AnchorNotDefined"
            )
        value, size, height = self._anchors[event.anchor]
        self._size += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            raise LimitError(f"YAML aliases expand past the limit of {MAX_ALIASED_VALUES:,} values")
        self._reach(depth + height)
        return value

    def _reach(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise LimitError(f"YAML nests deeper than the limit of {MAX_DEPTH} levels")
        self._deepest = max(self._deepest, depth)

    def _content(self, event: Any, depth: int) -> object:
        if type(event) is yaml.ScalarEvent:
            self._size += 1 + len(event.value) // _CHARACTERS_PER_VALUE
            return self._scalar(event)
        if event.tag and event.tag.startswith(
            ("!ruby/", "!set", _STANDARD + "set", "!omap", _STANDARD + "omap")
        ):
            raise _disallowed(f"a value tagged {event.tag}")
        self._size += 1
        self._reach(depth + 1)
        if type(event) is yaml.MappingStartEvent:
            return self._mapping(depth + 1)
        items = []
        while type(event := self._next_event()) is not yaml.SequenceEndEvent:
            items.append(self.value(event, depth + 1))
        return items

    def _mapping(self, depth: int) -> dict[object, object]:
        mapping: dict[object, object] = {}
        other_keys: dict[object, type] = {}
        while type(key_event := self._next_event()) is not yaml.MappingEndEvent:
            key = self.value(key_event, depth)
            value = self.value(value_event := self._next_event(), depth)
            if type(key) is not str:
                self._check_key(key, key_event, other_keys)
            # Unlike the YAML standard, Ruby lets merged keys replace those that came before them.
            merged = value if type(value_event) is yaml.SequenceStartEvent and key == "<<" else [value]
            is_merge = key == "<<" and getattr(key_event, "tag", None) != _STANDARD + "str"
            if is_merge and all(isinstance(each, dict) for each in merged):
                for each in reversed(merged):
                    mapping.update(each)
            else:
                mapping[key] = value
        return mapping

    def _check_key(self, key: object, event: Any, earlier: dict[object, type]) -> None:
        if isinstance(key, (list, dict)):
            problem = "a list or a mapping as a YAML key is not supported"
        elif earlier.setdefault(key, type(key)) is not type(key):
            problem = "keys such as 1, 1.0 and true in one YAML mapping are not supported"
        else:
            return
        raise UnsupportedError(problem, _place(self._file, event.start_mark))

    def _scalar(self, event: Any) -> object:
        text, tag = event.value, event.tag
        if event.implicit[1] or tag in _STRING_TAGS:
            return text
        value = yaml_scalars.resolve(text) if tag is None else _tagged(text, tag)
        if isinstance(value, yaml_scalars.Symbol):
            if self._symbol is None:
                raise _disallowed("a Ruby symbol")
            return self._symbol(value.name)
        if isinstance(value, date):
            if self._timestamp is None:
                raise _disallowed("an unquoted date or time")
            return self._timestamp(value)
        return value


def _tagged(text: str, tag: str) -> object:
    if tag in ("!binary", _STANDARD + "binary"):
        try:
            return from_bytes(binascii.a2b_base64(text + "=="))
        except ValueError:
            raise ValueFault("a binary value is not valid Base64") from None
    if tag in ("!float", _STANDARD + "float"):
        value = yaml_scalars.resolve(text)
        return value if isinstance(value, float) else numbers.parse_float(str(value))
    if tag in ("!ruby/sym", "!ruby/symbol"):
        return yaml_scalars.Symbol(text)
    if tag.startswith("!ruby/"):
        raise _disallowed(f"a value tagged {tag}")
    return yaml_scalars.resolve(text)


def _disallowed(what: str) -> ValueFault:
    return ValueFault(
        f"{what} is not allowed in this YAML; quote it to make it a string", "Psych::DisallowedClass"
    )
