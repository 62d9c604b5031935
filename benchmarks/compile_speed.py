"""CPU time to compile the suite's roles, beside real Puppet's: with code loaded, and as a whole process.

    python -m benchmarks.compile_speed

It needs root, and what `make test-system` builds.
"""

import gc
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure, print_table, speed_beside
from tools.catalogs.sandbox import reference, run
from tools.catalogs.suite import NODE, OPEN_SUITE, Case, Suite
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.compiler.standalone import read_node
from trueup.puppet.environment import Environment
from trueup.server import documents

TRUEUP = Path(sys.executable).with_name("trueup")
GOAL = 20
ROUNDS = range(4)


def process_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def loaded_seconds(suite: Suite, case: Case) -> float:
    """As `driver.rb` times Puppet: the median of five compiles to JSON, after two that load the code.

    As in a server's worker, garbage is collected at the end of each compile, which counts, and not during it.
    """
    compiler = Compiler(Environment(manifest=str(suite.manifest(case)), modulepath=(str(suite.modules),)))
    times = []
    gc.disable()
    for _ in range(7):
        start = time.process_time()
        documents.encode(compiler.compile(read_node(NODE, str(suite.facts(case)))).catalog.to_wire())
        gc.collect(0)
        times.append(time.process_time() - start)
    return statistics.median(times[2:])


def least(rounds: list[tuple[float, float]]) -> tuple[float, float]:
    """The tools take turns and each keeps its best, since a virtual machine's speed varies by the second."""
    return min(ours for ours, _ in rounds), min(theirs for _, theirs in rounds)


def figures() -> Iterator[Figure]:
    suite = Suite(OPEN_SUITE, [])
    for case in suite.cases():
        if case.module == "roles":
            role = case.name.removeprefix("roles/")
            job = NODE, suite.manifest(case), str(suite.modules), suite.facts(case)
            loaded = [(loaded_seconds(suite, case), float(run(reference("warm", *job)))) for _ in ROUNDS]
            yield speed_beside(f"The {role} role, with code loaded", *least(loaded), GOAL)
            ours, theirs = suite.command(str(TRUEUP), case), reference("compile", *job)
            whole = [(process_seconds(ours), process_seconds(theirs)) for _ in ROUNDS]
            yield speed_beside(f"The {role} role, as a whole process", *least(whole), GOAL)


if __name__ == "__main__":
    print_table(figures(), "Puppet 8")
