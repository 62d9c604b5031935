"""List the nodes and how their last runs went, or show or remove one.

Actions:
  list            every node (the default)
  show NAME       one node, with its groups and classes
  facts NAME      the facts that it last sent, as JSON
  catalog NAME    its latest catalog, as JSON, with secrets redacted
  remove NAME     revoke its certificate, withdraw its exported resources, and delete its data

With --wait it ends once every node has applied what the current code gives it, or names those that have not.

Examples:
  trueup nodes --wait 5m
  trueup nodes show web1.example.com
"""

import argparse
import math
import time

from trueup.cli import options, output
from trueup.cli.pause_options import describe
from trueup.cli.server_options import add_api_options, ago, api, outcome
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.presence import Pause
from trueup.model.values import Json
from trueup.server.client import ApiClient

_ASKED_AT_ONCE = 100
_POLL_SECONDS = 0.2
_HEADINGS = [
    "node",
    "state",
    "environment",
    "applied",
    "status",
    "resources",
    "changed",
    "failed",
    "last report",
    "last check-in",
]


def configure(parser: argparse.ArgumentParser) -> None:
    actions = ["list", "show", "facts", "catalog", "remove"]
    parser.add_argument("action", nargs="?", choices=actions, default="list", help="see above")
    parser.add_argument("name", nargs="?", metavar="NAME", help="of a node")
    parser.add_argument(
        "--wait",
        type=options.duration,
        nargs="?",
        const=math.inf,
        metavar="TIME",
        help="first wait until the current code is live on every node; 0 only checks (default: no limit)",
    )
    options.add_json(parser)
    add_api_options(parser)


def run(args: argparse.Namespace) -> int:
    if (args.action == "list") != (args.name is None):
        raise TrueupError(
            "`list` takes no name" if args.name else f"`{args.action}` needs the name of a node"
        )
    behind = {} if args.wait is None else _wait(api(args), args.name, args.wait)
    if args.action == "list":
        _list(api(args).call("GET", "nodes"), as_json=args.json)
    elif args.action == "show":
        node = api(args).call("GET", "nodes", args.name)
        chosen = api(args).call("GET", "nodes", args.name, "classification") if node["facts_at"] else None
        _show(node, chosen, as_json=args.json)
    elif args.action == "remove":
        api(args).call("DELETE", "nodes", args.name)
        output.print_text(f"removed {args.name}")
    else:
        output.print_json(api(args).call("GET", "nodes", args.name, args.action))
    for name, reason in behind.items():
        output.print_diagnostic(Diagnostic(f"the current code is not live on {name}: {reason}"))
    return int(bool(behind))


def _wait(client: ApiClient, only: str | None, seconds: float) -> dict[str, str]:
    """The nodes that are still behind at the end, each with the reason."""
    deadline = time.monotonic() + seconds
    everyone = [only] if only else [node["name"] for node in client.call("GET", "nodes")]
    asked = everyone
    while True:
        behind: dict[str, str] = {}
        for start in range(0, len(asked), _ASKED_AT_ONCE):
            lags = client.call("POST", "convergence", nodes=asked[start : start + _ASKED_AT_ONCE])
            behind |= {name: reason for name, reason in lags.items() if reason}
        if (not behind and asked is everyone) or (behind and time.monotonic() >= deadline):
            return behind
        time.sleep(_POLL_SECONDS if behind else 0)
        # The last to catch up may have exported something that the others now lack.
        asked = list(behind) or everyone


def _list(nodes: Json, *, as_json: bool) -> None:
    if as_json:
        output.print_json(nodes)
    elif nodes:
        output.print_table(_HEADINGS, map(_row, nodes))
        for node in nodes:
            for pause in node["pauses"]:
                output.print_text(f"{node['name']}: {describe(Pause.from_wire(pause))}")
    else:
        output.print_text("no node has checked in")


def _show(node: Json, chosen: Json, *, as_json: bool) -> None:
    if as_json:
        output.print_json(node | {"classification": chosen})
        return
    lines = dict(zip(_HEADINGS, _row(node), strict=True)) | {"code": node["code_id"]}
    if chosen:
        lines |= {key: ", ".join(chosen[key]) or None for key in ("groups", "classes", "parameters")}
        lines["next environment"] = "its own choice" if chosen["agent_environment"] else chosen["environment"]
    for label, value in lines.items():
        output.print_text(f"{label + ':':<18}{'-' if value is None else value}")


def _row(node: Json) -> list[object]:
    counts = [node["resources"], node["changed"], node["failed"]]
    return [
        node["name"],
        node["state"],
        node["environment"],
        node["configuration_version"] and node["configuration_version"][:12],
        outcome(node),
        *counts,
        ago(node["report_at"]),
        ago(node["facts_at"]),
    ]
