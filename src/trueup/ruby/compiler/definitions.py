"""Rules for all that becomes a Python function: methods, blocks, and the bodies of classes and modules."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from trueup.ruby.compiler.control import repeatable
from trueup.ruby.compiler.generator import Branch, Generator, Lines, Rule, Scope, cell_of
from trueup.ruby.compiler.parameters import Parameters
from trueup.ruby.compiler.parsing import Node
from trueup.ruby.compiler.variables import namespace_of, place_of

_BLOCKS = ("block", "do_block", "lambda", "method", "singleton_method", "class", "module")
_NUMBERED = {f"_{number}": number for number in range(1, 10)}
_NUMBERED_NAME = re.compile(rb"_[1-9]")


class Block(NamedTuple):
    proc: str
    break_tag: str | None  # the call that takes the block must catch jumps to it


@contextmanager
def _within(g: Generator, kind: str, label: str) -> Iterator[Scope]:
    outer = g.scope
    g.scope = Scope(kind, label, outer)
    yield g.scope
    g.scope = outer


def emit_function(g: Generator, scope: Scope, parameters: list[str], body: Branch, name: str = "") -> str:
    name = name or g.name("f")
    g.labels[name] = scope.label
    with g.indented(f"def {name}({', '.join(parameters)}):"):
        if scope.nonlocals:
            g.emit(f"nonlocal {', '.join(sorted(scope.nonlocals))}")
        if scope.kind == "main":
            for variable_name, variable in scope.variables.items():
                g.emit(f"{cell_of(variable)} = binding.cell({variable_name!r})")
        elif unset := [variable for variable in scope.variables.values() if variable not in scope.parameters]:
            g.emit(f"{' = '.join(unset)} = None")
        g.spend_fuel()
        lines: Lines = [*body.lines, (f"return {body.value}", g.line)]
        if scope.parent is None and scope.has_return_in_block:
            lines = g.branch(partial(catching, g, "home", lines, "return")).lines
        if scope.uses_match:
            if scope.parent is None:
                g.emit(f"match_slot = {'binding.match_slot' if scope.kind == 'main' else '[None]'}")
            g.emit("outer_slot, rt.match_slot = rt.match_slot, match_slot")
            lines = [("try:", g.line), lines, ("finally: rt.match_slot = outer_slot", g.line)]
        g.lines += lines
    return name


def catching(g: Generator, tag: str, lines: Lines, delivery: str, is_made: bool = False) -> str:
    """Emits lines that a jump to the tag ends. `delivery` begins the statement that takes its value."""
    if not is_made:
        g.emit(f"{tag} = Tag()")
    g.emit("try:")
    g.lines.append(lines)
    with g.indented("except Jump as jumped:"):
        g.emit(f"if jumped.tag is not {tag}: raise")
        g.emit(f"{delivery} jumped.value")
    g.emit(f"finally: {tag}.is_live = False")
    return "None"


def _block_label(g: Generator) -> str:
    depth = sum(1 for _ in g.scope.chain())
    return f"block {f'({depth} levels) ' if depth > 1 else ''}in {g.scope.outermost.label}"


def _numbered_parameters(body: Node | None) -> int:
    if body is None or not _NUMBERED_NAME.search(body.source, body.start, body.end):
        return 0
    names = [node.text for node in body.descendants(_BLOCKS) if node.type == "identifier"]
    return max((_NUMBERED.get(name, 0) for name in names), default=0)


def block_of(g: Generator, declared: Node | None, body: Node | None) -> Block:
    header: list[str] = []
    with _within(g, "block", _block_label(g)) as scope:
        parameters = Parameters(g, declared, 0 if declared else _numbered_parameters(body))

        def compile_body() -> str:
            header.extend(parameters.bind_for_block(parameters.signature(g.line)))
            return repeatable(g, body)

        code = g.branch(compile_body)
    return _finish_block(g, scope, header, code, partial(parameters.signature, g.line))


def _finish_block(
    g: Generator, scope: Scope, header: list[str], body: Branch, sign: Callable[[bool], str]
) -> Block:
    tag = g.keep("Tag()") if scope.has_break else None
    jumps = scope.has_break or scope.has_return_in_block
    # These are parameters so that instance_eval and lambda can give others.
    header = [*header, "self=self", "cx=cx"]
    if jumps:
        header += [f"home={'home' if scope.has_return_in_block else None}", f"leave={tag}"]
    return Block(f"Proc({emit_function(g, scope, header, body)}, {sign(jumps)})", tag)


def with_break(g: Generator, block: Block | None, call: str) -> str:
    if block is None or block.break_tag is None:
        return call
    result = g.name()
    catching(g, block.break_tag, [(f"{result} = {call}", g.line)], f"{result} =", is_made=True)
    return result


def _lambda(g: Generator, node: Node) -> str:
    return f"make_lambda(rt, {block_of(g, node.get('parameters'), node['body'].get('body')).proc})"


def _for(g: Generator, node: Node) -> str:
    collection, target = g.keep(g.value(node["value"].children[0])), node["pattern"]
    with _within(g, "for", _block_label(g)) as scope:

        def compile_body() -> str:
            many = "RArray(args) if len(args) > 1 else " if target.type == "left_assignment_list" else ""
            place_of(g, target).write(f"({many}args[0] if args else None)")
            return repeatable(g, node["body"])

        body = g.branch(compile_body)
    block = _finish_block(g, scope, ["*args"], body, lambda jumps: "None")
    return with_break(g, block, f"rt.find({collection}, 'each 0b')(rt, {collection}, block={block.proc})")


def _method(g: Generator, node: Node) -> str:
    name, header = node["name"].text, ["rt", "self"]
    name = {"!@": "!", "~@": "~"}.get(name, name)
    owner = f"rt.singleton_class({g.value(node['object'])})" if node.type == "singleton_method" else "None"
    context = g.keep(f"cx.for_method({name!r}, {owner})")
    with _within(g, "method", name) as scope:
        parameters = Parameters(g, node.get("parameters"))
        signature, scope.super_arguments = parameters.signature(node.line), parameters.passed_on()

        def compile_body() -> str:
            header.extend(parameters.bind_for_method(signature))
            return g.value(node.get("body"))

        body = g.branch(compile_body)
    function = emit_function(g, scope, [*header, "block=None", f"cx={context}"], body)
    return g.keep(
        f"define_method(rt, {'cx' if owner == 'None' else None}, {context}, {function}, {signature})"
    )


def _module_body(g: Generator, node: Node, module: str, label: str) -> str:
    module = g.keep(module)
    with _within(g, "class", label) as scope:
        body = g.branch_of(node.get("body"))
    function = emit_function(g, scope, ["self", "cx", "block=None"], body)
    return g.keep(f"{function}({module}, cx.inside({module}))")


def _class(g: Generator, node: Node) -> str:
    if g.scope.outermost.kind == "method":
        raise g.syntax_error(f"{node.type} definition in method body")
    path, parent = node["name"], node.get("superclass")
    is_scoped = path.type == "scope_resolution"
    namespace = g.keep(namespace_of(g, path) if is_scoped else "cx.nesting.module")
    name = (path["name"] if is_scoped else path).text
    superclass = f", {g.value(parent.children[0])}" if parent else ""
    return _module_body(
        g, node, f"open_{node.type}(rt, {namespace}, {name!r}{superclass})", f"<{node.type}:{name}>"
    )


def _singleton_class(g: Generator, node: Node) -> str:
    return _module_body(g, node, f"rt.singleton_class({g.value(node['value'])})", "singleton class")


def _method_name(g: Generator, node: Node) -> str:
    return g.value(node) if node.type.endswith("symbol") else g.symbol(node.text)


def _alias(g: Generator, node: Node) -> str:
    new, old = node["name"], node["alias"]
    if new.type == "global_variable":
        g.emit(f"alias_global(rt, {new.text!r}, {old.text!r})")
    else:
        g.emit(
            f"alias_method(rt, cx.definee(), ({_method_name(g, new)}).name, ({_method_name(g, old)}).name)"
        )
    return "None"


def _undef(g: Generator, node: Node) -> str:
    for child in node.children:
        g.emit(f"undefine_method(rt, cx.definee(), ({_method_name(g, child)}).name)")
    return "None"


RULES: dict[str, Rule] = {
    "lambda": _lambda,
    "for": _for,
    "method": _method,
    "singleton_method": _method,
    "class": _class,
    "module": _class,
    "singleton_class": _singleton_class,
    "alias": _alias,
    "undef": _undef,
}
