"""Code that would never end, or would take all memory, ends in an error that names the place and limit."""

import pytest

from trueup.model.diagnostics import LimitError
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.runtime import Limits
from trueup.ruby.sources import CodeCache
from trueup.ruby.world import World

CACHE = CodeCache()


def refusal(code, **limits):
    rt = Interpreter(CACHE, World(), limits=Limits(**limits))
    with pytest.raises(LimitError) as caught:
        rt.evaluate(f"begin\n  {code}\nrescue Exception\nend", "a.rb")
    assert caught.value.location[:2] == ("a.rb", 2)
    return caught.value.message


@pytest.mark.parametrize(
    "code",
    [
        "def f = f; f",
        "def f(*a) = [1].each { send(:f, *a) }; f",
        "def method_missing(name) = nope; nope",
        'o = Object.new; def o.to_s = "#{self}"; o.to_s',
        "a = []; a << a; {a => 1}",
    ],
)
def test_endless_recursion(code):
    assert "nested calls" in refusal(code)


def test_deep_recursion_that_ends_is_allowed():
    code = "def f(n) = n == 0 ? 0 : [n].map { f(n - 1) }.sum + 1; f(1000)"
    assert Interpreter(CACHE, World()).evaluate(code) == 1000


@pytest.mark.parametrize(
    "code",
    [
        "1 while true",
        "loop {}",
        "(1..).each {}",
        "begin; raise 'a'; rescue; retry; end",
        "[1].each { redo }",
        "def f(n) = n == 0 || (f(n - 1) && f(n - 1)); f(99)",
        "loop { begin; loop {}; ensure; next; end }",
        "Dir['{a,b}' * 40]",
    ],
)
def test_runaway_loops(code):
    assert "5,000 steps" in refusal(code, steps=5000)


@pytest.mark.parametrize("code", ["loop {}", "sleep 100", "`sleep 100`"])
def test_the_deadline_also_ends_waiting(code):
    assert "0.1 seconds" in refusal(code, seconds=0.1)


@pytest.mark.parametrize(
    "code",
    [
        "s = 'x'; loop { s = \"#{s}#{s}\" }",
        "a = [1]; loop { a = [*a, *a] }",
        "ERB.new(\"\\n\" + '<% loop do %>text<% end %>').tap { _1.filename = 'a.rb' }.result",
        "s = StringIO.new; loop { s << 'text' }",
        "SecureRandom.hex(10**9)",
    ],
)
def test_huge_values(code):
    assert "size limit of 1,000" in refusal(code, size=1000)


@pytest.mark.parametrize("source", ["[" * 5000 + "]" * 5000, "begin; " * 30 + "1" + "; ensure; 2; end" * 30])
def test_source_that_is_nested_too_deeply(source):
    with pytest.raises(LimitError, match=r"a\.rb:1: .*nested"):
        CACHE.check(source, "a.rb")


@pytest.mark.parametrize(
    "source",
    [
        "x = 299; if x == 0 then 0 " + "".join(f"elsif (y = x) == {n} then y " for n in range(300)) + "end",
        "case 299 " + "".join(f"when {n} then {n} " for n in range(300)) + "end",
        "0" + " + 1" * 299,
        "0" + ".succ" * 299,
        "x = nil; " + "x || " * 300 + "299",
    ],
    ids=["elsif", "when", "sum", "calls", "or"],
)
def test_long_chains_are_not_nesting(source):
    assert Interpreter(CACHE, World()).evaluate(source) == 299
