"""The state of one compilation: the Python being written, and the Ruby variables and loops in scope.

A rule turns a node into a Python expression, and may first emit statements. Text from the source enters
the output only through `repr`; all Python names are made up here.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from trueup.ruby.compiler.parsing import Node, SourceProblem

Lines = list["tuple[str, int] | Lines"]  # statements with their Ruby lines; a nested list is indented
Rule = Callable[["Generator", Node], str]

_STABLE = re.compile(r"(?:[tk]\d+|-?\d+|None|True|False|self)\Z")
_VARIABLE = re.compile(r"v\d+\Z")
_MARK = "\0"  # surrounds a Ruby line number within an expression; `repr` never gives it
_LONGEST_EXPRESSION = 700  # Python's parser limits nesting, so a longer one goes into a temporary
_CELL = ".cell_contents"


class Branch(NamedTuple):
    lines: Lines
    value: str


class Loop:
    """A Python loop: a Ruby one ("while"), or one made for "retry" or "redo"."""

    def __init__(self, kind: str, result: str = "") -> None:
        self.kind = kind
        self.result = result
        self.exits: list[tuple[str, Loop, str]] = []  # flag, outer loop and the action to take on it


class Scope:
    """One Python function. `kind` is "main", "method", "class", "block" or "for"."""

    def __init__(self, kind: str, label: str, parent: Scope | None) -> None:
        self.kind = kind
        self.label = label
        self.parent = parent if kind in ("block", "for") else None
        self.variables: dict[str, str] = {}
        self.parameters: set[str] = set()
        self.nonlocals: set[str] = set()
        self.loops: list[Loop] = []
        self.super_arguments: str | None = None  # what a bare `super` passes
        self.has_return_in_block = False
        self.has_break = False
        self.uses_match = False  # whether it, or a block in it, may set or read $~

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @property
    def outermost(self) -> Scope:
        return list(self.chain())[-1]


class Generator:
    def __init__(self, rules: Mapping[str, Rule], freezes_strings: bool) -> None:
        self.freezes_strings = freezes_strings
        self.lines: Lines = []
        self.line = 1
        self.scope = Scope("main", "<main>", None)
        self.constants: dict[str, str] = {}  # Python expression -> the global that holds its value
        self.labels: dict[str, str] = {}
        self.misread_variables: set[tuple[int, int]] = set()
        self._rules = rules
        self._count = 0

    # Expressions

    def value(self, node: Node | None) -> str:
        if node is None:
            return "None"
        rule = self._rules.get(node.type)
        if rule is None:
            raise SourceProblem("unsupported", f"the syntax '{node.type.replace('_', ' ')}'", node.line)
        outer, self.line = self.line, node.line
        code = rule(self, node)
        if len(code) > _LONGEST_EXPRESSION:
            code = self.keep(code)
        elif node.line != outer and "(" in code and not code.startswith(f"({_MARK}"):
            code = self.placed(code)
        self.line = outer
        return code

    def values(self, nodes: Iterable[Node | None]) -> list[str]:
        return self.in_order([partial(self.value, node) for node in nodes])

    def in_order(self, makers: Sequence[Callable[[], str]]) -> list[str]:
        """Operands. One that comes before another's statements is evaluated before them."""
        branches = [self.branch(make) for make in makers]
        last = max((index for index, branch in enumerate(branches) if branch.lines), default=0)
        codes = []
        for index, (lines, code) in enumerate(branches):
            self.lines += lines
            codes.append(self.keep(code) if index < last else code)
        return codes

    def sequence(self, nodes: Sequence[Node]) -> str:
        for node in nodes[:-1]:
            self.discard(self.value(node), node.line)
        return self.value(nodes[-1]) if nodes else "None"

    def branch(self, make: Callable[[], str]) -> Branch:
        """Holds back the statements, for the caller to place."""
        outer, self.lines = self.lines, []
        code = make()
        lines, self.lines = self.lines, outer
        return Branch(lines, code)

    def branch_of(self, node: Node | None) -> Branch:
        return self.branch(lambda: self.value(node))

    def placed(self, code: str, line: int = 0) -> str:
        """Marks an expression that can fail with its Ruby line."""
        return f"({_MARK}{line or self.line}{_MARK}{code})"

    def name(self, prefix: str = "t") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def keep(self, code: str) -> str:
        """Evaluates now, and gives something that can be used later and more than once."""
        if _STABLE.match(code) and code.isidentifier():
            return code
        temporary = self.name()
        self.emit(f"{temporary} = {code}")
        return temporary

    def reusable(self, code: str) -> tuple[str, str]:
        """The first and the later uses of a value within one expression."""
        if _STABLE.match(code) or _VARIABLE.match(code):
            return code, code
        temporary = self.name()
        return f"({temporary} := {code})", temporary

    def truth(self, code: str) -> str:
        if code in ("None", "False", "True"):
            return str(code == "True")
        first, again = self.reusable(code)
        return "True" if code.lstrip("-").isdigit() else f"({first} is not None and {again} is not False)"

    def constant(self, code: str) -> str:
        """An immutable value, made once for all interpreters."""
        return self.constants.get(code) or self.constants.setdefault(code, self.name("k"))

    def symbol(self, name: str) -> str:
        return self.constant(f"symbol({name!r})")

    def send(self, receiver: str, name: str, *arguments: str) -> str:
        first, again = self.reusable(receiver)
        site = f"{name} {len(arguments)}{'f' if receiver == 'self' else ''}"
        return self.placed(f"rt.find({first}, {site!r})({', '.join(['rt', again, *arguments])})")

    # Statements

    def emit(self, statement: str, line: int = 0) -> None:
        self.lines.append((statement, line or self.line))

    def discard(self, code: str, line: int = 0) -> None:
        if not (_STABLE.match(code) or _VARIABLE.match(cell_of(code))):
            self.emit(code, line)

    def deliver(self, branch: Branch, target: str) -> None:
        self.lines += branch.lines
        self.emit(f"{target} = {branch.value}")

    @contextmanager
    def indented(self, header: str) -> Iterator[None]:
        self.emit(header)
        outer, self.lines = self.lines, []
        yield
        outer.append(self.lines or [("pass", self.line)])
        self.lines = outer

    def spend_fuel(self) -> None:
        self.emit("rt.fuel -= 1")
        self.emit("if rt.fuel < 0: rt.refuel()")

    @contextmanager
    def loop(self, kind: str, result: str = "") -> Iterator[Loop]:
        loop, lines, start = Loop(kind, result), self.lines, len(self.lines)
        self.scope.loops.append(loop)
        with self.indented("while True:"):
            self.spend_fuel()
            yield loop
        self.scope.loops.pop()
        for flag, target, action in loop.exits:
            lines.insert(start, (f"{flag} = False", self.line))
            with self.indented(f"if {flag}:"):
                self.jump(target, action)

    def enclosing_loop(self, kind: str) -> Loop | None:
        return next((loop for loop in reversed(self.scope.loops) if loop.kind == kind), None)

    def jump(self, target: Loop, action: str) -> None:
        """A `break` or `continue` of a loop that need not be the innermost."""
        innermost = self.scope.loops[-1]
        if innermost is not target:
            flag = self.name()
            innermost.exits.append((flag, target, action))
            self.emit(f"{flag} = True")
        self.emit(action if innermost is target else "break")

    # Variables

    def variable(self, name: str) -> str | None:
        for scope in self.scope.chain():
            if name in scope.variables:
                return scope.variables[name]
        return None

    def declare(self, name: str, scope: Scope | None = None) -> str:
        """A new variable. Those of the top level live in the cells of a Binding."""
        scope = scope or next(each for each in self.scope.chain() if each.kind != "for")
        scope.variables[name] = self.name("v") + (_CELL if scope.kind == "main" else "")
        return scope.variables[name]

    def writable(self, name: str) -> str:
        target = self.variable(name) or self.declare(name)
        if name not in self.scope.variables and not target.endswith(_CELL):
            self.scope.nonlocals.add(target)
        return target

    def stored(self, name: str, code: str) -> str:
        """An assignment as an expression."""
        target = self.writable(name)
        return f"store({cell_of(target)}, {code})" if target.endswith(_CELL) else f"({target} := {code})"

    def capture_binding(self) -> None:
        """Leaves the variables in scope where `binding` and `eval` look for them."""
        visible = {
            name: code for scope in [*self.scope.chain()][::-1] for name, code in scope.variables.items()
        }
        cells = [
            f"{name!r}: " + (cell_of(code) if code.endswith(_CELL) else f"(lambda: {code}).__closure__[0]")
            for name, code in visible.items()
            if name.isidentifier()
        ]
        self.use_match()
        self.emit(f"binding = Binding(self, cx, block, {{{', '.join(cells)}}}, match_slot)")

    def use_match(self) -> None:
        """The code that is being compiled may set or read `$~`."""
        for scope in self.scope.chain():
            scope.uses_match = True

    def syntax_error(self, message: str) -> SourceProblem:
        return SourceProblem("syntax", message, self.line)


def cell_of(variable: str) -> str:
    return variable.removesuffix(_CELL)


def render(lines: Lines, depth: int = 0) -> Iterator[tuple[str, int]]:
    """Physical lines of Python, each with the Ruby line that it stands for."""
    for item in lines:
        if isinstance(item, list):
            yield from render(item, depth + 1)
            continue
        pieces = item[0].split(_MARK)
        text, line = " " * depth + pieces[0], item[1]
        for number, piece in zip(pieces[1::2], pieces[2::2], strict=True):
            if int(number) != line:
                yield text, line
                text, line = "", int(number)
            text += piece
        yield text, line
