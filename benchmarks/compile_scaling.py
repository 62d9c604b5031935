"""How a compile's time and memory grow with ten times the resources.

    python -m benchmarks.compile_scaling

Ten small compiles are timed against one large, by turns, so that both take as long and meet the same noise.
"""

import gc
import time
import tracemalloc
from collections.abc import Iterator

from benchmarks.figures import Figure, at_most, print_table
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.environment import Environment
from trueup.puppet.node import Node

SIZES = (1_000, 10_000)
ROUNDS = 5

# Each makes a number of resources in proportion to $count.
SHAPES = {
    "plain resources": """
        File { owner => root }
        Integer[1, $count].each |$n| { file { "/srv/${n}": content => "${n}", tag => ["t${n}"] } }
    """,
    "defined types": """
        define site(Integer $port, String $root = "/srv/${title}") {
          file { $root: ensure => directory }
          -> file { "${root}/index": content => inline_epp('<%= $port %>') }
        }
        Integer[1, $count].each |$n| { site { "s${n}": port => $n } }
    """,
    "a collector for each resource": """
        define pool {
          @notify { "member of ${title}": tag => "in-${title}" }
          Notify <| tag == "in-${title}" |> { message => $title } ~> Exec[reload]
        }
        exec { reload: command => '/bin/true' }
        Integer[1, $count].each |$n| { pool { "p${n}": } }
    """,
    "arrows from one resource": """
        package { base: }
        Integer[1, $count].each |$n| { Package[base] -> file { "f${n}": path => "/srv/${n}" } }
    """,
    "virtual resources and defined()": """
        class base { }
        define account { require base realize User[$title] if !defined(Group[$title]) { group { $title: } } }
        Integer[1, $count].each |$n| { @user { "u${n}": } account { "u${n}": } }
    """,
}


def seconds(compiler: Compiler, node: Node) -> float:
    """The mean time of as many compiles as it takes to make the resources of the largest."""
    repeats = max(SIZES) // node.facts["count"]
    gc.collect()
    start = time.process_time()
    for _ in range(repeats):
        compiler.compile(node)
    return (time.process_time() - start) / repeats


def peak_bytes(compiler: Compiler, node: Node) -> int:
    tracemalloc.start()
    compiler.compile(node)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def figures() -> Iterator[Figure]:
    nodes = [Node("node", {"count": size}) for size in SIZES]
    for name, code in SHAPES.items():
        compiler = Compiler(Environment(code=code))
        rounds = [[seconds(compiler, node) for node in nodes] for _ in range(ROUNDS)]
        small, large = map(min, zip(*rounds, strict=True))
        little, much = (peak_bytes(compiler, node) for node in nodes)
        slower, larger = large / small, much / little
        growth = f"{slower:.1f}x the time, {larger:.1f}x the memory"
        yield Figure(name.capitalize(), growth, goal=at_most(12, "x", max(slower, larger)))


if __name__ == "__main__":
    print_table(figures())
