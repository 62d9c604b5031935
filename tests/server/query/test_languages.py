import math

import pytest

from tests.server.query.sample_rows import select
from trueup.model.diagnostics import LimitError, TrueupError
from trueup.server.query import limits
from trueup.server.query.fields import Entity
from trueup.server.query.selection import Selector, parse


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("inventory {}", "web1 web2 db1 bare"),
        ("inventory { facts.role = 'web' }", "web1 web2"),
        ('inventory{facts.role!="web"}', "db1"),
        ("inventory { facts.role is null }", "bare"),
        ("inventory { facts.cpus = 1 }", ""),
        ("inventory { facts.cpus = 2.0 or facts.cpus > 4 and certname ~ '^w.b\\d' }", "web1 web2"),
        ("inventory { !(facts.cpus > 4 or facts.role = 'db') }", "web1"),
        ('inventory { facts."a.b"[0] = 1 }', "web1"),
        ("inventory { certname in ['db1', 'none'] }", "db1"),
        ("inventory { timestamp >= '2030-01-02T01:00:00+01:00' }", "web2 db1"),
        ("inventory { certname in resources[certname] { tag = 'Nginx' } }", "web2"),
        ("inventory { resources { parameters.port = 80 } }", "web2"),
        ("inventory { order by timestamp desc limit 2 offset 1 }", "db1 web2"),
        ("inventory {\r\n order by facts.role, certname desc }", "db1 web2 web1 bare"),
        ('["from", "resources", ["=", ["parameter", "port"], 80]]', "web2"),
        (
            '["from", "inventory", ["in", "certname", ["extract", "certname", ["select_resources", '
            '["=", "type", "File"]]]]]',
            "db1",
        ),
    ],
)
def test_rows_are_chosen(query, names):
    assert [row["certname"] for row in select(query)] == names.split()


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("inventory[facts.role] { certname = 'db1' }", [{"facts.role": "db"}]),
        ("inventory[count()] { certname = 'none' }", [{"count": 0}]),
        ("inventory[avg(facts.cpus), max(facts.cpus)] {}", [{"avg": 5, "max": 8}]),
        (
            "inventory[facts.role, count()] { facts.role is not null group by facts.role order by count }",
            [{"facts.role": "db", "count": 1}, {"facts.role": "web", "count": 2}],
        ),
    ],
)
def test_columns_and_functions(query, rows):
    assert select(query) == rows


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("inventory { certname = web1 }", "query:1:24: expected a quoted string"),
        ("inventory { name = 'a' }", "no field 'name'"),
        ("packages {}", "no entity 'packages'"),
        ("inventory { certname ~ '(' }", "not a regular expression"),
        ("inventory { timestamp > 'yesterday' }", "not a time"),
        ("inventory[certname, count()] {}", "must be in `group by`"),
        ("inventory[to_string(timestamp, 'YY')] {}", "not supported"),
        ('["from", "inventory", []]', "not a condition"),
        ('["from", "\ud800"]', "no entity"),
        ("inventory[max(facts.cpus), max(timestamp)] {}", "the same name"),
        ("inventory { certname ~ '(a{10000}){10000}' }", "too large"),
    ],
)
def test_a_wrong_query_is_named(query, message):
    with pytest.raises(TrueupError, match=message):
        select(query)


def test_the_time_limit_holds_within_one_row(monkeypatch):
    def rows(_bounds):
        yield {"name": lambda: monkeypatch.setattr(limits.time, "monotonic", lambda: math.inf) or "a"}

    with pytest.raises(LimitError, match="took over"):
        Selector({"slow": Entity("slow", ("name",), rows)}).select(parse("slow { name ~ 'b' }"))


def test_deep_nesting_is_refused():
    with pytest.raises(LimitError):
        select("inventory { " + "(" * 5000)


def test_rows_are_limited_by_size_and_only_those_that_are_held_count(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    rows = [{"name": number, "big": ["x" * 1000]} for number in range(100)]
    entities = {"things": Entity("things", ("name", "big"), lambda _: iter(rows))}
    for query, first in [
        ("things[name] { order by name desc }", {"name": 99}),
        ("things { order by name desc limit 2 offset 1 }", rows[98]),
        ("things[count(), avg(name)] {}", {"count": 100, "avg": 49.5}),
    ]:
        assert Selector(entities).select(parse(query))[0] == first
    for query in ("things {}", "things[name] { order by big }", "things[count()] { group by name, big }"):
        with pytest.raises(LimitError, match="rows take over"):
            Selector(entities).select(parse(query))


def test_patterns_are_limited_together_and_an_everyday_one_is_far_from_that():
    uuid = "^[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}$"
    assert select(["from", "inventory", ["or", *[["~", "certname", uuid]] * 20]]) == []
    for patterns, cause in [(["(a{40}){40}"] * 9, "patterns are too large"), (["(?R)"], "its own groups")]:
        with pytest.raises(TrueupError, match=cause):
            select(["from", "inventory", ["or", *(["~", "certname", each] for each in patterns)]])
