"""Ask about nodes, facts, resources, reports and events, in PuppetDB's PQL or AST language.

Examples:
  trueup query 'inventory[certname, facts.networking.ip] { facts.os.family = "Debian" }'
  trueup query 'nodes[certname] { latest_report_status = "failed" }' --json
"""

import argparse
import json

from trueup.cli import options, output
from trueup.cli.server_options import add_api_options, api


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="PQL, or an AST query as JSON")
    options.add_json(parser)
    add_api_options(parser)


def run(args: argparse.Namespace) -> int:
    rows = api(args).call("POST", "query", query=args.query)["items"]
    if args.json:
        output.print_json(rows)
    elif rows:
        cells = (
            [json.dumps(v) if isinstance(v, list | dict | bool) else v for v in row.values()] for row in rows
        )
        output.print_table(list(rows[0]), cells)
    else:
        output.print_text("nothing matches")
    return 0
