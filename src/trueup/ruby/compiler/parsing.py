"""Ruby source as a light tree, by way of tree-sitter."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection, Iterator
from functools import cache

import tree_sitter
import tree_sitter_ruby

from trueup.ruby.compiler.regrouping import LEFT_OPERANDS, regrouped
from trueup.ruby.compiler.tight_operators import first_misread, is_operator

_DROPPED = frozenset({"comment", "empty_statement", "uninterpreted"})
_BINDERS = frozenset({"assignment", "operator_assignment", "left_assignment_list", "exception_variable"})

# After a name and a space, these begin an argument of a method, but an operator on a variable.
AMBIGUOUS_FOLLOWER = re.compile(rb"(?:[ \t]|\\\n)+(?:[-+*&/%?:]|<<|\[)")


class SourceProblem(Exception):
    """A fault in the source. `kind` is "syntax", "unsupported" or "limit"."""

    def __init__(self, kind: str, message: str, line: int) -> None:
        super().__init__(message)
        self.kind = kind
        self.line = line


class Node:
    """A tree-sitter node without its comments, and with each heredoc's body where the heredoc begins."""

    __slots__ = ("children", "end", "field", "line", "source", "start", "type")

    def __init__(self, node: tree_sitter.Node, field: str | None, source: bytes) -> None:
        self.type = node.type
        self.field = field
        self.line = node.start_point[0] + 1
        self.start = node.start_byte
        self.end = node.end_byte
        self.source = source
        self.children: list[Node] = []

    @property
    def text(self) -> str:
        return self.slice(self.start, self.end)

    def slice(self, start: int, end: int) -> str:
        return self.source[start:end].decode("utf-8", "surrogateescape")

    def get(self, field: str) -> Node | None:
        for child in self.children:
            if child.field == field:
                return child
        return None

    def __getitem__(self, field: str) -> Node:
        child = self.get(field)
        if child is None:
            raise SourceProblem("syntax", f"syntax error: this {self.type} lacks its {field}", self.line)
        return child

    def all(self, field: str | None) -> list[Node]:
        return [child for child in self.children if child.field == field]

    def descendants(self, stop_at: Collection[str] = ()) -> Iterator[Node]:
        pending = list(self.children)
        while pending:
            node = pending.pop()
            yield node
            if node.type not in stop_at:
                pending += node.children


@cache
def _parser() -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_ruby.language()))


def parse(source: bytes, variables: Collection[str]) -> Node:
    root = first = _parser().parse(source).root_node
    operators: list[int] = []
    while span := first_misread(root, source, operators[-1] if operators else 0):
        start, end = span
        source = b" ".join((source[:start], source[start:end], source[end:]))
        root = _parser().parse(source).root_node
        operators.append(start + 1)
    if root.has_error:
        spans = _likely_variables(root, source, variables)
        source = parenthesize(source, spans)
        operators = [each + 2 * sum(end <= each for _, end in spans) for each in operators]
        retried = _parser().parse(source).root_node
        if retried.has_error:
            raise _syntax_error(root)
        root = retried
    if not all(is_operator(root, each) for each in operators):  # the spaces may have gone into a string
        raise _syntax_error(first)
    return _convert(root, None, source, deque())


def parenthesize(source: bytes, spans: Collection[tuple[int, int]]) -> bytes:
    """Turns `x -1` into `(x) -1`: tree-sitter does not track variables, and would read a call of `x`."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        pieces += [source[position:start], b"(", source[start:end], b")"]
        position = end
    return b"".join([*pieces, source[position:]])


def _likely_variables(root: tree_sitter.Node, source: bytes, known: Collection[str]) -> set[tuple[int, int]]:
    """In a broken tree, scopes cannot be trusted: a name that is bound anywhere counts as a variable."""
    names, uses, pending = {name.encode() for name in known}, [], [root]
    while pending:
        parent = pending.pop()
        for index, node in enumerate(parent.children):
            if node.type != "identifier":
                pending.append(node)
            elif "parameter" in parent.type or (parent.type in _BINDERS and _is_target(parent, index)):
                names.add(source[node.start_byte : node.end_byte])
            elif AMBIGUOUS_FOLLOWER.match(source, node.end_byte) and source[node.start_byte - 1] != ord("."):
                uses.append((node.start_byte, node.end_byte))
    return {(start, end) for start, end in uses if source[start:end] in names}


def _is_target(parent: tree_sitter.Node, index: int) -> bool:
    return parent.field_name_for_child(index) != "right"


def _syntax_error(node: tree_sitter.Node) -> SourceProblem:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    if node.is_missing:
        return SourceProblem("syntax", f"syntax error: expected '{node.type}'", node.start_point[0] + 1)
    return SourceProblem("syntax", "syntax error in Ruby code", node.start_point[0] + 1)


def _convert(node: tree_sitter.Node, field: str | None, source: bytes, heredocs: deque[Node]) -> Node:
    converted = Node(node, field, source)
    if converted.type == "heredoc_beginning":
        heredocs.append(converted)
    for index, child in enumerate(node.children):
        name = node.field_name_for_child(index)
        if not (child.is_named or name == "operator") or child.type in _DROPPED:
            continue
        if child.type == "heredoc_body":
            heredocs.popleft().children.append(_convert(child, None, source, heredocs))
        else:
            converted.children.append(_convert(child, name, source, heredocs))
    return regrouped(converted) if converted.type in LEFT_OPERANDS else converted
