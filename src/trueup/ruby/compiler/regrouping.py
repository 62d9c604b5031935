"""Keywords that tree-sitter binds more tightly than Ruby does.

It reads `not (a) || b` as `(not a) || b`, and `return(a) + b` as `(return a) + b`.
"""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trueup.ruby.compiler.parsing import Node

LEFT_OPERANDS = {
    "binary": "left",
    "call": "receiver",
    "conditional": "condition",
    "element_reference": "object",
    "range": "begin",
}
_JUMPS = ("return", "next", "break")


def regrouped(outer: Node) -> Node:
    """The node, or if its left operand is such a keyword, the keyword with the node as its operand."""
    left = outer.get(LEFT_OPERANDS[outer.type])
    if left is None or (outer.type == "binary" and outer["operator"].type in ("and", "or")):
        return outer
    if left.type == "unary" and left.source.startswith((b"defined? ", b"not "), left.start):
        return _lifted(left, outer, left, left["operand"])
    if left.type not in _JUMPS:
        return outer
    if not left.children:
        return _with_argument(left, outer)
    arguments = left.children[0]
    return _lifted(left, outer, arguments, arguments.children[0]) if len(arguments.children) == 1 else outer


def _lifted(keyword: Node, outer: Node, holder: Node, operand: Node) -> Node:
    outer.children[outer.children.index(keyword)] = operand
    holder.children[holder.children.index(operand)] = outer
    operand.field, keyword.field, outer.field = keyword.field, outer.field, operand.field
    return keyword


def _with_argument(jump: Node, outer: Node) -> Node:
    """`return[a]` gives an array, and `return-a` a negation."""
    if outer.type == "element_reference":
        outer.type = "array"
    elif outer.type == "binary" and outer["operator"].type in ("+", "-"):
        outer.type, outer["right"].field = "unary", "operand"
    else:
        return outer
    outer.children.remove(jump)
    arguments = copy(outer)
    arguments.type, arguments.children = "argument_list", [outer]
    jump.children, jump.field, outer.field = [arguments], outer.field, None
    return jump
