"""Rules for method calls, `yield` and `super`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from trueup.ruby.compiler.control import choose
from trueup.ruby.compiler.definitions import Block, block_of, with_break
from trueup.ruby.compiler.erb import BUFFER, EMIT
from trueup.ruby.compiler.generator import Branch, Generator, Rule
from trueup.ruby.compiler.literals import is_pair, item_makers, plain_text, table_of
from trueup.ruby.compiler.parsing import AMBIGUOUS_FOLLOWER, Node

_USES_MATCH = re.compile(
    r"\[\]=?|=~|===|(all|any|none|one|start_with)\?|grep(_v)?|"
    r"g?sub!?|r?index|r?partition|slice!?|match|scan|(public_)?send|__send__|last_match"
)
_KEYS = ("string", "simple_symbol", "integer")
_READS_BINDING = frozenset(
    {"binding", "local_variables", "eval", "instance_eval", "class_eval", "module_eval"}
)


class Arguments(NamedTuple):
    receiver: str
    values: list[str]
    is_fixed: bool  # no splat and no keywords
    has_keywords: bool
    block: Block | None


def _arguments(
    g: Generator, receiver: Callable[[], str], nodes: Sequence[Node], body: Node | None
) -> Arguments:
    forwards = any(node.type == "forward_argument" for node in nodes)
    passed = next((node for node in nodes if node.type == "block_argument"), None)
    pairs = [node for node in nodes if is_pair(node)]
    plain = [
        node for node in nodes if not (node is passed or is_pair(node) or node.type == "forward_argument")
    ]
    makers = item_makers(g, plain)
    if pairs:
        makers.append(("", lambda: f"Keywords({table_of(g, pairs)})"))
    if forwards:
        makers += [
            ("*", lambda: _anonymous(g, "*")),
            ("", lambda: f"Keywords(dict({_anonymous(g, '**')}.table))"),
        ]
    blocks = [lambda: _passed_block(g, passed)] if passed or forwards else []
    first, *codes = g.in_order([receiver, *(make for _, make in makers), *blocks])
    block = Block(codes.pop(), None) if blocks else None
    if body and block:
        raise g.syntax_error("both block arg and actual block given")
    if body:
        outer, g.line = g.line, body.line
        block, g.line = block_of(g, body.get("parameters"), body.get("body")), outer
    values = [prefix + code for (prefix, _), code in zip(makers, codes, strict=True)]
    has_keywords = forwards or bool(pairs)
    return Arguments(
        first, values, not (has_keywords or any(prefix for prefix, _ in makers)), has_keywords, block
    )


def _anonymous(g: Generator, name: str) -> str:
    variable = g.variable(name)
    if variable is None:
        raise g.syntax_error(f"no anonymous {name} parameter to pass on")
    return variable


def _passed_block(g: Generator, node: Node | None) -> str:
    if node is None or not node.children:
        return _anonymous(g, "&")
    return g.placed(f"to_block(rt, {g.value(node.children[0])})")


def _call(g: Generator, node: Node) -> str:
    receiver, method, listed = node.get("receiver"), node.get("method"), node.get("arguments")
    name, nodes = method.text if method else "call", listed.children if listed else []
    if receiver is None and method:
        if method.type == "super":
            return _super(g, node)
        if name == "block_given?" and not nodes:
            return "(block is not None)"
        is_variable = g.variable(name) or method.type.endswith("_variable")
        if is_variable and AMBIGUOUS_FOLLOWER.match(node.source, method.end):
            g.misread_variables.add((method.start, method.end))
    if receiver and name == EMIT and receiver.text == BUFFER and g.variable(BUFFER):
        return _emit(g, nodes[0])
    line = method.line if method else node.line
    if receiver is None or node["operator"].type != "&.":
        return _send(g, node, lambda: g.value(receiver) if receiver else "self", name, nodes, line)
    target = g.keep(g.value(receiver))
    call = g.branch(lambda: _send(g, node, lambda: target, name, nodes, line))
    return choose(g, [(Branch([], f"{target} is not None"), call)], Branch([], "None"))


def _send(
    g: Generator, node: Node, receiver: Callable[[], str], name: str, nodes: list[Node], line: int
) -> str:
    if _USES_MATCH.fullmatch(name) and not (name == "[]" and all(each.type in _KEYS for each in nodes)):
        g.use_match()
    target, values, is_fixed, _, block = _arguments(g, receiver, nodes, node.get("block"))
    if name in _READS_BINDING and not node.get("block"):
        g.capture_binding()
    site = f"{name} {len(values) if is_fixed else '*'}{'f' if target == 'self' else ''}"
    if block:
        # A block given with `&` may be nil, so it takes the path that checks.
        site = f"{site}b" if node.get("block") else f"{name} *{'f' if target == 'self' else ''}"
        values.append(f"block={block.proc}")
    first, again = g.reusable(target)
    return with_break(
        g, block, g.placed(f"rt.find({first}, {site!r})({', '.join(['rt', again, *values])})", line)
    )


def _emit(g: Generator, node: Node) -> str:
    """A template's output goes straight to the list behind its buffer."""
    text = plain_text(g, node)
    code = g.placed(f"rt.to_s({g.value(node)})") if text is None else repr(text)
    buffer = g.writable(BUFFER)
    g.emit(f"{buffer}.write({code})")
    return buffer


def _element(g: Generator, node: Node) -> str:
    return _send(g, node, lambda: g.value(node["object"]), "[]", node.all(None), node.line)


def _yield(g: Generator, node: Node) -> str:
    if g.scope.outermost.kind == "class":
        raise g.syntax_error("Invalid yield")
    arguments = _arguments(g, lambda: "None", node.children[0].children if node.children else [], None)
    values = ", ".join(arguments.values)
    if arguments.has_keywords:
        return g.placed(f"call_proc(block or no_block(rt), [{values}])")
    return g.placed(f"(block or no_block(rt)).call({values})")


def _super(g: Generator, node: Node) -> str:
    listed = node.get("arguments")
    arguments = _arguments(g, lambda: "self", listed.children if listed else [], node.get("block"))
    values = ", ".join(arguments.values) if listed else g.scope.outermost.super_arguments
    if values is None:
        return g.placed("implicit_super_refused(rt, cx)")
    block = arguments.block.proc if arguments.block else "block"
    return with_break(g, arguments.block, g.placed(f"call_super(rt, cx, self, [{values}], {block})"))


RULES: dict[str, Rule] = {"call": _call, "element_reference": _element, "yield": _yield, "super": _super}
