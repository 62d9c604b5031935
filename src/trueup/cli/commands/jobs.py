"""List, follow and stop the jobs that `trueup run` starts through a server.

Example:
  trueup jobs show 5f3a9c01d2e4
"""

import argparse

from trueup.cli import options, output
from trueup.cli.actions import Actions
from trueup.cli.job_output import StepPrinter
from trueup.cli.server_options import add_api_options, ago, api
from trueup.operations.server_jobs import follow_job


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, add_api_options, default="list")
    listing = actions.add("list", _list)
    options.add_last(listing, "jobs", 50)
    options.add_json(listing)
    showing = actions.add("show", _show)
    options.add_json(showing)
    for action in (showing, actions.add("stop", _stop)):
        action.add_argument("job", metavar="ID", help="of the job")


def _list(args: argparse.Namespace) -> None:
    """List the latest jobs.

    Example:
      trueup jobs list
    """
    jobs = api(args).items("jobs", limit=args.last)
    if args.json:
        output.print_json(jobs)
        return
    rows = []
    for job in jobs:
        counts = ", ".join(f"{count} {state}" for state, count in sorted(job["counts"].items()))
        rows.append([job["id"], ago(job["started_at"]), job["started_by"], counts, job["summary"]])
    output.print_table(["id", "started", "by", "nodes", "what"], rows)


def _show(args: argparse.Namespace) -> None:
    """Show what each step brought, and follow the job to its end.

    Example:
      trueup jobs show 5f3a9c01d2e4
    """
    printer = StepPrinter(as_json=args.json)
    printer.conclude(follow_job(api(args), args.job, printer.tell))


def _stop(args: argparse.Namespace) -> None:
    """Leave out the nodes whose turn has not begun. The others finish theirs.

    Example:
      trueup jobs stop 5f3a9c01d2e4
    """
    api(args).call("POST", "jobs", args.job, "stop")
    output.print_text(f"stopped {args.job}")
