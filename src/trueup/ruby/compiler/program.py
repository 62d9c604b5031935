"""Compiles a whole source."""

from __future__ import annotations

import re
from collections.abc import Sequence
from types import CodeType

from trueup.ruby.compiler import calls, control, definitions, literals, operators, patterns, variables
from trueup.ruby.compiler.erb import template_to_ruby
from trueup.ruby.compiler.erubis import erubis_to_ruby
from trueup.ruby.compiler.generator import Generator, Rule, render
from trueup.ruby.compiler.parsing import Node, SourceProblem, parenthesize, parse
from trueup.ruby.sources import ERUBIS

_FROZEN_STRINGS = re.compile(
    rb"(?:[ \t]*(?:#.*)?\n)*?[ \t]*#.*frozen[-_]string[-_]literal: *true", re.IGNORECASE
)


def _unary(g: Generator, node: Node) -> str:
    if node["operator"].type == "defined?":
        return variables.defined(g, node["operand"])
    return operators.unary(g, node)


_RULES: dict[str, Rule] = {
    **literals.RULES,
    **variables.RULES,
    **control.RULES,
    **patterns.RULES,
    **definitions.RULES,
    **calls.RULES,
    "binary": operators.binary,
    "unary": _unary,
}


def compile_source(source: str, trim_mode: str | None, known_variables: Sequence[str]) -> CodeType:
    """A module that defines `main(rt, self, cx, block, binding)`, LINES and LABELS.

    The source is a template if there is a trim mode, even an empty one.
    """
    try:
        return compile(translate(source, trim_mode, known_variables), "<ruby>", "exec")
    except (RecursionError, MemoryError):
        raise SourceProblem("limit", "Ruby code is nested past the compiler's limit", 1) from None
    except SyntaxError as error:
        if "too many" not in error.msg:
            raise
        raise SourceProblem(
            "limit", f"Ruby code is nested past the compiler's limit ({error.msg})", 1
        ) from None


def translate(source: str, trim_mode: str | None, known_variables: Sequence[str]) -> str:
    if trim_mode is None:
        ruby = source.removeprefix("\ufeff")
    else:
        ruby = erubis_to_ruby(source) if trim_mode == ERUBIS else template_to_ruby(source, trim_mode)
    data = ruby.replace("\r\n", "\n").encode("utf-8", "surrogateescape") + b"\n"
    while True:
        root = parse(data, known_variables)
        g = Generator(_RULES, freezes_strings=trim_mode is None and bool(_FROZEN_STRINGS.match(data)))
        try:
            _main(g, root, known_variables)
        except SourceProblem:
            if not g.misread_variables:
                raise
        if not g.misread_variables:
            return _module_text(g)
        data = parenthesize(root.source, g.misread_variables)


def _main(g: Generator, root: Node, known_variables: Sequence[str]) -> None:
    for name in known_variables:
        g.declare(name)
    body = g.branch_of(root)
    definitions.emit_function(g, g.scope, ["rt", "self", "cx", "block", "binding"], body, "main")


def _module_text(g: Generator) -> str:
    lines = [*render(g.lines)]
    return "\n".join(
        [
            *(text for text, _ in lines),
            *(f"{name} = {code}" for code, name in g.constants.items()),
            f"LINES = {tuple(line for _, line in lines)!r}",
            f"LABELS = {g.labels!r}",
        ]
    )
