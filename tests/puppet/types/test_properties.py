"""Laws that hold for all values and types."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Sensitive, from_wire, to_wire
from trueup.puppet.types.inference import infer_detailed
from trueup.puppet.types.keys import fingerprint, hash_get, make_hash, merge_hashes
from trueup.puppet.types.mismatch import describe_mismatch
from trueup.puppet.types.parser import parse_type
from trueup.puppet.types.values import DEFAULT, Regexp
from trueup.puppet.types.wire import from_catalog, to_catalog

quick = settings(max_examples=100)

scalars = st.sampled_from(
    [None, True, False, 0, 1, 2, 0.0, 1.0, 1.5, "", "a", "A", "1", b"a", DEFAULT, Regexp("a")]
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(st.tuples(inner, inner), max_size=3).map(make_hash)
        | inner.map(Sensitive)
    ),
    max_leaves=6,
)
SIMPLE = "Any Undef Data RichData Scalar Numeric Integer Integer[1,1] Float String String[1]"
SIMPLE += " Boolean Enum[a] Pattern[/a/]"
OTHER_TOKENS = "[ ] { } , => 1 - ' / a default Array Struct Init Object URI"
ONE = [
    "Array[{}]",
    "Array[{}, 1]",
    "Optional[{}]",
    "NotUndef[{}]",
    "Struct[a => {}]",
    "Struct[Optional[a] => {}]",
]
TWO = ["Hash[{}, {}]", "Variant[{}, {}]", "Tuple[{}, {}]"]
types = st.recursive(
    st.sampled_from(SIMPLE.split()),
    lambda inner: st.builds(str.format, st.sampled_from(ONE + TWO), inner, inner),
    max_leaves=4,
).map(parse_type)


@quick
@given(st.lists(st.tuples(values, st.integers())), st.lists(st.tuples(scalars, st.integers())))
def test_a_hash_keeps_its_keys_apart_and_in_order(first, second):
    expected = {fingerprint(key): value for key, value in first + second}
    built = merge_hashes(make_hash(first), make_hash(second))
    assert [(fingerprint(key), value) for key, value in built.items()] == list(expected.items())
    assert all(hash_get(built, key) == expected[fingerprint(key)] for key, _ in first + second)


@quick
@given(values)
def test_a_value_comes_back_from_a_catalog_as_it_was(value):
    sent = json.loads(json.dumps(to_wire(to_catalog(value))))
    assert fingerprint(from_catalog(from_wire(sent))) == fingerprint(value)


@quick
@given(values.filter(lambda value: "Sensitive" not in repr(value)))
def test_a_value_is_an_instance_of_its_own_type(value):
    assert infer_detailed(value).is_instance(value)


@quick
@given(types, values)
def test_every_mismatch_can_be_described(type_, value):
    assert type_.is_instance(value) or describe_mismatch(type_, value)


@quick
@given(types)
def test_a_type_reads_back_as_it_is_written(type_):
    assert parse_type(str(type_)) == type_


@quick
@given(st.lists(st.sampled_from(SIMPLE.split() + OTHER_TOKENS.split())))
def test_any_text_is_a_type_or_a_clear_error(tokens):
    with suppress(TrueupError):
        assert parse_type(" ".join(tokens)).name
