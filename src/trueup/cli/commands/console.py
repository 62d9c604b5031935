"""Print a link that signs you in to the web console.

The link works once, within 15 minutes. On the server's own host this needs no token.

Example:
  trueup console --role viewer
"""

import argparse

from trueup.cli import output
from trueup.cli.server_options import add_api_options, api
from trueup.cli.settings import only_as_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    only_as_flags(
        add(
            "--role",
            choices=["viewer", "operator", "admin"],
            help="what the session may do; a viewer's can stay up on a wall (default: all that you may)",
        ),
        add(
            "--sign-out-all", action="store_true", help="print no link, but end everyone's sessions and links"
        ),
    )
    add_api_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.sign_out_all:
        api(args).call("DELETE", "console", "sessions")
        output.print_text("everyone is signed out")
    else:
        output.print_text(api(args).call("POST", "console", "links", role=args.role)["url"])
    return 0
