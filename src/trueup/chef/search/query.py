"""Chef's query language, which is Lucene's: `role:web AND NOT chef_environment:test*`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from trueup.model.diagnostics import FormatError, LimitError

MAX_LENGTH = 16384
MAX_DEPTH = 32

Fields = Mapping[str, Iterable[str]]  # a document: the values of each of its fields
Test = Callable[[Fields], bool]

_TOKEN = r'"(?:\\.|[^"\\])*"|&&|\|\||[-+!():\[\]{}]|(?:\\.|[^\s"\\!():\[\]{}^~])+|\S'
_WORDS = {"&&": "AND", "||": "OR", "!": "NOT", "-": "NOT"}
_NOT_TERMS = frozenset(["AND", "OR", "NOT", "", *'+():[]{}^~"\\'])


class Query(NamedTuple):
    matches: Test
    fields: frozenset[str]  # those that it names, as patterns


class _Clause(NamedTuple):
    test: Test
    sign: str = ""  # "+" if required, "NOT" if forbidden


def parse(text: str) -> Query:
    if len(text) > MAX_LENGTH:
        raise LimitError(f"a search may be {MAX_LENGTH} characters long")
    return _Parser(text.strip() or "*:*").query()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [_WORDS.get(token, token) for token in reversed(re.findall(_TOKEN, text, re.DOTALL))]
        self._fields: set[str] = set()

    def query(self) -> Query:
        test = self._alternatives(None, 0)
        self._expect("")
        return Query(test, frozenset(self._fields))

    def _alternatives(self, field: str | None, depth: int) -> Test:
        """Clauses side by side are alternatives, except that one with a sign binds those before it."""
        if depth > MAX_DEPTH:
            raise LimitError(f"a search may nest {MAX_DEPTH} brackets")
        options: list[Test] = []
        required: list[Test] = []
        while not (options or required) or self._next not in ("", ")"):
            is_stated = bool(options or required) and self._take("OR")
            clause = self._conjunction(field, depth)
            is_first_option = self._next == "OR" and not (options or required)
            (required if clause.sign and not (is_stated or is_first_option) else options).append(clause.test)
        return lambda fields: (
            all(test(fields) for test in required) and (not options or any(test(fields) for test in options))
        )

    def _conjunction(self, field: str | None, depth: int) -> _Clause:
        clauses = [self._signed(field, depth)]
        while self._take("AND"):
            clauses.append(self._signed(field, depth))
        return _Clause(lambda fields: all(clause.test(fields) for clause in clauses), clauses[0].sign)

    def _signed(self, field: str | None, depth: int) -> _Clause:
        if self._take("NOT"):
            test = self._operand(field, depth)
            return _Clause(lambda fields: not test(fields), "NOT")
        sign = "+" if self._take("+") else ""
        return _Clause(self._operand(field, depth), sign)

    def _operand(self, field: str | None, depth: int) -> Test:
        if field is None and self._next != "(":
            field = _pattern(self._term())
            self._fields.add(field)
            self._expect(":")
        if self._take("("):
            test = self._alternatives(field, depth + 1)
            self._expect(")")
            return test
        assert field is not None
        if self._next in ("[", "{"):
            return _having(field, self._range())
        pattern = _pattern(self._term())
        return _having(field, lambda value: fnmatchcase(value, pattern))

    def _range(self) -> Callable[[str], bool]:
        """As in Chef, by the order of text, also for numbers."""
        has_low = self._tokens.pop() == "["
        low = _literal(self._term())
        self._expect("TO")
        high = _literal(self._term())
        has_high = not self._take("}")
        if has_high:
            self._expect("]")
        return lambda value: (
            (low == "*" or low < value or (has_low and low == value))
            and (high == "*" or value < high or (has_high and value == high))
        )

    @property
    def _next(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self, token: str) -> bool:
        if self._next != token:
            return False
        del self._tokens[-1:]
        return True

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._fault(repr(token) if token else "the end")

    def _term(self) -> str:
        if self._next in _NOT_TERMS:
            raise self._fault("a word")
        return self._tokens.pop()

    def _fault(self, wanted: str) -> FormatError:
        found = repr(self._next) if self._next else "its end"
        return FormatError(
            f"the search {self._text[:200]!r} has {found} where {wanted} should be",
            hint=r"write FIELD:VALUE, with a backslash before any of :()[]{}!^~ in either",
        )


def _literal(term: str) -> str:
    return re.sub(r"\\(.)", r"\1", term[1:-1] if term.startswith('"') else term, flags=re.DOTALL)


def _pattern(term: str) -> str:
    """For `fnmatch`. A quoted or escaped wildcard stands for itself."""

    def literally(text: str) -> str:
        return re.sub(r"[*?\[]", r"[\g<0>]", text)

    if term.startswith('"'):
        return literally(_literal(term))
    return re.sub(r"\\(.)", lambda found: literally(found[1]), term, flags=re.DOTALL)


def _having(field: str, accepts: Callable[[str], bool]) -> Test:
    if not re.search(r"[*?\[]", field):
        return lambda fields: any(map(accepts, fields.get(field, ())))
    return lambda fields: any(any(map(accepts, fields[name])) for name in fields if fnmatchcase(name, field))
