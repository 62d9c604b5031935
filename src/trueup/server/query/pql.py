"""Translate PQL, such as `nodes[certname] { facts_environment = "production" }`, into the AST language."""

import re
from collections.abc import Callable
from typing import NoReturn

from trueup.model.diagnostics import Location
from trueup.model.values import Json
from trueup.server.errors import QueryError
from trueup.server.query.limits import check_depth

_SEGMENT = r"""\.(?:"(?:[^"\\]|\\.)*"|match\("(?:[^"\\]|\\.)*"\)|[^\s.",\[\](){}!<=>~]+)(?:\[\d+\])*"""
_FIELD = rf"[A-Za-z_]\w*\??(?:{_SEGMENT})*"
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_NUMBER = r"-?\d{1,30}(?:\.\d+(?:[eE][-+]?\d+)?)?"


def to_ast(text: str) -> Json:
    parser = _Parser(text)
    query = parser.query(0)
    parser.expect(r"\Z", "the end of the query")
    return query


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def query(self, depth: int) -> Json:
        check_depth(depth)
        entity = self.expect(r"\w+", "an entity such as nodes")
        columns = self._list(self._column) if self._take(r"\[") else []
        self.expect(r"\{", "{")
        bare = self._peek(r"\}|(?:group|order)\s+by\b|(?:limit|offset)\s+\d")
        body = [] if bare else [self._either(depth)]
        if self._take(r"group\s+by\b"):
            body.append(["group_by", *self._separated(self._column)])
            if not columns:
                self._fail("columns in [] before the {, which `group by` needs")
        clauses = [["extract", columns, *body]] if columns else body
        while not self._take(r"\}"):
            if self._take(r"order\s+by\b"):
                clauses.append(["order_by", self._separated(self._ordering)])
            else:
                word = self.expect(r"(?:limit|offset)\b", "and, or, limit, offset, order by or }")
                clauses.append([word, int(self.expect(r"\d{1,18}", "a number"))])
        return ["from", entity, *clauses]

    def expect(self, pattern: str, what: str) -> str:
        found = self._take(pattern)
        return self._fail(what) if found is None else found[0]

    def _either(self, depth: int) -> Json:
        return self._joined("or", lambda: self._joined("and", lambda: self._term(depth + 1)))

    def _joined(self, operator: str, operand: Callable[[], Json]) -> Json:
        operands = self._separated(operand, rf"{operator}\b")
        return operands[0] if len(operands) == 1 else [operator, *operands]

    def _term(self, depth: int) -> Json:
        check_depth(depth)
        if self._take("!"):
            return ["not", self._term(depth + 1)]
        if self._take(r"\("):
            inner = self._either(depth)
            self.expect(r"\)", ")")
            return inner
        if self._peek(r"\w+\s*\{"):
            return ["subquery", *self.query(depth)[1:]]
        if self._take(r"\["):
            fields = self._list(self._field)
            self.expect(r"in\b", "in")
            return ["in", fields, self.query(depth)]
        return self._comparison(self._field(), depth)

    def _comparison(self, field: str, depth: int) -> Json:
        if self._take(r"is\s+null\b"):
            return ["null?", field, True]
        if self._take(r"is\s+not\s+null\b"):
            return ["null?", field, False]
        if self._take(r"in\b"):
            return ["in", field, ["array", self._literal(depth)] if self._peek(r"\[") else self.query(depth)]
        operator = self.expect(r"~>|[<>]=?|!?[=~]", "an operator such as =, ~ or in")
        comparison = [operator.removeprefix("!"), field, self._literal(depth)]
        return ["not", comparison] if operator.startswith("!") else comparison

    def _literal(self, depth: int) -> Json:
        check_depth(depth)
        if self._take(r"\["):
            return self._list(lambda: self._literal(depth + 1))
        if string := self._take(_STRING):
            quote = string[0][0]
            return string[0][1:-1].replace(f"\\{quote}", quote)  # other backslashes belong to regexes
        if number := self._take(_NUMBER):
            return float(number[0]) if "." in number[0] else int(number[0])
        return self.expect(r"(?:true|false)\b", "a quoted string, a number, true or false") == "true"

    def _field(self) -> str:
        return self.expect(_FIELD, "a field")

    def _column(self) -> Json:
        name = self._field()
        if not self._take(r"\("):
            return name
        arguments = self._list(lambda: self._literal(0) if self._peek(_STRING) else self._field(), ")")
        return ["function", name, *arguments]

    def _ordering(self) -> Json:
        field = self._field()
        direction = self._take(r"(?:asc|desc)\b")
        return [field, direction[0] if direction else "asc"]

    def _list(self, item: Callable[[], Json], closer: str = "]") -> list[Json]:
        items = [] if self._peek(re.escape(closer)) else self._separated(item)
        self.expect(re.escape(closer), f"a comma or {closer}")
        return items

    def _separated(self, item: Callable[[], Json], separator: str = ",") -> list[Json]:
        items = [item()]
        while self._take(separator):
            items.append(item())
        return items

    def _peek(self, pattern: str) -> re.Match[str] | None:
        while self._text[self._at : self._at + 1].isspace():
            self._at += 1
        return re.compile(pattern, re.S).match(self._text, self._at)

    def _take(self, pattern: str) -> re.Match[str] | None:
        if found := self._peek(pattern):
            self._at = found.end()
        return found

    def _fail(self, what: str) -> NoReturn:
        start = self._text.rfind("\n", 0, self._at) + 1
        place = Location("query", self._text.count("\n", 0, start) + 1, self._at - start + 1)
        raise QueryError(f"expected {what}", place, source_line=self._text[start:].partition("\n")[0])
