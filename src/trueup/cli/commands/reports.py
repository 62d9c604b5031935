"""List the latest runs and what they changed, or show one run in full.

Example:
  trueup reports web1.example.com
"""

import argparse

from trueup.cli import options, output, run_output
from trueup.cli.server_options import add_api_options, ago, api, outcome
from trueup.cli.settings import only_as_flags
from trueup.model import report_wire
from trueup.model.values import Json

_EVENTS_SHOWN = 10
_COLOURS = {"changed": "green", "failed": "red"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("node", nargs="?", metavar="NODE", help="only this node's runs")
    parser.add_argument("--status", choices=["unchanged", "changed", "failed"], help="only such runs")
    options.add_last(parser, "runs", 20)
    only_as_flags(parser.add_argument("--show", metavar="ID", help="one run, with its diffs and its log"))
    options.add_json(parser)
    add_api_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.show:
        found = api(args).call("GET", "reports", args.show)
    else:
        found = api(args).items("reports", node=args.node, status=args.status, limit=args.last)
    if args.json:
        output.print_json(found)
    elif args.show:
        _show(found)
    else:
        _list(found)
    return 0


def _list(runs: Json) -> None:
    if not runs:
        output.print_text("there are no such reports")
    width = max((len(run["node"]) for run in runs), default=0)
    for run in runs:
        done = f"would correct {run['pending']}" if run["noop"] else f"corrected {run['changed']}"
        failures = f", {run['failed']} failed" if run["failed"] else ""
        scope = "at once" if run["partial"] else f"of {run['resources']} resources"
        output.print_text(
            f"{run['id'][:10]}  {ago(run['started_at']):>8}  {run['node']:<{width}}  "
            f"{outcome(run)}: {done} {scope}{failures}",
            _COLOURS.get(run["status"]),
        )
        for event in run["events"][:_EVENTS_SHOWN]:
            word, _ = run_output.EVENT_STYLES[event["status"]]
            subject = " ".join(filter(None, [word, event["resource"], event["property"]]))
            output.print_text("    " + " ".join(f"{subject}: {event['message']}".split()))
        if len(run["events"]) > _EVENTS_SHOWN:
            output.print_text(f"    and more: trueup reports --show {run['id'][:10]}", "dim")


def _show(document: Json) -> None:
    report = report_wire.from_wire(document)
    output.print_text(
        f"{report.host} in {report.environment}, at {document['time']}: {report.status}", "bold"
    )
    for entry in report.logs:
        output.print_text(f"{entry.level}: {entry.source}: {entry.message}")
    for result in report.resources:
        run_output.print_result(result)
    run_output.print_summary(report)
