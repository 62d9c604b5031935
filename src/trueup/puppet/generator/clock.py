"""Recognises the assignments that `evaluator.clock` deals with."""

from __future__ import annotations

from trueup.puppet.syntax import tree

_LARGEST_OFFSET = 2**40


def time_assignments(root: tree.Node) -> dict[int, tuple[str, int]]:
    """The name and the offset in seconds of each `$name = NOW - 60` whose own value is unused, by node id."""
    found = {}
    for block in root.walk():
        for statement in block.statements[:-1] if isinstance(block, tree.Block) else ():
            match statement:
                case tree.Assignment(target=tree.Variable(name=name), value=value):
                    if (offset := _offset_from_now(value)) is not None:
                        found[id(statement)] = name, offset
    return found


def _offset_from_now(node: tree.Node) -> int | None:
    match tree.without_parentheses(node):
        case tree.Binary(operator="+" | "-" as sign, left=left, right=tree.Literal(value=seconds)):
            start = _offset_from_now(left)
            if start is not None and type(seconds) is int and seconds < _LARGEST_OFFSET:
                return start + seconds if sign == "+" else start - seconds
        case tree.Call(name="new", arguments=[tree.TypeName(value="Integer"), moment], block=None):
            return 0 if _is_now(moment) else None
    return None


def _is_now(node: tree.Node) -> bool:
    match node:
        case tree.Call(name="strftime", arguments=[moment, tree.Literal(value="%s")], block=None):
            node = moment
    match node:
        case tree.Call(name="new", arguments=[tree.TypeName(value="Timestamp")], block=None):
            return True
    return False
