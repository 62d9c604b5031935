"""Rules for operators, and conditions as Python tests."""

from __future__ import annotations

import re

from trueup.ruby.compiler.generator import Generator
from trueup.ruby.compiler.literals import plain_text, regexp_parts
from trueup.ruby.compiler.parsing import Node, SourceProblem

_CONNECTIVES = {"&&": "and", "and": "and", "||": "or", "or": "or"}
_INTEGER_OPERATORS = ("+", "-", "<", "<=", ">", ">=", "==", "!=")  # see definitions.INLINED
_GROUP_NAME = re.compile(r"\(\?<([a-z_]\w*)>")


def condition(g: Generator, node: Node) -> str:
    """A Python test of whether the node's value is neither nil nor false."""
    if node.type == "parenthesized_statements" and len(node.children) == 1:
        return condition(g, node.children[0])
    if node.type == "range":
        raise SourceProblem("unsupported", "a range as a condition (a flip-flop)", node.line)
    if node.type == "regex":
        g.use_match()
        return g.truth(g.send(g.value(node), "=~", "get_global(rt, '$_')"))
    operator = node["operator"].type if node.type in ("binary", "unary") else ""
    if operator in ("!", "not"):
        return f"(not {condition(g, node['operand'])})"
    if operator not in _CONNECTIVES:
        return g.truth(g.value(node))
    left = condition(g, node["left"])
    right = g.branch(lambda: condition(g, node["right"]))
    if not right.lines and len(left) < 2000:
        return f"({left} {_CONNECTIVES[operator]} {right.value})"
    result = g.name()
    g.emit(f"{result} = {left}")
    with g.indented(f"if {'not ' if _CONNECTIVES[operator] == 'or' else ''}{result}:"):
        g.deliver(right, result)
    return result


def binary(g: Generator, node: Node) -> str:
    operator = node["operator"].type
    if operator in _CONNECTIVES:
        return _connective(g, node, _CONNECTIVES[operator])
    if operator in ("=~", "!~", "==="):
        g.use_match()
    text = plain_text(g, node["right"]) if operator in ("==", "!=") else None
    if text is not None:
        first, left = g.reusable(g.value(node["left"]))
        general = g.send(left, operator, f"RString({text!r})")
        return f"(({left}).text {operator} {text!r} if type({first}) is RString else {general})"
    left, right = g.values([node["left"], node["right"]])
    code = binary_operation(g, left, operator, right)
    return _with_named_groups(g, node["left"], code) if operator == "=~" else code


def binary_operation(g: Generator, left: str, operator: str, right: str) -> str:
    if operator not in _INTEGER_OPERATORS:
        return g.send(left, operator, right)
    if not right.isidentifier() and not right.isdigit():
        left = f"({left})"  # so that it is kept: the right side might change the variable
    (first, left), (second, right) = g.reusable(left), g.reusable(right)
    general = g.send(left, operator, right)
    return f"({left} {operator} {right} if type({first}) is type({second}) is int else {general})"


def _connective(g: Generator, node: Node, word: str) -> str:
    left, right, result = g.value(node["left"]), g.branch_of(node["right"]), g.name()
    if right.lines:
        g.emit(f"{result} = {left}")
        with g.indented(f"if {'not ' if word == 'or' else ''}{g.truth(result)}:"):
            g.deliver(right, result)
        return result
    test = f"({result} := {left}) is not None and {result} is not False"
    return (
        f"({result} if {test} else {right.value})"
        if word == "or"
        else f"({right.value} if {test} else {result})"
    )


def _with_named_groups(g: Generator, pattern: Node, code: str) -> str:
    parts = regexp_parts(g, pattern)[0] if pattern.type == "regex" else []
    names = _GROUP_NAME.findall(str(parts[0])) if len(parts) == 1 else []
    if not names:
        return code
    result = g.keep(code)
    for name in names:
        group = g.send("rt.last_match", "[]", f"RString({name!r})")
        g.emit(f"{g.writable(name)} = None if {result} is None else {group}")
    return result


def unary(g: Generator, node: Node) -> str:
    operator, operand = node["operator"].type, node["operand"]
    if operator in ("!", "not"):
        return f"(not {condition(g, operand)})"
    if operator in "+-" and operand.type in ("integer", "float"):
        return g.constant(operator + g.value(operand))
    return g.send(g.value(operand), operator if operator == "~" else operator + "@")
