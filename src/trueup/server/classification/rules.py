"""A group's rules, such as `trusted.extensions.pp_role = web` or `facts.memory.system.total_bytes > 1e9`."""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json
from trueup.server.errors import CodeError
from trueup.server.query.patterns import compile_pattern

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MATCH_SECONDS = 0.1


class Rule(NamedTuple):
    path: tuple[str, ...]
    operator: str
    operand: str

    @classmethod
    def parse(cls, text: str) -> Rule:
        found = re.fullmatch(
            r"\s*((?:trusted|facts)(?:\.[\w:-]+)+)\s*(!=|!~|<=|>=|==?|[~<>])(?![=~<>])\s*(.*?)\s*", text
        )
        if not found:
            raise TrueupError(
                f"{text!r} is not a rule",
                hint="write trusted.PATH or facts.PATH, one of = != ~ !~ < <= > >=, and a value",
            )
        rule = cls(tuple(found[1].split(".")), found[2].replace("==", "="), _unquoted(found[3]))
        if rule.operator in _COMPARISONS and _number(rule.operand) is None:
            raise TrueupError(f"{rule.operand!r} in the rule {text!r} should be a number")
        if rule.operator.endswith("~"):
            try:
                compile_pattern(rule.operand)
            except TrueupError as error:
                raise TrueupError(f"the pattern in the rule {text!r} is wrong: {error}") from error
        return rule

    def holds(self, known: Mapping[str, Json]) -> bool:
        """`known` has `trusted` and `facts`."""
        return self.accepts(look_up(known, self.path))

    def accepts(self, value: Json) -> bool:
        """A value that is absent matches nothing."""
        text = value if isinstance(value, str) else json.dumps(value)
        if self.operator in _COMPARISONS:
            number = _number(text)
            return number is not None and _COMPARISONS[self.operator](number, float(self.operand))
        return (value is not None and self._matches(text)) != self.operator.startswith("!")

    def _matches(self, text: str) -> bool:
        if self.operator.endswith("="):
            return fnmatchcase(text, self.operand)
        try:
            return compile_pattern(self.operand).search(text, timeout=_MATCH_SECONDS) is not None
        except TimeoutError:
            raise CodeError(f"the pattern {self.operand!r} of a rule took too long to match") from None


def look_up(value: Json, path: tuple[str, ...]) -> Json:
    for index, key in enumerate(path):
        if isinstance(value, list) and re.fullmatch(r"\d{1,9}", key) and int(key) < len(value):
            value = value[int(key)]
        elif not isinstance(value, dict):
            return None
        elif key in value:
            value = value[key]
        else:
            return value.get(".".join(path[index:]))  # a key with dots in it, such as an OID
    return value


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
