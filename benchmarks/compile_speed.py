"""CPU time to compile the suite's roles, beside real Puppet's: with code loaded, and as a whole process.

    python -m benchmarks.compile_speed

It needs root, and what `make test-system` builds.
"""

import json
import resource
import statistics
import sys
import time
from pathlib import Path

from tools.catalogs.sandbox import reference, run
from tools.catalogs.suite import NODE, OPEN_SUITE, Case, Suite
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.compiler.standalone import read_node
from trueup.puppet.environment import Environment

TRUEUP = Path(sys.executable).with_name("trueup")


def process_seconds(command: list[str]) -> float:
    """The least of three runs, of which the first fills the code cache."""

    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run(command)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(3))


def loaded_seconds(suite: Suite, case: Case) -> float:
    """As `driver.rb` times Puppet: the median of five compiles to JSON, after two that load the code."""
    compiler = Compiler(Environment(manifest=str(suite.manifest(case)), modulepath=(str(suite.modules),)))
    times = []
    for _ in range(7):
        start = time.process_time()
        json.dumps(compiler.compile(read_node(NODE, str(suite.facts(case)))).catalog.to_wire())
        times.append(time.process_time() - start)
    return statistics.median(times[2:])


def compared(label: str, theirs: float, ours: float) -> str:
    return f"{label}: Puppet {theirs:.2f} s, trueup {ours:.3f} s, {theirs / ours:.1f}x"


def main() -> None:
    suite = Suite(OPEN_SUITE, [])
    for case in suite.cases():
        if case.module == "roles":
            job = NODE, suite.manifest(case), str(suite.modules), suite.facts(case)
            loaded = float(run(reference("warm", *job))), loaded_seconds(suite, case)
            whole = map(process_seconds, (reference("compile", *job), suite.command(str(TRUEUP), case)))
            print(case.name, compared("code loaded", *loaded), compared("whole process", *whole), sep="\n  ")


if __name__ == "__main__":
    main()
