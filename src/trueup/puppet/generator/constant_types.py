"""Recognises types that are written with nothing but literals, so that each is built only once."""

from __future__ import annotations

from trueup.puppet.evaluator.code import ConstantType, Recipe
from trueup.puppet.syntax import tree


class _NotConstant(Exception):
    pass


def constant_type(node: tree.Node) -> ConstantType | None:
    if not isinstance(node.target if isinstance(node, tree.Access) else node, tree.TypeName):
        return None
    try:
        recipe = _recipe(node)
    except _NotConstant:
        return None
    names = dict.fromkeys(part.value for part in node.walk() if isinstance(part, tree.TypeName))
    return repr(recipe), tuple(names), recipe


def _recipe(node: tree.Node) -> Recipe:
    match node:
        case tree.TypeName():
            return ("name", node.value)
        case tree.Access(target=tree.TypeName()):
            return ("access", _recipe(node.target), tuple(map(_recipe, node.keys)))
        case tree.Literal() | tree.Name():
            return ("value", node.value)
        case tree.Unary(operator="-", operand=tree.Literal(value=int(number) | float(number))):
            return ("value", -number)
        case tree.Heredoc():
            return _recipe(node.text)
        case tree.Parenthesized():
            return _recipe(node.inner)
        case tree.Regex():
            return ("regex", node.source)
        case tree.Default():
            return ("default",)
        case tree.Array():
            return ("array", tuple(map(_recipe, node.items)))
        case tree.Hash():
            return ("hash", tuple((_recipe(entry.key), _recipe(entry.value)) for entry in node.entries))
    raise _NotConstant
