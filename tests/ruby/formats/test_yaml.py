"""Loading and dumping. Agreement with Psych itself is shown by cases/formats_yaml.rb."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.model.diagnostics import LimitError, Location, UnsupportedError
from trueup.ruby.formats import json_text, yaml_dump, yaml_load
from trueup.ruby.formats.errors import ValueFault

quick = settings(max_examples=200)

TEXTS = st.one_of(
    st.text(max_size=8), st.text("019:.,-_ex'\"# \n", max_size=6), st.sampled_from(["no", "<<", "~"])
)
DATA = st.recursive(
    st.one_of(
        st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False, allow_infinity=False), TEXTS
    ),
    lambda values: st.one_of(st.lists(values, max_size=3), st.dictionaries(TEXTS, values, max_size=3)),
    max_leaves=8,
)


def load(text, **options):
    return yaml_load.load(text, "data.yaml", **options)


@quick
@given(DATA)
def test_what_is_written_reads_back_the_same(value):
    assert load(yaml_dump.dump(value)) == value
    assert json_text.parse(json_text.generate(value)) == value
    assert json_text.parse(json_text.pretty_generate(value)) == value


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: "\ufeff" + text,
        lambda text: text.encode("utf-16"),
    ],
    ids=["crlf", "bom", "bom in text", "utf-16"],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert load(saved("name: José\nmotd: |\n  a\n  b\n")) == {"name": "José", "motd": "a\nb\n"}


@pytest.mark.parametrize("text", ["", "# only a comment\n", "---\n"])
def test_an_empty_document_is_none(text):
    assert load(text) is None


@pytest.mark.parametrize(
    ("text", "ruby_class", "line"),
    [
        ("a: 1\nb: c: d\n", "Psych::SyntaxError", 2),
        ("a:\n\tb: 1\n", "Psych::SyntaxError", 2),
        ("a: 1\nb: 2\nc: caf\xe9\n".encode("latin-1"), "Psych::SyntaxError", 3),
        ("a: 1\nb: *missing\n", "Psych::AnchorNotDefined", 2),
        ("a: &self\n  - *self\n", "Psych::AnchorNotDefined", 2),
        ("a: 1\nexpires: 2030-01-01\n", "Psych::DisallowedClass", 2),
        ("a:\n  - :name\n", "Psych::DisallowedClass", 2),
        ("a: 1\nb: !ruby/object:File {}\n", "Psych::DisallowedClass", 2),
    ],
)
def test_a_fault_names_its_file_and_line(text, ruby_class, line):
    with pytest.raises(ValueFault) as raised:
        load(text)
    assert (raised.value.ruby_class, *raised.value.location[:2]) == (ruby_class, "data.yaml", line)


@pytest.mark.parametrize("text", ["a: 1\n[1, 2]: x\n", "1: one\ntrue: yes\n", "1: one\n1.0: also\n"])
def test_keys_that_a_dict_cannot_hold_apart_are_refused(text):
    with pytest.raises(UnsupportedError) as raised:
        load(text)
    assert raised.value.location == Location("data.yaml", 2, 1)


def test_symbols_and_dates_are_made_by_the_caller():
    assert load("- :a\n- 2030-01-02\n", symbol=str.upper, timestamp=datetime.date.isoformat) == [
        "A",
        "2030-01-02",
    ]


def test_an_alias_bomb_is_refused():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 30)]
    with pytest.raises(LimitError, match="aliases expand") as raised:
        load("\n".join(["l0: &l0 x", *levels]))
    assert raised.value.location.line == 8


def test_a_long_string_cannot_be_multiplied_by_aliases():
    with pytest.raises(LimitError, match="aliases expand"):
        load(f"- &long {'x' * 1_000_000}\n" + "- *long\n" * 200)


@pytest.mark.parametrize(
    "text",
    ["[" * 500 + "]" * 500, "l0: &l0 x\n" + "".join(f"l{n}: &l{n} [*l{n - 1}]\n" for n in range(1, 500))],
    ids=["written out", "through aliases"],
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(LimitError, match="nests deeper"):
        load(text)


@pytest.mark.parametrize("text", ["[" * 101 + "]" * 101, "[" * 100_000])
def test_deeply_nested_json_is_refused(text):
    with pytest.raises(ValueFault, match="nests deeper"):
        json_text.parse(text)
