"""A plan over a fleet of the suite's roles, for a change that touches a few: `python -m benchmarks.plan`.

Each node checks in once, as a stock agent does, so the database has its facts and what its compile read.
The first plan finds the server running, with the live code parsed. The second comes straight after a restart,
when only the database is warm. Each fetches a new commit, lays it out and starts its workers within its time.
The plan must equal the one from compiling every node, which takes most of this benchmark's time.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import uvloop

from benchmarks.figures import Figure, at_most, print_table
from benchmarks.simulated_nodes import SimulatedNode, enrolled, for_each
from tools.catalogs.suite import OPEN_SUITE, Case, Suite
from tools.server_rig import Server
from trueup.operations.local_fleet import LocalFleet

# Of every twenty nodes. The hosting role has some five times the resources of the others.
MIX = ["web"] * 12 + ["db"] * 7 + ["big"]
ROLE_CLASSES = {"web": "role::web", "db": "role::db", "big": "role::hosting"}
HIERA = """
version: 5
hierarchy:
  - {name: node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: site, path: "sites/%{facts.site}.yaml"}
  - {name: common, path: common.yaml}
"""
SITE_DATA = "ntp::iburst_enable: %s"


def commit(folder: Path, branch: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for step in ("init --quiet", f"checkout --quiet -b {branch}", "add --all --force", "commit --quiet -m ."):
        subprocess.run([*git, *step.split()], cwd=folder, check=True, stdout=sys.stderr)


def make_control_repository(folder: Path, suite: Suite) -> None:
    shutil.copytree(suite.home / "modules", folder / "modules")
    files = {"hiera.yaml": HIERA, "data/common.yaml": "{}", "manifests/site.pp": "include $facts['role']"}
    for role in ROLE_CLASSES:
        # The roles were written to stand alone, so each has its own base profile and node definition.
        text = re.sub(r"(?ms)^node .*", "", suite.manifest(Case(f"roles/{role}")).read_text())
        files[f"manifests/{role}.pp"] = text.replace("profile::base", f"profile::base_{role}")
    commit(
        folder,
        "production",
        files | {f"data/sites/{site}.yaml": SITE_DATA % "true" for site in ("main", "small")},
    )


async def check_in(server: Server, facts: dict[str, Any], count: int, touched: int) -> None:
    fleet: list[SimulatedNode] = []
    for number in range(count):
        own = {"role": ROLE_CLASSES[MIX[number % len(MIX)]], "site": "small" if number < touched else "main"}
        fleet += await enrolled(1, facts | own, server.address, server.ca_file, number)

    async def ask(node: SimulatedNode) -> None:
        connection = await node.connect(server.address)
        await node.catalog(connection)
        connection.close()

    await for_each(fleet, ask, at_once=4)


def timed_plan(server: Server, branch: str, *options: str) -> tuple[float, dict[str, Any]]:
    command = [sys.executable, "-m", "trueup", "plan", "production", branch, "--json", *options]
    start = time.monotonic()
    printed = subprocess.check_output([*command, "--state-dir", str(server.state_dir)])
    return time.monotonic() - start, json.loads(printed)


def figures(root: Path, args: argparse.Namespace) -> Iterator[Figure]:
    suite = Suite(OPEN_SUITE, [])
    make_control_repository(control := root / "control", suite)
    facts = json.loads(suite.facts(Case("roles/web")).read_text())
    with LocalFleet(root) as fleet:
        options = ["--repository", str(control), "--autosign", "*", "--rate-limit", "0"]
        server = Server(fleet, None, *options)
        uvloop.run(check_in(server, facts, args.nodes, args.touched))
        what = f"Plan for {args.nodes:,} nodes, of which {args.touched} change"
        for branch, label in {"warm": what, "cold": "The same, straight after a restart"}.items():
            if branch == "cold":
                server.stop()
                server.start()
            commit(control, branch, {"data/sites/small.yaml": SITE_DATA % "false", "README": branch})
            seconds, plan = timed_plan(server, branch)
            counts = {outcome: len(names) for outcome, names in plan["nodes"].items() if names}
            if counts != {"changed": args.touched, "unaffected": args.nodes - args.touched}:
                raise SystemExit(f"the plan is wrong: {counts}\n{json.dumps(plan['groups'][:1], indent=1)}")
            yield Figure(
                label, f"{seconds:.1f} s, {plan['compiles']} compiles", goal=at_most(30, " s", seconds)
            )
        if not args.quick:
            seconds, thorough = timed_plan(server, "cold", "--compile-all")
            if thorough | {"compiles": 0} != plan | {"compiles": 0}:
                raise SystemExit("compiling every node gives another plan")
            figure = f"{seconds:.1f} s, {thorough['compiles']:,} compiles"
            yield Figure("The same, compiling every node", figure, goal="an equal plan: met")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--touched", type=int, default=50)
    parser.add_argument("--quick", action="store_true", help="leave out compiling every node")
    with tempfile.TemporaryDirectory() as root:
        print_table(figures(Path(root), parser.parse_args()))


if __name__ == "__main__":
    main()
