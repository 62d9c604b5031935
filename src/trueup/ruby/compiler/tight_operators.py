"""Operators with no space after them, which tree-sitter takes for the start of an argument.

It reads a heredoc in `list<<item`, a string in `"%s"%[name]` and a character in `@on?1:0`.
It also ends the symbol of `:on==state` after the first `=`.
"""

from __future__ import annotations

import re

import tree_sitter

_CANDIDATE = re.compile(rb"""(?<=[\w"'])[ \t]*(<<|[%/?]|&(?![&.]))(?=[^\s=])""")
_AFTER_SYMBOL = re.compile(rb":\w+(===|[=!]=)(?![=>])")
_NAMES = frozenset({"identifier", "constant"})  # after one of these and a space, an argument may start
_VALUES = frozenset({"instance_variable", "class_variable", "global_variable", "self", "string"})
_OPERATIONS = frozenset({"binary", "conditional", "block_parameter"})


def first_misread(root: tree_sitter.Node, source: bytes, start: int) -> tuple[int, int] | None:
    """The span of the first such operator from `start` on. What follows it in the tree cannot be trusted."""
    tight = (
        match.span(1)
        for match in _CANDIDATE.finditer(source, start)
        if _follows_operand(root, source, match) and not is_operator(root, match.start(1))
    )
    swallowed = (
        match.span(1)
        for match in _AFTER_SYMBOL.finditer(source, start)
        if (token := root.descendant_for_byte_range(match.start(), match.start(1) + 1))
        and token.type == "simple_symbol"
    )
    return min(filter(None, (next(tight, None), next(swallowed, None))), default=None)


def is_operator(root: tree_sitter.Node, position: int) -> bool:
    token = root.descendant_for_byte_range(position, position + 1)
    return bool(token and not token.is_named and token.parent and token.parent.type in _OPERATIONS)


def _follows_operand(root: tree_sitter.Node, source: bytes, match: re.Match[bytes]) -> bool:
    before = root.named_descendant_for_byte_range(match.start() - 1, match.start())
    if before is None or before.end_byte != match.start():
        return False
    if before.type in _NAMES:
        return match.start() == match.start(1)
    return before.type in _VALUES and not source.endswith(b"#", 0, before.start_byte)  # not "#@a/b"
