"""Give people and programs tokens for the server's API.

A viewer may read. An operator may also sign, revoke and remove nodes. An admin may also change groups,
operators and the CA. On the server's own host, commands need no token.

Example:
  trueup operators add monitoring --role viewer
"""

import argparse

from trueup.cli import options, output
from trueup.cli.actions import Actions
from trueup.cli.server_options import add_api_options, api
from trueup.cli.settings import only_as_flags


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, add_api_options, default="list")
    options.add_json(actions.add("list", _list))
    adding = actions.add("add", _add)
    adding.add_argument("name", metavar="NAME", help="who holds the token, for the server's log")
    only_as_flags(
        adding.add_argument(
            "--role", choices=["viewer", "operator", "admin"], help="what they may do (default: viewer)"
        )
    )
    adding.add_argument(
        "--ttl", type=options.duration, metavar="TIME", help="when it expires (default: never)"
    )
    actions.add("remove", _remove).add_argument("name", metavar="NAME", help="of the operator")


def _list(args: argparse.Namespace) -> None:
    """List the operators.

    Example:
      trueup operators list
    """
    operators = api(args).items("operators")
    if args.json:
        output.print_json(operators)
    else:
        rows = [
            [entry["name"], entry["role"], entry["created_at"], entry["expires_at"]] for entry in operators
        ]
        output.print_table(["name", "role", "created", "expires"], rows)


def _add(args: argparse.Namespace) -> None:
    """Print a new token for an operator. Any that they had stops working.

    Example:
      trueup operators add alice --role admin --ttl 90d
    """
    seconds = None if args.ttl is None else int(args.ttl)
    output.print_text(api(args).call("PUT", "operators", args.name, role=args.role, ttl=seconds)["token"])


def _remove(args: argparse.Namespace) -> None:
    """Withdraw an operator's token.

    Example:
      trueup operators remove alice
    """
    api(args).call("DELETE", "operators", args.name)
    output.print_text(f"removed {args.name}")
