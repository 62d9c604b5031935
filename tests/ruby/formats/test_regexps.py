"""What the cases recorded from real Ruby cannot show: limits, and that both engines agree."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.model.diagnostics import LimitError, UnsupportedError
from trueup.ruby.formats import regexps
from trueup.ruby.formats.errors import ValueFault
from trueup.ruby.formats.regexp_reach import cannot_match
from trueup.ruby.formats.regexp_translation import translate

quick = settings(max_examples=150)

ATOMS = st.sampled_from(["a", "b", ".", r"\w", r"\W", "[^a]", "[a-c&&[^b]]", r"\n", "^", "$", r"\b", r"\Z"])
PATTERNS = st.recursive(
    ATOMS,
    lambda parts: st.one_of(
        st.lists(parts, min_size=2, max_size=3).map("".join),
        st.tuples(parts, parts).map(lambda pair: f"({pair[0]}|{pair[1]})"),
        st.tuples(parts, st.sampled_from(["*", "+", "?", "*?", "{1,2}"])).map(
            lambda it: f"(?:{it[0]}){it[1]}"
        ),
    ),
    max_leaves=6,
)


@pytest.fixture
def short_time_limit(monkeypatch):
    monkeypatch.setattr(regexps, "MAX_MATCH_SECONDS", 0.05)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"\A(a|aa)+\1b\z", "a" * 80 + "cb"),
        (r"\A(a|a)*\z|!", "a" * 80 + "!"),
        (r"(.*)(.*)(.*)(.*)(.*)\1\d", "a" * 3000 + "\n1"),
    ],
    ids=["backreference", "overlapping choices", "many wildcards"],
)
@pytest.mark.usefixtures("short_time_limit")
def test_a_runaway_match_ends_in_an_error_that_names_the_pattern(source, text):
    with pytest.raises(LimitError, match="longer than the limit") as raised:
        regexps.pattern(source).search(text)
    assert source in raised.value.message


@pytest.mark.usefixtures("short_time_limit")
def test_the_matches_of_one_scan_share_a_limit():
    each_just_bearable = ("a" * 14 + "!") * 400
    with pytest.raises(LimitError):
        regexps.pattern(r"(a|a)*\d|!").replace(each_just_bearable, "")


@pytest.mark.parametrize(
    "source", ["(" * 5000 + ")" * 5000, "[" * 5000 + "a" + "]" * 5000, "((a{999}){999}){999}"]
)
def test_a_pattern_past_the_limits_of_size_is_refused(source):
    with pytest.raises(LimitError):
        regexps.pattern(source).check()


def test_a_replacement_that_would_fill_the_memory_is_refused():
    with pytest.raises(LimitError, match="characters"):
        regexps.pattern("").replace("x" * 1000, "y" * 1_000_000)


@pytest.mark.parametrize("source", ["(?~ab)", r"(?u)\w"])
def test_syntax_that_is_not_translated_fails_by_name(source):
    with pytest.raises(UnsupportedError, match="not supported"):
        regexps.pattern(source).check()


def test_simple_patterns_do_not_load_the_slow_library():
    code = (
        "import sys; from trueup.ruby.formats.regexps import pattern\n"
        r"assert pattern(r'^(\d+)\.(\d+)|Debian$').search('12.4')" + "\nassert 'regex' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@quick
@given(PATTERNS, st.text("abc \n", min_size=1, max_size=8))
def test_both_engines_find_the_same(source, text):
    def spans(written):
        return [found.span() for found in regexps.pattern(written).scan(text)]

    # An empty atomic group changes nothing, but only the timed engine is trusted with one.
    assert spans(source) == spans(f"(?>){source}")


@quick
@given(PATTERNS, st.text("abc \n", min_size=1, max_size=8))
def test_the_proof_that_nothing_matches_agrees_with_the_matcher(source, text):
    shape = translate(source, 0).whole.shape
    assert cannot_match(shape, text, range(len(text) + 1)) == (regexps.pattern(source).search(text) is None)


@quick
@given(st.text(max_size=12))
def test_escaped_text_matches_itself(text):
    assert regexps.pattern(rf"\A{regexps.escape(text)}\z", regexps.EXTENDED).search(text)


@settings(max_examples=500)
@given(st.text("a1()[]{}?*+|^$\\.,-&:<>=!#kgpuxP'", max_size=8))
def test_any_source_runs_or_is_refused_clearly(source):
    pattern = regexps.pattern(source)
    try:
        pattern.check()
    except (ValueFault, UnsupportedError) as error:
        assert source in error.message
    else:
        found = pattern.search("a1-a")
        assert found is None or len(found.groups()) == pattern.group_count
