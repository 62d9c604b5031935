"""The embedded Ruby beside real Ruby, in CPU time: `python -m benchmarks.ruby`."""

import time
from collections.abc import Iterator

from benchmarks.figures import Figure, print_table
from tools.record_ruby_cases import Case, real_answers
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.sources import CodeCache
from trueup.ruby.world import World

TEMPLATE = """
<% @sites.sort.each do |name, site| -%>
<%   if site['port'] && site['port'] != 80 -%>
Listen <%= site['port'] %>
<%   end -%>
ServerName <%= name.upcase %> <%= Array(site['aliases']).join(' ') %>
<% end -%>
"""
WORK = {
    "calls": "def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2); fib(24)",
    "blocks and interpolation": '(1..30_000).map { |n| "item #{n}" }.select { _1.end_with?("7") }.size',
    # Puppet makes a new ERB for each use of a template.
    "templates": """@sites = (1..5).to_h { ["s#{_1}", {"port" => _1, "aliases" => %w[a b]}] }
        500.times { ERB.new(%q{TEMPLATE}, trim_mode: '-').result(binding) }""".replace("TEMPLATE", TEMPLATE),
}
INTERPRETERS = 1000


def timed_in_ruby(code: str) -> Case:
    clock = "Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)"
    return Case(1, f"start = {clock}\n{code}\n{clock} - start", "")


def seconds(cache: CodeCache, code: str) -> float:
    start = time.process_time()
    Interpreter(cache, World()).evaluate(code)
    return time.process_time() - start


def figures() -> Iterator[Figure]:
    cache = CodeCache()
    real = map(float, real_answers([timed_in_ruby(code) for code in WORK.values()]))
    for (name, code), theirs in zip(WORK.items(), real, strict=True):
        ours = min(seconds(cache, code) for _ in range(3))
        yield Figure(
            name.capitalize(), f"{ours * 1000:.0f} ms", f"{theirs * 1000:.0f} ms ({theirs / ours:.2f}x)"
        )
    fresh = sum(seconds(cache, "nil") for _ in range(INTERPRETERS)) / INTERPRETERS
    yield Figure("A fresh interpreter", f"{fresh * 1e6:.0f} µs")


if __name__ == "__main__":
    print_table(figures(), "Ruby")
