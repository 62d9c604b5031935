"""Properties of the compiler that hold for any source."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.ruby.conversion import to_python
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.sources import CodeCache
from trueup.ruby.world import ReadOnlyWorld

CACHE = CodeCache()
QUICK = settings(max_examples=150)

PIECES = [
    "'",
    '"',
    "\\",
    "\n",
    "#{",
    "}",
    "#@a",
    "%",
    ">",
    "-",
    "\0",
    "\udcff",
    "é",
    "\u2028",
    " ",
    "a",
    "\t",
]
TOKENS = (
    "a b A @a $a :a 1 'a' \"#{a}\" /a/ nil self ( ) [ ] { } | , . &. :: ; = += ||= => -> * ** & .. ... ? : ! "
    "a: def end do if else while for in case when begin rescue ensure retry redo break next return "
    "yield super class module defined? alias undef ^ <<A A _1 binding"
)

texts = st.lists(st.sampled_from(PIECES)).map("".join)


def ruby():
    return Interpreter(CACHE, ReadOnlyWorld())


@QUICK
@given(st.lists(st.sampled_from([*PIECES, "\r\n", "\r"])).map("".join))
def test_a_templates_text_comes_out_byte_for_byte(text):
    rt = ruby()
    assert rt.render(f"{text}<%= 1 %>{text}", "t.erb", rt.main) == f"{text}1{text}"


@QUICK
@given(texts.map(lambda text: text.replace("\0", "")))
def test_quoted_text_stays_text_wherever_it_stands(text):
    quoted = "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    code = f"[{quoted}, :{quoted}, {{{quoted} => 1}}.keys[0], ({quoted} == {quoted})]"
    assert to_python(ruby().evaluate(code)) == [text, text, text, True]


@settings(QUICK, max_examples=600)
@given(st.lists(st.sampled_from([*TOKENS.split(), "\n"]), max_size=7).map(" ".join))
def test_any_source_compiles_or_is_refused_with_a_message(source):
    with suppress(TrueupError):
        assert CACHE.check(source, "a.rb") is None


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("ports = 80.. # inclusive\n  90", "a line break between"),
        ("ERB.new('<%= 1 %>', eoutvar: '@output')", "as a template's buffer"),
    ],
)
def test_what_would_run_differently_is_refused(source, complaint):
    with pytest.raises(UnsupportedError, match=complaint):
        ruby().evaluate(source)
