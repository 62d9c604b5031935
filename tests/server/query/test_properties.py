"""Generated queries: a sound one means the same in both languages, and no other crashes."""

import contextlib
import json

from hypothesis import example, given
from hypothesis import strategies as st

from tests.server.query.sample_rows import INVENTORY, select
from trueup.model.diagnostics import TrueupError
from trueup.server.query.patterns import compile_pattern
from trueup.server.query.selection import parse

FIELDS = ["certname", "facts.role", "facts.cpus", 'facts."a.b"[0]', "facts.absent"]
ODD = [
    *("", "\0", "\ud800", "é", "²", "9" * 5000, "facts.", "facts[9]", "timestamp", "0001-01-01T00:00+09:00"),
    *(-1, 1.5, 1e308, 10**400, True, None, [], [[]], {}, ["function"], ["function", "sum", "facts.cpus"]),
    *("from", "extract", "in", "array", "and", "~", "~>", "<", "subquery", "resources", "group_by", "limit"),
]
PQL_PIECES = [*"{}[]()!,.'\"\\=~<\0é²-", " in ", " is ", " or ", " group by ", " limit ", "sum(", "9" * 5000]
PATTERN_PIECES = [
    *"()[]{}|*+?^$.aé\\²#\n",
    *(r"\1", r"\p{", r"\N{", r"\g<", r"\L<", r"\x", r"\U00110000", "[[:", ":]]", "{e<=1}", "{9}", "{1,"),
    *("(?", "(?P<a>", "(?<=", "(?(", "(?|", "(*", "(?V0)", "(?V1)", "(?x)", "(?L)", "(?a)", "(?fi)", "(?r)"),
]

fields = st.sampled_from(FIELDS)
literals = st.sampled_from(["web", "db1", 'a "b" é', "", 2, -1, 2.5, True])
comparisons = st.one_of(
    st.tuples(st.just("="), fields, literals),
    st.tuples(st.sampled_from(["<", "<=", ">", ">="]), fields, st.integers(0, 9)),
    st.tuples(st.just("~"), fields, st.sampled_from(["^w", "b|1"])),
    st.tuples(st.just("null?"), fields, st.booleans()),
    st.tuples(st.just("in"), fields, st.tuples(st.just("array"), st.lists(literals, max_size=3))),
)
conditions = st.recursive(
    comparisons,
    lambda inner: st.one_of(
        st.tuples(st.just("not"), inner),
        st.tuples(st.sampled_from(["and", "or"]), inner, inner),
        st.tuples(st.just("subquery"), st.just("inventory"), inner),
    ),
    max_leaves=4,
).map(lambda condition: json.loads(json.dumps(condition)))


def pql(condition):
    match condition:
        case ["not", inner]:
            return f"!({pql(inner)})"
        case ["and" | "or" as joiner, left, right]:
            return f"({pql(left)}) {joiner} ({pql(right)})"
        case ["subquery", entity, inner]:
            return f"{entity} {{ {pql(inner)} }}"
        case ["null?", field, wanted]:
            return f"{field} is {'' if wanted else 'not '}null"
        case ["in" as verb, field, ["array", value]] | [verb, field, value]:
            return f"{field} {verb} {json.dumps(value, ensure_ascii=False)}"


def names(condition):
    return {row["certname"] for row in select(["from", "inventory", condition])}


def lists_in(tree):
    if isinstance(tree, list):
        yield tree
        for item in tree:
            yield from lists_in(item)


def is_answered_or_refused(query):
    with contextlib.suppress(TrueupError):
        rows = select(query)
        assert len(rows) <= len(INVENTORY)
        json.dumps(rows, allow_nan=False)


@given(conditions, conditions, st.sampled_from([" ", "\r\n\t"]))
def test_pql_means_what_its_ast_means_and_conditions_combine_as_sets_do(one, other, space):
    assert parse(f"{space}inventory{space}{{{space}{pql(one)}{space}}}{space}") == ["from", "inventory", one]
    assert names(["and", one, other]) == names(one) & names(other)
    assert names(["or", one, other]) == names(one) | names(other)
    assert names(["not", ["or", one, other]]) == names(["not", one]) & names(["not", other])


@given(fields, st.sampled_from(["asc", "desc"]), st.integers(0, 4), st.integers(0, 4))
def test_a_page_is_a_slice_of_the_whole(field, direction, offset, limit):
    start = f"inventory {{ order by {field} {direction}"
    assert select(f"{start} limit {limit} offset {offset} }}") == select(f"{start} }}")[offset:][:limit]


@given(conditions, st.data())
def test_an_ast_with_one_odd_part_is_answered_or_refused(condition, data):
    columns, grouping = ["facts.role", ["function", "max", "facts.cpus"]], ["group_by", "facts.role"]
    query = ["from", "inventory", ["extract", columns, condition, grouping], ["order_by", [["max", "desc"]]]]
    holder = data.draw(st.sampled_from(list(lists_in(query))))
    at = data.draw(st.integers(0, len(holder)))
    holder[at : at + 1] = data.draw(st.lists(st.sampled_from(ODD), max_size=2))
    is_answered_or_refused(json.dumps(query))


@given(conditions, st.data())
def test_pql_with_a_slip_in_it_is_answered_or_refused(condition, data):
    text = f"inventory[certname, count()] {{ {pql(condition)} group by certname order by count limit 9 }}"
    at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 3))
    is_answered_or_refused(text[:at] + data.draw(st.sampled_from(PQL_PIECES)) + text[at + cut :])


@given(st.lists(st.sampled_from(PATTERN_PIECES), max_size=7).map("".join))
@example("(?V0)(?V1)")
def test_any_pattern_matches_or_is_refused(pattern):
    with contextlib.suppress(TrueupError):
        compile_pattern(pattern).search("aé 9" * 5)
