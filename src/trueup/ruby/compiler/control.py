"""Rules for branches, loops, jumps and the handling of exceptions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from trueup.ruby.compiler.generator import Branch, Generator, Rule
from trueup.ruby.compiler.literals import array_of, is_pair, plain_text, table_of
from trueup.ruby.compiler.operators import condition
from trueup.ruby.compiler.parsing import Node
from trueup.ruby.compiler.variables import place_of

Clause = tuple[Branch, Branch]  # a test, and what runs if it holds

_OWN_JUMPS = ("block", "do_block", "method", "singleton_method", "while", "until", "for")


def choose(g: Generator, clauses: Sequence[Clause], otherwise: Branch) -> str:
    """The value of the first clause whose test holds."""
    if len(clauses) == 1 and not (clauses[0][1].lines or otherwise.lines):
        test, body = clauses[0]
        g.lines += test.lines
        return f"({body.value} if {test.value} else {otherwise.value})"
    result, pending = g.name(), g.name()
    # A test that needs statements cannot stand in an `elif`, so it starts a new `if` under a flag.
    starts = [index for index, (test, _) in enumerate(clauses) if index == 0 or test.lines] or [0]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        last = otherwise if end is None else None
        if start == 0:
            _chain(g, clauses[start:end], last, result, pending)
        else:
            with g.indented(f"if {pending}:"):
                _chain(g, clauses[start:end], last, result, pending)
    return result


def _chain(g: Generator, clauses: Sequence[Clause], last: Branch | None, result: str, pending: str) -> None:
    if last is None:
        g.emit(f"{pending} = False")
    for index, (test, body) in enumerate(clauses):
        g.lines += test.lines
        with g.indented(f"{'elif' if index else 'if'} {test.value}:"):
            g.deliver(body, result)
    with g.indented("else:" if clauses else "if True:"):
        g.deliver(last or Branch([], "True"), result if last else pending)


def _test(g: Generator, node: Node) -> Branch:
    negation = "not " if node.type.startswith(("unless", "until")) else ""
    return g.branch(lambda: negation + condition(g, node["condition"]))


def _if(g: Generator, node: Node) -> str:
    clauses = []
    rest: Node | None = node
    while rest and (rest is node or rest.type == "elsif"):
        clauses.append((_test(g, rest), g.branch_of(rest.get("consequence"))))
        rest = rest.get("alternative")
    return choose(g, clauses, g.branch_of(rest))


def _if_modifier(g: Generator, node: Node) -> str:
    body = g.branch_of(node["body"])  # first, as it may declare what the condition reads
    return choose(g, [(_test(g, node), body)], Branch([], "None"))


def _case(g: Generator, node: Node) -> str:
    given = node.get("value")
    subject = g.keep(g.value(given)) if given else None
    clauses, otherwise = [], None
    for child in node.children:
        if child.type == "when":
            tests = [g.branch(partial(_when, g, each.children[0], subject)) for each in child.all("pattern")]
            clauses.append((g.branch(partial(_any_of, g, tests)), g.branch_of(child.get("body"))))
        elif child.type == "else":
            otherwise = child
    return choose(g, clauses, g.branch_of(otherwise))


def _any_of(g: Generator, tests: Sequence[Branch]) -> str:
    if any(test.lines for test in tests):
        return choose(g, [(test, Branch([], "True")) for test in tests], Branch([], "False"))
    return " or ".join(test.value for test in tests)


def _when(g: Generator, pattern: Node, subject: str | None) -> str:
    if pattern.type == "splat_argument":
        g.use_match()
        patterns = g.value(pattern)
        return f"any_matches(rt, {patterns}, {subject})" if subject else f"any(map(truthy, {patterns}))"
    if subject is None:
        return condition(g, pattern)
    text = plain_text(g, pattern)
    if text is not None:
        return f"(isinstance({subject}, RString) and {subject}.text == {text!r})"
    if pattern.type in ("simple_symbol", "nil", "true", "false"):
        return f"({subject} is {g.value(pattern)})"
    g.use_match()
    return g.placed(f"rt.case_equal({g.value(pattern)}, {subject})", pattern.line)


def repeatable(g: Generator, body: Node | None) -> str:
    """The body of a loop or block, which `redo` starts again."""
    if body is None or b"redo" not in body.source[body.start : body.end]:
        return g.value(body)
    result = g.name()
    with g.loop("redo"):
        g.emit(f"{result} = {g.value(body)}")
        g.emit("break")
    return result


def _while(g: Generator, node: Node) -> str:
    result, untested, is_modifier = g.name(), g.name(), node.type.endswith("modifier")
    runs_once = is_modifier and node["body"].type == "begin"
    g.emit(f"{result}, {untested} = None, True")
    with g.loop("while", result):
        if is_modifier:
            body, test = g.branch(lambda: repeatable(g, node["body"])), _test(g, node)
        else:
            test, body = _test(g, node), g.branch(lambda: repeatable(g, node["body"]))
        if runs_once:
            g.emit(f"if {untested}: {untested} = False")
        with g.indented("else:" if runs_once else "if True:"):
            g.lines += test.lines
            g.emit(f"if not ({test.value}): break")
        g.lines += body.lines
        g.discard(body.value)
    return result


def _carried(g: Generator, node: Node) -> str:
    """The value of `return`, `break` or `next`."""
    nodes = node.children[0].children if node.children else []
    if nodes and all(map(is_pair, nodes)):
        return f"RHash({table_of(g, nodes)})"
    return array_of(g, nodes) if len(nodes) > 1 else g.sequence(nodes)


def _return(g: Generator, node: Node) -> str:
    if g.scope.kind == "class":
        raise g.syntax_error("Invalid return in class/module body")
    if g.scope.parent is None:
        g.emit(f"return {_carried(g, node)}")
        return "None"
    for scope in g.scope.chain():
        scope.has_return_in_block = True
    g.emit(f"raise jump(rt, home, {_carried(g, node)}, 'return')")
    return "None"


def _break(g: Generator, node: Node) -> str:
    if loop := g.enclosing_loop("while"):
        g.emit(f"{loop.result} = {_carried(g, node)}")
        g.jump(loop, "break")
    elif g.scope.parent:
        g.scope.has_break = True
        g.emit(f"raise jump(rt, leave, {_carried(g, node)}, 'break')")
    else:
        raise g.syntax_error("Invalid break")
    return "None"


def _next(g: Generator, node: Node) -> str:
    if loop := g.enclosing_loop("while"):
        g.discard(_carried(g, node))
        g.jump(loop, "continue")
    elif g.scope.parent:
        g.emit(f"return {_carried(g, node)}")
    else:
        raise g.syntax_error("Invalid next")
    return "None"


def _again(g: Generator, node: Node) -> str:
    loop = g.enclosing_loop(node.type)
    if loop is None:
        raise g.syntax_error(f"Invalid {node.type}")
    g.jump(loop, "continue")
    return "None"


def _body(g: Generator, node: Node) -> str:
    """Statements, with any `rescue`, `else` and `ensure` after them."""
    statements = [child for child in node.children if child.type not in ("rescue", "else", "ensure")]
    rescues = [child for child in node.children if child.type == "rescue"]
    parts = {child.type: child for child in node.children}
    run: Callable[[], str] = partial(g.sequence, statements)
    if rescues:
        handlers = [partial(_rescue_clause, g, rescue) for rescue in rescues]
        run = partial(_rescued, g, run, handlers, parts.get("else"))
        if any(each.type == "retry" for rescue in rescues for each in rescue.descendants(_OWN_JUMPS)):
            run = partial(_retried, g, run)
    elif "else" in parts:
        raise g.syntax_error("else without rescue is useless")
    return _ensured(g, run, parts["ensure"]) if "ensure" in parts else run()


def _retried(g: Generator, run: Callable[[], str]) -> str:
    with g.loop("retry"):
        result = run()
        g.emit("break")
    return result


def _rescued(
    g: Generator, run: Callable[[], str], handlers: Sequence[Callable[[str], Clause]], otherwise: Node | None
) -> str:
    result, error, earlier = g.name(), g.name(), g.keep("rt.current_exception")
    with g.indented("try:"):
        g.emit(f"{result} = {run()}")
    with g.indented(f"except RubyError as {error}:"):
        g.emit(f"rt.current_exception = {error}.exception")
        with g.indented("try:"):
            clauses = [handler(f"{error}.exception") for handler in handlers]
            g.emit(f"{result} = {choose(g, clauses, Branch([('raise', g.line)], 'None'))}")
        g.emit(f"finally: rt.current_exception = {earlier}")
    if otherwise:
        with g.indented("else:"):
            g.emit(f"{result} = {g.value(otherwise)}")
    return result


def _rescue_clause(g: Generator, node: Node, exception: str) -> Clause:
    def handle() -> str:
        if variable := node.get("variable"):
            place_of(g, variable.children[0]).write(exception)
        return g.value(node.get("body"))

    listed = node.get("exceptions")
    classes = g.branch(lambda: array_of(g, listed.children) if listed else "None")
    test = g.placed(f"rescues(rt, {exception}, {classes.value})", node.line)
    return Branch(classes.lines, test), g.branch(handle)


def _rescue_modifier(g: Generator, node: Node) -> str:
    body = node["body"]
    if body.type == "assignment" and body["left"].type == "left_assignment_list":
        # In `a, b = 1, 2 rescue c` it guards the values, but tree-sitter puts the whole assignment under it.
        place = place_of(g, body["left"])
        values = _guarded(g, body["right"], node["handler"])
        place.write(values)
        return values
    return _guarded(g, body, node["handler"])


def _guarded(g: Generator, body: Node, fallback: Node) -> str:
    def handler(exception: str) -> Clause:
        return Branch([], f"rescues(rt, {exception}, None)"), g.branch_of(fallback)

    return _rescued(g, lambda: g.value(body), [handler], None)


def _ensured(g: Generator, run: Callable[[], str], ensure: Node) -> str:
    result, failure = g.name(), g.name()
    g.emit(f"{failure} = None")
    with g.indented("try:"):
        g.emit(f"{result} = {run()}")
    with g.indented("except Exception as error:"):
        g.emit(f"{failure} = Unwinding(rt, error)")
        g.emit("raise")
    with g.indented("finally:"):
        with g.indented("try:"):
            g.discard(g.sequence(ensure.children))
        with g.indented("finally:"):
            g.emit(f"if {failure}: {failure}.resume()")
    return result


def _statements(g: Generator, node: Node) -> str:
    return g.sequence(node.children)


RULES: dict[str, Rule] = {
    **dict.fromkeys(("program", "then", "else", "do", "block_body", "parenthesized_statements"), _statements),
    **dict.fromkeys(("if", "unless", "conditional"), _if),
    **dict.fromkeys(("while", "until", "while_modifier", "until_modifier"), _while),
    "if_modifier": _if_modifier,
    "unless_modifier": _if_modifier,
    "case": _case,
    "return": _return,
    "break": _break,
    "next": _next,
    "redo": _again,
    "retry": _again,
    "begin": _body,
    "body_statement": _body,
    "rescue_modifier": _rescue_modifier,
}
