"""The grammar of classes, defined types, nodes, functions and type aliases."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from trueup.model.diagnostics import UnsupportedError
from trueup.puppet.syntax import tree
from trueup.puppet.syntax.tokens import Token

if TYPE_CHECKING:
    from trueup.puppet.syntax.parser import Parser

KEYWORDS = ("class", "define", "node", "function", "type")


def parse_definition(parser: Parser) -> tree.Definition:
    keyword = parser.advance()
    if keyword.kind == "node":
        return _node(parser, keyword)
    if keyword.kind == "type":
        return _type_alias(parser, keyword)
    name = _name(parser)
    start, end = keyword.start, parser.last_end
    parameters = parser.separated(parser.parameter, ")") if parser.accept("(", "GROUP_START") else []
    if keyword.kind == "function":
        return tree.FunctionDefinition(start, end, name, parameters, parser.return_type(), parser.block())
    qualified = "::".join([*parser.enclosing_classes, name])
    if keyword.kind == "define":
        return tree.DefinedType(start, end, qualified, parameters, parser.block())
    parent = _name(parser) if parser.accept("inherits") else None
    parser.enclosing_classes.append(name)
    body = parser.block()
    parser.enclosing_classes.pop()
    return tree.ClassDefinition(start, end, qualified, parameters, parent, body)


def _name(parser: Parser) -> str:
    return str((parser.accept("WORD", "TYPE_NAME") or parser.expect("NAME", "a name without quotes")).value)


def _node(parser: Parser, keyword: Token) -> tree.NodeDefinition:
    matches = [_node_match(parser)]
    while parser.accept(",") and parser.token.kind not in ("{", "inherits"):
        matches.append(_node_match(parser))
    parent = None
    if parser.accept("inherits"):
        match = _node_match(parser)
        if isinstance(match, tree.Regex):
            raise parser.source.error("a node inherits from a name, not a pattern", match.start, match.end)
        parent = str(match.value)
    return tree.NodeDefinition(keyword.start, parser.last_end, "", matches, parent, parser.block())


def _node_match(parser: Parser) -> tree.Literal | tree.Regex:
    if regex := parser.accept("REGEX"):
        return tree.Regex(regex.start, regex.end, regex.value)
    start = parser.token.start
    parts: list[str] = []
    while not parts or parser.accept("."):
        part = parser.accept("NAME", "WORD", "NUMBER", "STRING", "default")
        if part is None:
            raise parser.unexpected("a node's name, a regular expression or default")
        parts.append(part.value)
    name = ".".join(parts)
    if re.search(r"[^-\w.]", name, re.ASCII):
        message = "a node's name has only letters, digits, '_', '-' and '.'"
        raise parser.source.error(message, start, parser.last_end)
    return tree.Literal(start, parser.last_end, name)


def _type_alias(parser: Parser, keyword: Token) -> tree.TypeAlias:
    name = parser.expect("TYPE_NAME", "the name of a type")
    if parser.token.kind == "[":
        place = parser.source.location(keyword.start, name.end)
        raise UnsupportedError("mapping a type to a Runtime type is not supported", place)
    parser.expect("=")
    start = parser.token.start
    object_type = tree.TypeName(start, start + 1, "Object")
    if parser.token.kind == "{":
        return tree.TypeAlias(keyword.start, name.end, name.value, _object(object_type, parser.expression()))
    definition = parser.type_expression()
    if isinstance(definition, tree.TypeName) and parser.token.kind == "{":
        members = parser.expression()
        if definition.value in ("Object", "TypeSet"):
            object_type = definition
        elif isinstance(members, tree.Hash):
            key = tree.Literal(start, definition.end, "parent")
            members.entries.insert(0, tree.Entry(start, definition.end, key, definition))
        definition = _object(object_type, members)
    return tree.TypeAlias(keyword.start, name.end, name.value, definition)


def _object(base: tree.TypeName, members: tree.Node) -> tree.Access:
    return tree.Access(base.start, base.end, base, [members])
