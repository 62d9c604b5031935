"""Compare a candidate compiler with a suite's expected results."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase

from tools.catalogs.outcome import digest, essence, location
from tools.catalogs.sandbox import die, write
from tools.catalogs.suite import Case, Suite
from trueup.model.catalog import Catalog
from trueup.puppet.catalog_diff import differences


def judge(suite: Suite, case: Case, candidate: str, timeout: float) -> str | None:
    """Run the candidate, without a network, on one case. Returns the first difference, if any."""
    command = ["unshare", "-rn" if os.geteuid() else "-n", *suite.command(candidate, case)]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            out, raw = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return f"no answer in {timeout:g} s"
    err, expected = raw.decode("utf-8", "replace").strip(), suite.expected(case).read_text("utf-8")
    said = err.splitlines()[-1][:300] if err else "(nothing on stderr)"
    if "Traceback (most recent call last)" in err:
        return f"Python traceback: {said}"
    if case.refusal:
        if process.returncode != 1 or not err:
            return f"exit {process.returncode}, but Puppet refuses: {expected.strip()[:200]}"
        place = location(expected)
        if place and not re.search(rf"{re.escape(place[0])}(, line:? |:){place[1]}\b", err):
            return f"the error should name {place[0]}:{place[1]}, got: {said}"
        return None
    if process.returncode:
        return f"exit {process.returncode}: {said}"
    try:
        catalogs = json.loads(expected), json.loads(out)
        equal = len({digest(essence(catalog)) for catalog in catalogs}) == 1
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        return f"stdout is not a catalog ({type(error).__name__}: {error})"
    # The product only puts the difference into words: it does not judge itself.
    return None if equal else next(differences(*map(Catalog.from_wire, catalogs)), "the wire forms differ")


def check(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when piped into `head`
    suite = Suite(args.suite, args.modules)
    cases, record = suite.cases(), suite.home / "failed.json"
    failed = set(json.loads(record.read_text())) if record.exists() else set()
    cases = [
        c
        for c in cases
        if (fnmatchcase(c.name, args.only) or c.module == args.only) and (c.name in failed or not args.failed)
    ]
    cases = sorted(
        sorted(cases, key=lambda c: digest(["sample", c.name]))[: args.sample], key=lambda c: c.name
    )
    if not cases:
        die("no case selected")
    if not shutil.which(next(iter(shlex.split(args.command)), "")):
        die(f"cannot run {args.command!r}: name the candidate with --command")
    total: Counter[tuple[str, bool]] = Counter()
    good = total.copy()
    with ThreadPoolExecutor(args.jobs) as pool:
        for case, problem in zip(
            cases, pool.map(lambda c: judge(suite, c, args.command, args.timeout), cases), strict=True
        ):
            keys = [(case.module, case.refusal), ("", case.refusal)]
            total.update(keys)
            if problem:
                failed.add(case.name)
                print(f"FAIL {case.name}: {problem}", flush=True)
            else:
                failed.discard(case.name)
                good.update(keys)
    write(record, json.dumps(sorted(failed)))

    def tally(module: str) -> str:
        return "catalogs: {}/{} equal, refusals: {}/{}".format(
            *(n[module, r] for r in (False, True) for n in (good, total))
        )

    for module in sorted({case.module for case in cases}):
        print(f"  {module:20} {tally(module)}")
    print(tally(""))
    return 0 if all(100 * good["", r] >= args.at_least * total["", r] for r in (False, True)) else 1


def show(args: argparse.Namespace) -> int:
    suite = Suite(args.suite, args.modules)
    case = next((c for c in suite.cases() if c.name == args.case), None) or die(f"no case {args.case}")
    print(suite.manifest(case).read_text("utf-8").rstrip())
    print(f"\ncommand:  {shlex.join(suite.command(args.command, case))}\nexpected: {suite.expected(case)}")
    if case.refusal:
        print(f"refusal:  {suite.expected(case).read_text('utf-8').strip()}")
    return 0
