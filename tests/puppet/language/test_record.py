import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.puppet.site_builder import Site
from trueup.model.diagnostics import TrueupError
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.environment import Environment
from trueup.puppet.file_cache import FileCache
from trueup.puppet.node import Node, trusted_facts
from trueup.puppet.record import Record

pytestmark = pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")

FACTS = {"os": {"family": "Debian", "uptime": 1}, "memory": {"free": 1}}


@pytest.mark.parametrize(
    "expression",
    [
        "$facts['os']['family']",
        "$os['family']",
        "$::os['family']",
        "$facts.dig('os', 'family')",
        "dig($facts['os'], 'family')",
        "$facts.get('os.family')",
        "getvar('facts.os.family')",
        "['family'].map |$key| { $facts['os'][$key] }",
        "['family' in $facts['os'], $os['family']]",
        'inline_epp(\'<%= $facts["os"]["family"] %>\')',
    ],
)
def test_only_the_fact_that_was_used_matters(tmp_path, expression):
    site = Site(tmp_path)
    site.evaluate(expression, **FACTS)
    record = site.last.record
    assert record.holds_for_node(
        Node("web1", {"os": {"family": "Debian", "uptime": 2}, "memory": {"free": 2}})
    )
    assert not record.holds_for_node(Node("web1", {**FACTS, "os": {"family": "RedHat", "uptime": 1}}))


READS = [
    *("$a", "$facts", "$facts['a']", "$facts['a']['b']", "$a['b'][0]", "$facts['a', 'b']", "$facts.keys"),
    *("defined('$a')", "'B' in $a", "1 in $facts['a']['b']", "$facts.dig('a', 'b', 'a')", "$a.get('b.0', 5)"),
    *(
        "getvar('b.a')",
        "getvar('a', 2)",
        "($b = 1)",
        "with($a) |$x| { $x['b'] }",
        '"${facts[a]}"',
        "$a =~ Hash",
    ),
]
fact_values = st.recursive(
    st.sampled_from([0, 1, 1.0, True, False, "", "b", None]),
    lambda inner: st.lists(inner, max_size=1) | st.dictionaries(st.sampled_from("abB"), inner, max_size=2),
    max_leaves=3,
)
fact_sets = st.dictionaries(st.sampled_from("ab"), fact_values)
COMPILERS = {read: Compiler(Environment(code=f"notify {{ n: message => [{read}] }}")) for read in READS}


def outcome(compiler, facts):
    try:
        result = compiler.compile(Node("n", facts))
    except TrueupError:
        return None, None
    return json.dumps(result.catalog.to_wire()["resources"]), result.record


@settings(max_examples=100)
@given(fact_sets, fact_sets)
def test_a_record_that_holds_means_the_same_catalog(before, changes):
    for after in (changes, before | changes):
        for compiler in COMPILERS.values():
            catalog, record = outcome(compiler, before)
            if record and record.holds_for_node(Node("n", after)):
                assert outcome(compiler, after)[0] == catalog


def test_trust_and_classification_are_part_of_the_record(tmp_path):
    site = Site(tmp_path, {"manifests/site.pp": "class a($x = 1) { } notice($trusted['extensions'], $tier)"})
    node = Node("n", classes={"a": {"x": 1}}, parameters={"tier": "web", "unused": 1})
    record = site.compiler.compile(node).record
    assert record.holds_for_node(node._replace(parameters={"tier": "web"}))
    for changed in (
        node._replace(name="m"),
        node._replace(classes={"a": {"x": True}}),
        node._replace(parameters={"tier": "db"}),
        node._replace(trusted=trusted_facts("n", extensions={"pp_role": "db"})),
    ):
        assert not record.holds_for_node(changed)


