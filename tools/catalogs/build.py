"""Build a suite's cases and expected results with real Puppet."""

from __future__ import annotations

import argparse
import fcntl
import json
import os
import re
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from queue import SimpleQueue

from tools.catalogs.explore import Compiler, Trial, explore
from tools.catalogs.modules import gather_modules
from tools.catalogs.outcome import digest, location
from tools.catalogs.sandbox import HERE, HOME, build_root, die, write
from tools.catalogs.suite import Suite

REFUSAL_SHARE = 0.15


def setup(args: argparse.Namespace) -> int:
    if os.geteuid():
        die("setup needs root, for debootstrap and chroot")
    suite, start = Suite(args.suite, args.modules), time.monotonic()
    HOME.mkdir(parents=True, exist_ok=True)
    with (HOME / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        build_root()
        if (
            not suite.index.exists()
            or json.loads(suite.index.read_text())["fingerprint"] != suite.fingerprint()
        ):
            build_suite(suite, args.jobs)
    kinds = Counter(case.refusal for case in suite.cases())
    seconds = time.monotonic() - start
    print(f"{kinds[False]} catalogs and {kinds[True]} refusals in {suite.home} ({seconds:.0f} s)")
    return 0


def build_suite(suite: Suite, jobs: int) -> None:
    fingerprint = suite.fingerprint()
    shutil.rmtree(suite.home, ignore_errors=True)
    shutil.copytree(HERE / "facts", suite.home / "facts")
    modules = gather_modules(suite)
    compilers = [Compiler(suite) for _ in range(jobs)]
    idle: SimpleQueue[Compiler] = SimpleQueue()
    for compiler in compilers:
        idle.put(compiler)
    trials = [
        compilers[0].compile(f"roles/{f.stem}", f.read_text("utf-8"))
        for f in sorted(suite.source.glob("roles/*.pp"))
    ]
    for trial in trials:
        if not trial.catalog or not compilers[0].repeats(trial):
            die(f"{trial.case.name}: {trial.error or 'not deterministic'}")
    dropped: list[str] = []

    def stable(compiler: Compiler, trial: Trial) -> bool:
        if not (same := compiler.repeats(trial)):
            dropped.append(trial.case.name)
        return same

    def work(module: str) -> list[Trial]:
        compiler = idle.get()
        try:
            found = [t for t in explore(compiler, module, modules[module]) if t.error or stable(compiler, t)]
        finally:
            idle.put(compiler)
        print(f"{module}: {sum(not t.error for t in found)} of {len(found)} compile", flush=True)
        return found

    with ThreadPoolExecutor(jobs) as pool:
        trials += [trial for found in pool.map(work, modules) for trial in found]
    refusals, trials = [t for t in trials if t.error], [t for t in trials if t.catalog]
    room = int(len(trials) * REFUSAL_SHARE / (1 - REFUSAL_SHARE))
    trials += [trial for trial in varied(refusals)[:room] if stable(compilers[0], trial)]
    for compiler in compilers:
        compiler.process.communicate()
    shutil.rmtree(suite.home / "cases", ignore_errors=True)
    for trial in trials:
        write(suite.manifest(trial.case), trial.text)
        write(suite.expected(trial.case), (trial.error or json.dumps(trial.catalog, indent=1)) + "\n")
    print(f"dropped as not repeatable: {', '.join(sorted(dropped)) or 'none'}")
    cases = [asdict(trial.case) for trial in sorted(trials, key=lambda t: t.case.name)]
    write(
        suite.index,
        json.dumps({"fingerprint": fingerprint, "cases": cases, "dropped": sorted(dropped)}, indent=1),
    )


def varied(refusals: list[Trial]) -> list[Trial]:
    """Order refusals so that any leading part covers many kinds of error and many modules."""
    seen: Counter[object] = Counter()
    ranked = []
    for trial in sorted(refusals, key=lambda t: digest(t.case.name)):
        wording = re.sub(r"'[^']*'|\([^)]*\)|\S*(::|\[|_)\S*|\d+", "", trial.error).split()[:12]
        keys = (" ".join(wording), (trial.case.module,), location(trial.error))
        ranked.append((seen[keys[0]] + seen[keys[1]] + 10 * seen[keys[2]], trial))
        seen.update(keys)
    return [trial for _, trial in sorted(ranked, key=lambda pair: pair[0])]
