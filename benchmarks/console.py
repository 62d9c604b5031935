"""How long each page of the console takes for a large fleet: `python -m benchmarks.console`.

The fleet is invented, and written straight into a real server's SQLite database: for each node, a server's
facts, a catalog of about 500 resources, a certificate, an open line and a day of reports, of which those that
changed nothing list no resources. A rollout is under way. Each page is fetched five times, over a new TLS
connection each time, and the median counts.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.figures import Figure, at_most, print_table
from tools import invented_fleet
from tools.console_client import Visitor
from trueup.operations.local_fleet import LocalFleet

GOAL_MS = 500
FETCHES = 5
SEARCHES = ("nodes-by-fact", "nodes-by-address")


def milliseconds(visitor: Visitor, address: str) -> float:
    began = time.perf_counter()
    reply = visitor.get(address)
    if reply.status != 200 or "still being indexed" in reply.text:
        raise RuntimeError(f"{address} answered {reply.status}: {reply.text}")
    return (time.perf_counter() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=48, help="reports of each node")
    args, times = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as root, LocalFleet(Path(root)) as processes:
        server, _, pages = invented_fleet.start(processes, Path(root), args.nodes, args.runs)
        visitor = Visitor(server).signed_in(server.console_link())
        for name, address in pages.items():
            times[name] = statistics.median(milliseconds(visitor, address) for _ in range(FETCHES))
            print(f"{name:24}{times[name]:6.0f} ms", file=sys.stderr)
    slowest = max(times, key=times.__getitem__)
    rows = {
        f"The console's overview, with {args.nodes:,} nodes": times["overview"],
        "A search by fact": max(times[name] for name in SEARCHES),
        f"The slowest of its {len(times)} pages ({slowest})": times[slowest],
    }
    print_table(Figure(what, f"{ms:.0f} ms", goal=at_most(GOAL_MS, " ms", ms)) for what, ms in rows.items())


if __name__ == "__main__":
    main()
