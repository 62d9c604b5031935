"""Move environments to the heads of their git branches, on every server at once.

For a protected environment it starts a rollout; see `trueup rollout`.

Examples:
  trueup deploy production
  trueup deploy --list
"""

import argparse

from trueup.cli import options, output
from trueup.cli.server_options import add_api_options, ago, api
from trueup.cli.settings import only_as_flags
from trueup.model.diagnostics import Diagnostic


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("environments", nargs="*", metavar="ENVIRONMENT", help="or a branch (default: all)")
    only_as_flags(
        parser.add_argument("--list", action="store_true", help="only show which commit each is at")
    )
    options.add_json(parser)
    add_api_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.list:
        rows = api(args).items("deployments")
        rows = [
            row
            for row in rows
            if {row["environment"], row["branch"]} & {*args.environments} or not args.environments
        ]
        states = [ago(row["deployed_at"]) for row in rows]
    else:
        rows = api(args).call("POST", "deployments", environments=args.environments)["items"]
        states = [" ".join(filter(None, (row["action"], row["rollout_id"]))) for row in rows]
    if args.json:
        output.print_json(rows)
    else:
        table = (
            [row["environment"], row["commit_id"], state] for row, state in zip(rows, states, strict=True)
        )
        output.print_table(["environment", "commit", "deployed" if args.list else "result"], table)
    failed = [row for row in rows if row.get("error")]
    for row in failed:
        output.print_diagnostic(Diagnostic(f"{row['environment']} was not deployed: {row['error']}"))
    return int(bool(failed))
