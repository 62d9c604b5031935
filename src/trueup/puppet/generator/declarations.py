"""Translates the expressions that build the catalog into calls on `compiler.statements`."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.puppet.generator import python as py
from trueup.puppet.resource_type import RELATIONSHIPS
from trueup.puppet.syntax import tree

if TYPE_CHECKING:
    from trueup.puppet.generator.expressions import Expressions

_QUERY_OPERANDS = (tree.Literal, tree.Name, tree.Variable, tree.Interpolation, tree.Access)


def translate(code: Expressions, node: tree.Node) -> ast.expr:
    match node:
        case tree.Resource():
            return _resource(code, node)
        case tree.Relationship():
            operands = code.value(node.left), code.value(node.right)
            return py.call_in_scope("relate", code.module.site(node), py.constant(node.arrow), *operands)
        case tree.ResourceDefaults():
            return py.call_in_scope("set_defaults", code.value(node.type), _settings(code, node.attributes))
        case tree.ResourceOverride():
            references, settings = code.value(node.references), _settings(code, node.attributes)
            return py.call_in_scope("override", code.module.site(node), references, settings)
    assert isinstance(node, tree.Collector)
    return py.call_in_scope(
        "collect",
        code.module.site(node),
        py.constant(node.type_name),
        py.constant(node.exported),
        _settings(code, node.attributes),
        _query(code, node.query) if node.query else py.constant(None),
    )


def _resource(code: Expressions, node: tree.Resource) -> ast.expr:
    if isinstance(node.type, tree.Name):
        type_name = py.constant(node.type.value)
    elif isinstance(node.type.target if isinstance(node.type, tree.Access) else node.type, tree.TypeName):
        type_name = py.call("declared_type_name", code.value(node.type))
    else:
        type_name = _refusal("a resource's type is a name, or a type such as Resource[$name]")
    bodies = [
        py.tuple_of(
            [
                code.module.site(
                    node, [item for item in body.attributes if item.name in (*RELATIONSHIPS, "*")]
                ),
                _titles(code, body.title),
                _attributes(code, body.attributes),
            ]
        )
        for body in node.bodies
    ]
    return py.call_in_scope("declare", type_name, py.constant(node.form), py.tuple_of(bodies))


def _titles(code: Expressions, title: tree.Node) -> ast.expr:
    if isinstance(title, tree.Literal) and isinstance(title.value, str) and title.value:
        return py.constant((title.value,))
    return code.module.placed(py.call("titles", code.value(title)), title)


def _attributes(code: Expressions, attributes: Sequence[tree.Attribute]) -> ast.expr:
    names = {attribute.name for attribute in attributes}
    if "*" in names or len(names) < len(attributes):
        pairs = (py.tuple_of([py.constant(item.name), _attribute_value(code, item)]) for item in attributes)
        return py.call("merged_attributes", py.tuple_of(pairs))
    keys: list[ast.expr | None] = [py.constant(item.name) for item in attributes]
    return ast.Dict(keys, [code.value(item.value) for item in attributes])


def _attribute_value(code: Expressions, attribute: tree.Attribute) -> ast.expr:
    value = code.value(attribute.value)
    if attribute.name == "*":
        return code.module.placed(py.call("attribute_hash", value), attribute.value)
    return value


def _settings(code: Expressions, attributes: Sequence[tree.Attribute]) -> ast.expr:
    return py.tuple_of(
        py.tuple_of(
            [
                py.constant(item.name),
                _attribute_value(code, item),
                py.constant(item.appends),
                code.module.site(item),
            ]
        )
        for item in attributes
    )


def _query(code: Expressions, node: tree.Node) -> ast.expr:
    node = tree.without_parentheses(node)
    if isinstance(node, tree.Binary) and node.operator in ("and", "or", "==", "!="):
        return py.tuple_of([py.constant(node.operator), _query(code, node.left), _query(code, node.right)])
    if isinstance(node, _QUERY_OPERANDS):
        return code.value(node)
    return _refusal("a query can only compare with a literal, a variable or a reference")


def _refusal(message: str) -> ast.expr:
    """Puppet objects to these only if it comes to evaluate them."""
    return py.call("refuse", py.constant(message))
