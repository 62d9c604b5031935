"""Shorthand for building Python's own syntax tree."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import Any

_LOAD = ast.Load()

# The one parameter of every generated function, and the dictionary of its own variables.
SCOPE = "s"
VARIABLES = "v"


def constant(value: Any) -> ast.expr:
    return ast.Constant(value)


def name(identifier: str) -> ast.expr:
    return ast.Name(identifier, _LOAD)


def scope(*attributes: str) -> ast.expr:
    result = name(SCOPE)
    for attribute in attributes:
        result = ast.Attribute(result, attribute, _LOAD)
    return result


def call(function: str | ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.Call(name(function) if isinstance(function, str) else function, list(arguments), [])


def call_in_scope(function: str, *arguments: ast.expr) -> ast.expr:
    return call(function, scope(), *arguments)


def item(container: ast.expr, key: Any) -> ast.expr:
    return ast.Subscript(container, constant(key), _LOAD)


def list_of(items: Iterable[ast.expr]) -> ast.expr:
    return ast.List(list(items), _LOAD)


def tuple_of(items: Iterable[ast.expr]) -> ast.expr:
    return ast.Tuple(list(items), _LOAD)


def spread(value: ast.expr) -> ast.expr:
    return ast.Starred(value, _LOAD)


def keep(identifier: str, value: ast.expr) -> ast.expr:
    return ast.NamedExpr(ast.Name(identifier, ast.Store()), value)


def compare(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.expr:
    return ast.Compare(left, [operator], [right])


def all_of(tests: list[ast.expr]) -> ast.expr:
    return ast.BoolOp(ast.And(), tests)


def any_of(tests: list[ast.expr]) -> ast.expr:
    return ast.BoolOp(ast.Or(), tests) if len(tests) > 1 else tests[0] if tests else constant(False)


def negation(value: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), value)


def assignment(identifier: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(identifier, ast.Store())], value)


def function(identifier: str, statements: list[ast.expr]) -> ast.stmt:
    """A function of a scope that returns the value of its last statement."""
    *effects, result = statements or [constant(None)]
    body = [assignment(VARIABLES, scope("variables")), *map(ast.Expr, effects), ast.Return(result)]
    parameters = ast.arguments([], [ast.arg(SCOPE)], None, [], [], None, [])
    return ast.FunctionDef(identifier, parameters, body, [], None)
