"""The grammar of resources, their defaults and overrides, and collectors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.puppet.syntax import tree
from trueup.puppet.syntax.tokens import KEYWORDS, Token

if TYPE_CHECKING:
    from trueup.puppet.syntax.parser import Parser

# The functions that can be called without parentheses.
STATEMENT_FUNCTIONS = frozenset(
    [
        "break",
        "contain",
        "debug",
        "err",
        "fail",
        "import",
        "include",
        "info",
        "next",
        "notice",
        "realize",
        "require",
        "return",
        "tag",
        "warning",
    ]
)


def parse_resource(parser: Parser) -> tree.Node:
    """An expression, with the braces that make it a resource if they follow."""
    form = parser.accept("@", "@@")
    if parser.token.kind == "class" and parser.peek().kind == "{":
        keyword = parser.advance()
        node: tree.Node = tree.Name(keyword.start, keyword.end, "class")
    else:
        node = parser.expression()
    if parser.token.kind == "{":
        node = _with_braces(parser, node)
    if form:
        if not isinstance(node, tree.Resource):
            raise parser.source.error(
                f"{form.kind} can only mark a resource's declaration", form.start, form.end
            )
        node.form, node.start = form.kind, form.start
    return node


def parse_collector(parser: Parser, subject: tree.Node, opening: Token) -> tree.Collector:
    if not isinstance(subject, tree.TypeName):
        raise parser.source.error("a collector starts with a type, such as File", subject.start, subject.end)
    exported = opening.kind == "<<|"
    closer = "|>>" if exported else "|>"
    query = None if parser.token.kind == closer else parser.expression()
    end = parser.expect(closer).end
    attributes = _attributes_and_brace(parser) if parser.accept("{") else []
    return tree.Collector(subject.start, end, subject.value, exported, query, attributes)


def _with_braces(parser: Parser, subject: tree.Node) -> tree.Node:
    parser.advance()
    if not (parser.token.kind == "}" or _at_attribute(parser)):
        return tree.Resource(subject.start, subject.end, subject, _bodies(parser))
    attributes = _attributes_and_brace(parser)
    match subject:
        case tree.TypeName() | tree.Access(target=tree.TypeName(value="Resource"), keys=[_]):
            return tree.ResourceDefaults(subject.start, subject.end, subject, attributes)
        case tree.Access():
            return tree.ResourceOverride(subject.start, subject.end, subject, attributes)
        case tree.Name(value=name) if name in STATEMENT_FUNCTIONS:
            entries = [
                tree.Entry(item.start, item.end, tree.Literal(item.start, item.end, item.name), item.value)
                for item in attributes
            ]
            return tree.Call(
                subject.start, subject.end, name, [tree.Hash(subject.start, subject.end, entries)]
            )
        case tree.Name(value=name):
            hint = f"write {name} {{ 'title': ... }}, or {name.title()} {{ ... }} to set defaults"
            raise parser.source.error(f"this {name} has no title", subject.start, subject.end, hint)
    raise parser.source.error("attributes can only follow a type or a reference", subject.start, subject.end)


def _bodies(parser: Parser) -> list[tree.ResourceBody]:
    bodies = []
    while True:
        title = parser.expression()
        parser.expect(":", "':' after the title")
        bodies.append(tree.ResourceBody(title.start, title.end, title, _attributes(parser)))
        if not parser.accept(";") or parser.token.kind == "}":
            parser.expect("}", "',' or '}'")
            return bodies


def _at_attribute(parser: Parser) -> bool:
    kind = parser.token.kind
    return (kind in ("NAME", "*") or kind in KEYWORDS) and parser.peek().kind in ("=>", "+>")


def _attributes(parser: Parser) -> list[tree.Attribute]:
    attributes = []
    parser.accept(",")
    while parser.token.kind not in ("}", ";"):
        if not _at_attribute(parser):
            if parser.accept("NAME"):
                raise parser.unexpected("'=>'")
            raise parser.unexpected("an attribute's name or '}'")
        name, arrow = parser.advance(), parser.advance()
        attributes.append(
            tree.Attribute(name.start, name.end, name.value, arrow.kind == "+>", parser.expression())
        )
        if not parser.accept(","):
            break
    return attributes


def _attributes_and_brace(parser: Parser) -> list[tree.Attribute]:
    attributes = _attributes(parser)
    parser.expect("}", "',' or '}'")
    return attributes
