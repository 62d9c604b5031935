"""Give people and programs tokens for the server's API.

A viewer may read. An operator may also sign, revoke and remove nodes. An admin may also change groups,
operators and the CA. On the server's own host, commands need no token.

Example:
  trueup operators add monitoring --role viewer
"""

import argparse

from trueup.cli import options, output
from trueup.cli.server_options import Actions, api


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    options.add_json(actions.add_with_api("list", _list))
    adding = actions.add_with_api("add", _add)
    adding.add_argument("name", metavar="NAME", help="who holds the token, for the server's log")
    adding.add_argument("--role", choices=["viewer", "operator", "admin"], help="(default: viewer)")
    adding.add_argument(
        "--ttl", type=options.duration, metavar="TIME", help="when it expires (default: never)"
    )
    actions.add_with_api("remove", _remove).add_argument("name", metavar="NAME", help="of the operator")


def run(args: argparse.Namespace) -> int:
    args.action(args)
    return 0


def _list(args: argparse.Namespace) -> None:
    """List the operators."""
    operators = api(args).call("GET", "operators")
    if args.json:
        output.print_json(operators)
    else:
        rows = [
            [entry["name"], entry["role"], entry["created_at"], entry["expires_at"]] for entry in operators
        ]
        output.print_table(["name", "role", "created", "expires"], rows)


def _add(args: argparse.Namespace) -> None:
    """Print a new token for an operator. Any that they had stops working."""
    seconds = None if args.ttl is None else int(args.ttl)
    output.print_text(api(args).call("PUT", "operators", args.name, role=args.role, seconds=seconds)["token"])


def _remove(args: argparse.Namespace) -> None:
    """Withdraw an operator's token."""
    api(args).call("DELETE", "operators", args.name)
    output.print_text(f"removed {args.name}")
