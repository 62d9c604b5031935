"""What the cases with Puppet's answers cannot show: recorded reads, limits, messages and the manual."""

from importlib import import_module

import pytest

from tools import function_reference
from trueup.model.diagnostics import LimitError, TrueupError, UnsupportedError
from trueup.puppet.file_cache import FileCache
from trueup.puppet.functions.declaration import Builtin
from trueup.puppet.functions.table import NAMES_BY_MODULE


def test_the_reference_page_is_current():
    assert function_reference.PAGE.read_text() == function_reference.render(), (
        "python -m tools.function_reference"
    )


@pytest.mark.parametrize("module", NAMES_BY_MODULE)
def test_the_table_lists_what_each_module_declares(module):
    members = vars(import_module(f"trueup.puppet.functions.{module}")).values()
    assert (
        sorted(each.name for each in members if isinstance(each, Builtin)) == NAMES_BY_MODULE[module].split()
    )


@pytest.mark.parametrize(
    "expression",
    [
        "Timestamp()",
        "new(Optional[Timestamp])",
        "strftime('%Y')",
        "Timestamp(0).strftime('%H', 'current')",
        "Timestamp('2024-01-01', '%F', 'current')",
        "generate('/bin/echo')",
    ],
)
def test_the_clock_and_programs_keep_a_catalog_from_being_cached(site, expression):
    assert not site.compile(expression).record.cacheable


def test_a_fixed_time_does_not(site):
    assert site.compile("Timestamp('2024-01-01').strftime('%F', 'CET')").record.cacheable


@pytest.mark.parametrize("expression", ["file('m/first', 'm/second')", "find_file('m/first')"])
def test_a_file_that_was_absent_is_recorded(site, expression):
    site.write("m/files/second", "2")
    record = site.compile(expression).record
    assert record.holds_for_files(FileCache())
    site.write("m/files/first", "1")
    assert not record.holds_for_files(FileCache())


def test_fqdn_rand_depends_on_the_name_alone(site):
    record = site.compile("fqdn_rand(60)").record
    assert record.holds_for_node(site.node._replace(facts={"networking": {"fqdn": "web01", "ip": "::2"}}))
    assert not record.holds_for_node(site.node._replace(facts={"networking": {"fqdn": "web02", "ip": "::1"}}))


def test_a_file_keeps_its_line_ends_and_stray_bytes(site):
    site.write("m/files/a", "").write_bytes(b"\xef\xbb\xbfa\r\n\xff")
    assert site.value("[file('m/a'), binary_file('m/a')]") == ["a\r\n\udcff", b"\xef\xbb\xbfa\r\n\xff"]


DOUBLED = "80.reduce([1]) |$m, $n| { [$m, $m] }"


@pytest.mark.parametrize(
    "expression",
    [
        "Integer[1, 1000000000000].each |$n| { $n }",
        "Array(9223372036854775807)",
        "[*Integer[-9223372036854775807, 9223372036854775807].reverse_each]",
        "1000000000000.step(2).slice(1000000000)",
        "80.reduce([1]) |$m, $n| { $m + $m }",
        "80.reduce('a') |$m, $n| { [$m, $m].join }",
        "80.reduce(Binary('YQ==')) |$m, $n| { $m + $m }",
        "sprintf('%999999999999d', 1)",
        "String(1, '%999999999999d')",
        f"Type('{'Array[' * 500}')",
        f"'{'a' * 60}!' =~ /^(a|aa|a+)+\\1$/",
        f"({DOUBLED}).flatten",
        DOUBLED,
    ],
)
def test_a_runaway_ends_in_an_error_that_names_the_limit(site, expression):
    with pytest.raises(LimitError, match="limit") as raised:
        site.value(expression)
    assert raised.value.location.line == 1


@pytest.mark.parametrize(
    "expression",
    ["TypeSet", "annotate(1, 2)", "Object[{functions => {}}]", "Data", "Timestamp('2024 1', '%Y %j')"],
)
def test_what_is_not_supported_is_refused_as_such(site, expression):
    with pytest.raises(UnsupportedError):
        site.value(expression)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("join('a')", "join() argument 1 expects an Array value, got String"),
        ("join()", "join() takes 1 to 2 arguments, got 0"),
        ("[1].each", "each() needs a lambda"),
        ("[1].each |$a, $b, $c| { 1 }", "each() needs a lambda with 1 or 2 parameters, got one with 3"),
        ("keys({}) |$a| { 1 }", "keys() takes no lambda"),
        ("regsubst(1, 2, 3)", "regsubst() cannot be called with (Integer, Integer, Integer)"),
        ("Integer('ten')", "Integer() cannot convert the string 'ten'"),
        ("fail('a', 1, undef, [b])", 'a 1  ["b"]'),
    ],
)
def test_a_refusal_says_what_is_wrong(site, expression, message):
    with pytest.raises(TrueupError) as raised:
        site.value(expression)
    assert raised.value.message == message


def test_messages_are_logged_with_secrets_left_out(site):
    messages = site.compile("[notice(a, [1, Sensitive(b)]), err(c)]").messages
    assert [(each.severity, each.message) for each in messages] == [
        ("notice", "a [1, Sensitive [value redacted]]"),
        ("error", "c"),
    ]
