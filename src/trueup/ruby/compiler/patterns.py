"""Rules for pattern matching: `case/in`, `in` and `=>`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from trueup.ruby.compiler.control import choose
from trueup.ruby.compiler.generator import Branch, Generator, Rule
from trueup.ruby.compiler.literals import plain_text
from trueup.ruby.compiler.operators import condition
from trueup.ruby.compiler.parsing import Node


def _matches(g: Generator, pattern: Node, code: str) -> str:
    """A Python test that also binds the pattern's variables."""
    kind = pattern.type
    if kind == "identifier":
        return _bound(g, pattern.text, code)
    if kind == "parenthesized_pattern":
        return _matches(g, pattern.children[0], code)
    if kind == "as_pattern":
        return _all([_matches(g, pattern["value"], code), _bound(g, pattern["name"].text, code)])
    if kind == "alternative_pattern":
        return f"({' or '.join(_matches(g, each, code) for each in pattern.children)})"
    if kind in _STRUCTURES:
        cls = pattern.get("class")
        tests = [_matches(g, cls, code)] if cls else []
        return _all(tests + _STRUCTURES[kind](g, pattern, pattern.all(None), code))
    g.use_match()
    value = pattern.children[0] if kind.endswith("reference_pattern") else pattern
    return g.placed(f"rt.case_equal({g.value(value)}, {code})", pattern.line)


def _all(tests: Sequence[str]) -> str:
    return f"({' and '.join(tests)})"


def _bound(g: Generator, name: str, code: str) -> str:
    return f"({g.stored(name, code)} is not UNSET)"


def _rest(g: Generator, splat: Node, code: str) -> list[str]:
    name = splat.get("name")
    return [_bound(g, name.text, code)] if name else []


def _array(g: Generator, pattern: Node, parts: list[Node], code: str) -> list[str]:
    items = g.name()
    rest = next((index for index, part in enumerate(parts) if part.type == "splat_parameter"), None)
    is_open = rest is not None or pattern.text.rstrip("]) ").endswith(",")
    tests = [
        f"({items} := deconstruct(rt, {code})) is not None",
        f"len({items}) {'>=' if is_open else '=='} {len(parts) - (rest is not None)}",
    ]
    for index, part in enumerate(parts):
        if index == rest:
            tests += _rest(g, part, f"RArray({items}[{index}:{index + 1 - len(parts) or None}])")
        else:
            tests.append(
                _matches(g, part, f"{items}[{index if rest is None or index < rest else index - len(parts)}]")
            )
    return tests


def _find(g: Generator, pattern: Node, parts: list[Node], code: str) -> list[str]:
    items, start, width = g.name(), g.name(), len(parts) - 2
    wanted = _all(
        [_matches(g, part, f"{items}[{start} + {index}]") for index, part in enumerate(parts[1:-1])]
    )
    offset = g.name()
    # In a generator expression, `:=` binds in the enclosing function, as the pattern's variables need.
    search = f"any(({start} := {offset}) >= 0 and {wanted} for {offset} in range(len({items}) - {width - 1}))"
    return [
        f"({items} := deconstruct(rt, {code})) is not None",
        search,
        *_rest(g, parts[0], f"RArray({items}[:{start}])"),
        *_rest(g, parts[-1], f"RArray({items}[{start} + {width}:])"),
    ]


def _hash(g: Generator, pattern: Node, parts: list[Node], code: str) -> list[str]:
    table = g.name()
    entries = [part for part in parts if part.type == "keyword_pattern"]
    names = [plain_text(g, entry["key"]) or entry["key"].text for entry in entries]
    keys = f"[{', '.join(map(g.symbol, names))}]"
    rest = parts[-1] if len(parts) > len(entries) else None
    asked = "None" if rest and rest.get("name") else f"RArray({keys})"
    tests = [f"({table} := deconstruct_keys(rt, {code}, {asked})) is not None"]
    for entry, name in zip(entries, names, strict=True):
        value, inner = f"{table}[{g.symbol(name)}]", entry.get("value")
        tests += [
            f"{g.symbol(name)} in {table}",
            _matches(g, inner, value) if inner else _bound(g, name, value),
        ]
    if not parts or (rest and rest.type == "hash_splat_nil"):
        tests.append(f"len({table}) == {len(entries)}")
    return tests + (_rest(g, rest, f"hash_without({table}, {keys})") if rest else [])


_STRUCTURES = {"array_pattern": _array, "find_pattern": _find, "hash_pattern": _hash}


def _clause_test(g: Generator, clause: Node, subject: str) -> str:
    test, guard = _matches(g, clause["pattern"], subject), clause.get("guard")
    if guard is None:
        return test
    negation = "not " if guard.type == "unless_guard" else ""
    guarded = g.branch(lambda: negation + condition(g, guard["condition"]))
    return choose(g, [(Branch([], test), guarded)], Branch([], "False"))


def _case_match(g: Generator, node: Node) -> str:
    subject, otherwise = g.keep(g.value(node["value"])), node.get("else")
    clauses = [
        (g.branch(partial(_clause_test, g, clause, subject)), g.branch_of(clause.get("body")))
        for clause in node.all("clauses")
    ]
    return choose(g, clauses, g.branch_of(otherwise) if otherwise else Branch([], f"no_match(rt, {subject})"))


def _one_line(g: Generator, node: Node) -> str:
    subject = g.keep(g.value(node["value"]))
    test = _matches(g, node["pattern"], subject)
    return test if node.type == "test_pattern" else f"(None if {test} else no_match(rt, {subject}))"


RULES: dict[str, Rule] = {"case_match": _case_match, "test_pattern": _one_line, "match_pattern": _one_line}
