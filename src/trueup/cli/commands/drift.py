"""Show what drifted, who did it, and what was done about it.

On a server's host, or with --api, it shows the whole fleet; elsewhere, or with --local, this host.

Examples:
  trueup drift web1.example.com --last 5
  trueup drift --recover 3f2a91c0 > nginx.conf
"""

import argparse
import os
import sys
import textwrap
from collections import deque
from datetime import datetime

from trueup.cli import options, output
from trueup.cli.run_output import describe_culprit
from trueup.cli.server_options import add_api_options, api
from trueup.cli.settings import only_as_flags
from trueup.model.report import Culprit
from trueup.model.values import Json
from trueup.server.layout import Layout
from trueup.server.node_records import describe_drift
from trueup.watch.journal import DriftJournal

_ACTIONS = {"fight": "in a fight, so the repair waits", "paused": "left alone: paused"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("node", nargs="?", metavar="NODE", help="show only this node's")
    options.add_last(parser, "entries", 20)
    parser.add_argument(
        "--diff", action=argparse.BooleanOptionalAction, default=True, help="show the diffs (default: yes)"
    )
    parser.add_argument("--local", action="store_true", help="read this host's journal, not the server's")
    only_as_flags(
        parser.add_argument(
            "--recover", metavar="ID", help="on the node: print the content that was overwritten"
        )
    )
    options.add_json(parser)
    add_api_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.recover:
        sys.stdout.buffer.write(DriftJournal(args.state_dir).overwritten(args.recover))
        return 0
    # A server that is down is an error: its host's own journal would say that all is well.
    of_the_fleet = not args.local and (args.api or os.path.exists(Layout(args.state_dir).root))
    if of_the_fleet:
        drifts = api(args).items("drift", node=args.node, limit=args.last)
    else:
        entries = (
            drift for drift in DriftJournal(args.state_dir).entries() if args.node in (None, drift.node)
        )
        drifts = list(map(describe_drift, reversed(deque(entries, args.last))))
    if args.json:
        output.print_json(drifts)
    else:
        nothing = "nothing has drifted" + ("" if of_the_fleet else " on this host")
        output.print_text("\n\n".join(_shown(drift, diff=args.diff) for drift in drifts) or nothing)
    return 0


def _shown(drift: Json, *, diff: bool) -> str:
    when = datetime.fromisoformat(drift["at"]).astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")
    details = [f"by {describe_culprit(Culprit.from_wire(drift['culprit']))}", *drift["changes"]]
    if drift["kept"]:
        details.append(f"what it overwrote, on that node: trueup drift --recover {drift['id'][:8]}")
    if diff and drift["diff"]:
        details.append(drift["diff"].removesuffix("\n"))
    heading = "  ".join(
        [when, drift["node"], drift["resource"], _ACTIONS.get(drift["action"], drift["action"])]
    )
    return heading + "\n" + textwrap.indent("\n".join(details), "    ")