FILES = {
    "manifests/site.pp": "include a notify { n: message => [a::f(), epp('a/t'), 1 =~ A::T, defined(b::c)] }",
    "modules/a/manifests/init.pp": "class a { }",
    "modules/a/manifests/unused.pp": "class a::unused { }",
    "modules/a/functions/f.pp": "function a::f() { 1 }",
    "modules/a/templates/t.epp": "one",
    "modules/a/types/t.pp": "type A::T = Optional[A::Inner]",
    "modules/a/types/inner.pp": "type A::Inner = Integer",
    "modules/b/manifests/init.pp": "class b { }",
}


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("manifests/more/extra.pp", "notify { extra: }"),
        ("modules/a/manifests/init.pp", "class a { notify { a: } }"),
        ("modules/a/functions/f.pp", "function a::f() { 2 }"),
        ("modules/a/templates/t.epp", "two"),
        ("modules/a/types/inner.pp", "type A::Inner = String"),
        ("modules/b/manifests/c.pp", "class b::c { }"),
    ],
)
def test_a_change_to_code_is_noticed_even_if_it_was_already_loaded(tmp_path, path, content):
    site = Site(tmp_path, FILES)
    site.compiler.compile(Node("first"))
    before = site.compiler.compile(Node("n"))
    site.write({"modules/a/manifests/unused.pp": "class a::unused { notify { x: } }"})
    assert before.record.holds_for_files(FileCache())

    site.write({path: content})
    assert not before.record.holds_for_files(FileCache())
    after = site.compiler.compile(Node("n")).catalog.resources
    assert after != before.catalog.resources
    assert after == Site(tmp_path).compiler.compile(Node("n")).catalog.resources


def test_files_in_a_folder_that_cannot_change_need_no_check(tmp_path):
    (tmp_path / "outside").write_text("1")
    site = Site(tmp_path / "code", FILES)
    record = site.compile(f"include a notice(file('{tmp_path}/outside'))").record.without_files_under(
        site.root
    )
    assert list(record.files) == [f"{tmp_path}/outside"]


def test_a_compile_that_read_the_clock_is_never_reused(tmp_path):
    record = Site(tmp_path).compile("notice(Timestamp())").record
    assert not record.cacheable
    assert not record.holds_for_node(Node("web1"))


def with_threshold(statement):
    return f"class a {{ $limit = (Integer(Timestamp().strftime('%s')) - 100) {statement} }} include a"


@pytest.mark.parametrize("test", ["$last < $limit", "$limit >= $last", "$last <= $limit", "$limit < $last"])
def test_a_time_that_is_only_compared_holds_until_the_answer_would_change(tmp_path, monkeypatch, test):
    site, node = Site(tmp_path), Node("web1", {"last": 1000})

    def compile_at(second):
        monkeypatch.setattr("time.time", lambda: second)
        return site.compile(with_threshold(f"notify {{ n: message => {test} }}"), **node.facts)

    moments = [900, 1099.9, 1100, 1100.5, 1101, 5000]
    results = [compile_at(second) for second in moments]
    assert results[0].catalog.resources != results[-1].catalog.resources
    reused = []
    for second, fresh in zip(moments, results, strict=True):
        monkeypatch.setattr("time.time", lambda second=second: second)
        held = [result for result in results if result.record.holds_for_node(node)]
        assert all(result.catalog.resources == fresh.catalog.resources for result in held)
        reused.append(len(held))
    assert reused == [1, 2, 0, 0, 1, 2]


@pytest.mark.parametrize(
    "use",
    [
        "$limit",
        "$a::limit",
        "getvar('limit')",
        "inline_epp('<%= $limit %>')",
        "inline_template('<%= @limit %>')",
    ],
)
def test_any_other_use_of_a_time_counts_as_reading_the_clock(tmp_path, monkeypatch, use):
    monkeypatch.setattr("time.time", lambda: 1000)
    site = Site(tmp_path)
    assert site.compile(with_threshold("notice(1)")).record.cacheable
    result = site.compile(with_threshold(f"notify {{ n: message => String({use}) }}"))
    assert result.catalog.resources[-1].parameters == {"message": "900"}
    assert not result.record.cacheable


def test_a_record_survives_json_and_holds_no_values(tmp_path):
    record = (
        Site(tmp_path, FILES).compile("include a notice($os, 'k' in $facts)", os="a private value").record
    )
    text = json.dumps(record.to_wire())
    assert Record.from_wire(json.loads(text)) == record
    assert "a private value" not in text
