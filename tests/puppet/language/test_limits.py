import pytest

from tests.puppet.site_builder import Site
from trueup.model.diagnostics import LimitError, TrueupError
from trueup.puppet.node import Node
from trueup.puppet.options import Limits

SMALL = Limits(iterations=20_000, resources=5_000, collection_size=10_000, string_size=100_000)


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("function f($n) {\n f($n + 1) }\nf(0)", "deeper than the limit of 200"),
        ("function f(\n$n = f()) { }\nf()", "deeper than the limit of 200"),
        ("$t = '<%= inline_epp($t) %>'\ninline_epp($t)", "deeper than the limit of 200"),
        ('define d($n = 0) {\n d { "d${n}": n => $n + 1 } }\nd { x: }', "limit of 1000"),
        ('define d {\n d { ["${title}a", "${title}b"]: } }\nd { x: }', "limit of 5,000 resources"),
        ("Integer[1, 999].each |$a| {\n Integer[1, 999].each |$b| { } }", "limit of 20,000 times"),
        ("Integer[1, 99].reduce([1]) |$all, $n| {\n $all + $all }", "limit of 10,000 entries"),
        ('Integer[1, 99].reduce(x) |$all, $n| {\n "${all}${all}" }', "limit of 100,000 characters"),
        ("\nnotice(Integer[1, 9999].reduce([]) |$all, $n| { [$all] })", "nested too deeply"),
    ],
)
def test_code_that_runs_away_is_stopped_at_its_place(tmp_path, code, limit):
    with pytest.raises(LimitError, match=limit) as refusal:
        Site(tmp_path, limits=SMALL).compile(code)
    assert refusal.value.location.line == 2


def test_time_is_limited_even_where_no_puppet_code_runs(tmp_path):
    code = "$a0 = [] " + " ".join(f"$a{n + 1} = [$a{n}, $a{n}]" for n in range(60)) + "\nnotify { $a60: }"
    with pytest.raises(LimitError, match=r"limit of 0\.2 seconds") as refusal:
        Site(tmp_path, limits=Limits(seconds=0.2)).compile(code)
    assert refusal.value.location.line == 2


def test_a_compiler_works_again_after_a_refusal(tmp_path):
    site = Site(tmp_path)
    with pytest.raises(LimitError):
        site.compile("function f() { f() } f()")
    assert site.evaluate("1 + 1") == 2


def test_each_call_from_outside_a_compile_has_its_own_budget(tmp_path):
    files = {
        "functions/busy.pp": "function busy($n) { Integer[1, $n].map |$v| { $v }.length }",
        "functions/stray.pp": "function stray() {\n break() }",
    }
    context = Site(tmp_path, files, limits=Limits(iterations=100)).compiler.context(Node("n"))
    assert [context.call("busy", [60]) for _ in range(3)] == [60] * 3
    with pytest.raises(LimitError, match=r"busy\.pp:1"):
        context.call("busy", [600])
    with pytest.raises(TrueupError, match=r"stray\.pp:2"):
        context.call("stray", [])


@pytest.mark.parametrize(
    "expression",
    [
        "$DIGITS",
        "get([1], 'DIGITS')",
        "Timespan('DIGITS')",
        "String([1], '%#DIGITSa')",
        "Timespan(1e308)",
        "Timespan(1) * 1e308",
        "'0x1p99999'.scanf('%f')",
        "md5($half)",
    ],
)
def test_a_value_that_python_cannot_hold_is_refused_at_its_place(tmp_path, expression):
    with pytest.raises(TrueupError) as refusal:
        Site(tmp_path).evaluate("\n" + expression.replace("DIGITS", "9" * 5000), half="\ud800")
    assert refusal.value.location.line == 2
