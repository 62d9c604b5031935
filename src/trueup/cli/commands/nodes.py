"""List the nodes and how their last runs went, or show or remove one.

With --wait it ends once every node has applied what the current code gives it, or names those that have not.

Examples:
  trueup nodes --wait 5m
  trueup nodes show web1.example.com
"""

import argparse
import math
from datetime import datetime

from trueup.cli import options, output
from trueup.cli.actions import Actions
from trueup.cli.pause_options import describe
from trueup.cli.server_options import add_api_options, ago, api, outcome
from trueup.model.diagnostics import Diagnostic
from trueup.model.presence import Pause
from trueup.model.values import Json
from trueup.operations.convergence import await_convergence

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
    actions = Actions(parser, add_api_options, default="list")
    every = {"list": _list, "show": _show, "facts": _facts, "catalog": _catalog, "remove": _remove}
    for name, action in every.items():
        subcommand = actions.add(name, action)
        if action is not _list:
            subcommand.add_argument("node", metavar="NODE", help="its name")
        if action is not _remove:
            options.add_json(subcommand)
        if action in (_list, _show):
            subcommand.add_argument(
                "--wait",
                type=options.duration,
                nargs="?",
                const=math.inf,
                metavar="TIME",
                help="first wait until the current code is live; 0 only checks (alone: no limit)",
            )


def _list(args: argparse.Namespace) -> int:
    """List every node.

    Example:
      trueup nodes list --wait 5m
    """
    behind = _wait(args, None)
    nodes = api(args).items("nodes")
    if args.json:
        output.print_json(nodes)
    elif nodes:
        output.print_table(_HEADINGS, map(_row, nodes))
        for node in nodes:
            for pause in node["pauses"]:
                until = datetime.fromisoformat(pause["ends_at"]).timestamp()
                output.print_text(f"{node['name']}: {describe(Pause.from_wire(pause | {'until': until}))}")
    else:
        output.print_text("no node has checked in")
    return _conclude(behind)


def _show(args: argparse.Namespace) -> int:
    """Show one node, with its groups and classes.

    Example:
      trueup nodes show web1.example.com
    """
    behind = _wait(args, args.node)
    node = api(args).call("GET", "nodes", args.node)
    chosen = api(args).call("GET", "nodes", args.node, "classification") if node["facts_at"] else None
    if args.json:
        output.print_json(node | {"classification": chosen})
    else:
        _print_node(node, chosen)
    return _conclude(behind)


def _facts(args: argparse.Namespace) -> None:
    """Print the facts that a node last sent, as JSON.

    Example:
      trueup nodes facts web1.example.com > web1.json
    """
    output.print_json(api(args).call("GET", "nodes", args.node, "facts"))


def _catalog(args: argparse.Namespace) -> None:
    """Print a node's latest catalog, as JSON, with secrets redacted.

    Example:
      trueup nodes catalog web1.example.com
    """
    output.print_json(api(args).call("GET", "nodes", args.node, "catalog"))


def _remove(args: argparse.Namespace) -> None:
    """Revoke a node's certificate, withdraw its exported resources, and delete its data.

    Example:
      trueup nodes remove web1.example.com
    """
    api(args).call("DELETE", "nodes", args.node)
    output.print_text(f"removed {args.node}")


def _wait(args: argparse.Namespace, only: str | None) -> dict[str, str]:
    return {} if args.wait is None else await_convergence(api(args), only, args.wait)


def _conclude(behind: dict[str, str]) -> int:
    for name, reason in behind.items():
        output.print_diagnostic(Diagnostic(f"the current code is not live on {name}: {reason}"))
    return int(bool(behind))


def _print_node(node: Json, chosen: Json) -> None:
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
