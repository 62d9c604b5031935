import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.facts.collection import Facts
from trueup.facts.legacy import legacy_fact, legacy_facts


@pytest.fixture
def facts(warnings):
    return Facts(warnings.append)


def test_a_fact_is_resolved_once_and_only_when_read(facts):
    calls = []
    facts.add("a", lambda _: calls.append("a") or 1)
    facts.add("b", lambda _: calls.append("b"))
    assert facts
    assert (facts["a"], facts["a"], calls) == (1, 1, ["a"])
    assert dict(facts) == {"a": 1}


def test_the_heaviest_resolution_with_a_value_wins_and_ties_go_to_the_first(facts):
    for value, weight in [("light", -1), ("first", 0), ("second", 0), (None, 5)]:
        facts.add_value("X", value, weight=weight)
    assert facts["x"] == "first"
    facts.add_value("x", False, weight=1)
    assert facts["x"] is False


def test_facts_read_each_other_and_a_cycle_ends(facts):
    facts.add("a", lambda others: [others.value("b")])
    facts.add("b", lambda others: others.get("a", "no a yet"))
    assert facts["a"] == ["no a yet"]


def test_a_source_is_asked_for_each_name_and_then_once_for_all(facts):
    asked = []

    def source(target, name):
        asked.append(name)
        target.add_value(name or "rest", 1)

    facts.add_source(source)
    assert facts["one"] == 1
    assert (list(facts), list(facts), asked) == (["one", "rest"], ["one", "rest"], ["one", None])


@pytest.mark.parametrize(
    ("query", "value"),
    [("A.b.1", 2), ('a."c.d"', 3), ("x.y", 4), ("a.b.2", None), ("a.b.x", None), (".", None), ("", None)],
)
def test_queries(facts, query, value):
    facts.add_value("a", {"b": [1, 2], "c.d": 3})
    facts.add_value("x.y", 4)
    assert facts.value(query) == value


def test_a_failing_fact_is_a_warning(facts, warnings):
    facts.add("bad", lambda _: 1 / 0, weight=1)
    facts.add_value("bad", "fallback")
    assert facts["bad"] == "fallback"
    assert "'bad' failed: ZeroDivisionError" in warnings[0].message


def test_hung_facts_time_out_and_the_process_exits():
    script = """
import os, threading
from trueup.facts.collection import Facts
def spin(_):
    while True: pass
facts = Facts(print, time_limit=0.2)
facts.add("blocked", lambda _: os.read(os.pipe()[0], 1))
facts.add("spinning", spin)
facts.add("well", lambda _: 1, time_limit=30)
print(dict(facts))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60, check=True
    )
    assert done.stdout.splitlines() == [
        "the fact 'blocked' timed out after 0.2 s",
        "the fact 'spinning' timed out after 0.2 s",
        "{'well': 1}",
    ]


@pytest.mark.parametrize("legacy", [False, True])
def test_legacy_facts_are_listed_on_request_and_always_found_by_name(legacy):
    facts = Facts(print, legacy=legacy)
    facts.add_value("os", {"family": "Debian"})
    assert facts.value("osfamily") == "Debian"
    assert ("osfamily" in facts, "osfamily" in list(facts)) == (legacy, legacy)


KEYS = st.sampled_from(
    ["networking", "interfaces", "ip", "disks", "ssh", "rsa", "key", "processors", "models"]
)
LEAVES = st.sampled_from([None, 1, "x", [], [1], {}, {"eth0": {"ip": "a"}}, {"eth0": 1}])
SHAPES = LEAVES | st.dictionaries(KEYS, LEAVES)


@settings(max_examples=60)
@given(st.dictionaries(KEYS, SHAPES))
def test_legacy_facts_take_any_shape_and_agree_one_by_one(structured):
    for name, value in legacy_facts(structured).items():
        assert legacy_fact(name, structured) == value
