"""List the nodes and how their last runs went, or show or remove one.

Actions:
  list            every node (the default)
  show NAME       one node, with its groups and classes
  facts NAME      the facts that it last sent, as JSON
  catalog NAME    its latest catalog, as JSON, with secrets redacted
  remove NAME     revoke its certificate, withdraw its exported resources, and delete its data

Example:
  trueup nodes show web1.example.com
"""

import argparse

from trueup.cli import options, output
from trueup.cli.server_options import add_api_options, ago, api, outcome
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json

_HEADINGS = [
    "node",
    "environment",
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
    options.add_json(parser)
    add_api_options(parser)


def run(args: argparse.Namespace) -> int:
    if (args.action == "list") != (args.name is None):
        raise TrueupError(
            "`list` takes no name" if args.name else f"`{args.action}` needs the name of a node"
        )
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
    return 0


def _list(nodes: Json, *, as_json: bool) -> None:
    if as_json:
        output.print_json(nodes)
    elif nodes:
        output.print_table(_HEADINGS, map(_row, nodes))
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
        node["environment"],
        outcome(node),
        *counts,
        ago(node["report_at"]),
        ago(node["facts_at"]),
    ]
