"""List what operators did through the server, newest first.

Example:
  trueup audit --operator alice --last 20
"""

import argparse

from trueup.cli import options, output
from trueup.cli.server_options import add_api_options, api

_COLUMNS = ("at", "operator", "action", "subject", "detail")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--operator", metavar="NAME", help="only what this operator did")
    parser.add_argument("--subject", metavar="NAME", help="only what was done to this, such as a job's id")
    options.add_last(parser, "entries", 100)
    options.add_json(parser)
    add_api_options(parser)


def run(args: argparse.Namespace) -> int:
    entries = api(args).items("audit", operator=args.operator, subject=args.subject, limit=args.last)
    if args.json:
        output.print_json(entries)
    else:
        output.print_table(_COLUMNS, ([entry[column] for column in _COLUMNS] for entry in entries))
    return 0
