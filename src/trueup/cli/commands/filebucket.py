"""List, show and restore the content of files that trueup replaced or removed on this host.

Examples:
  trueup filebucket list /etc/motd
  trueup filebucket restore /etc/motd --to /root/motd.old
"""

import argparse
import os
import sys
import time

from trueup.cli import options, output
from trueup.cli.actions import Actions
from trueup.cli.settings import only_as_flags
from trueup.engine.run import Engine
from trueup.host.backups import Backups


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, options.add_state_dir, default="list")
    listing, show, restore = (
        actions.add("list", _list),
        actions.add("show", _show),
        actions.add("restore", _restore),
    )
    listing.add_argument("path", nargs="?", type=os.path.abspath, metavar="PATH", help="only this file's")
    options.add_json(listing)
    for action in (show, restore):
        action.add_argument("version", metavar="VERSION", help="a version's id, or a path for its newest one")
    only_as_flags(
        restore.add_argument("--to", type=os.path.abspath, metavar="PATH", help="write it here instead")
    )


def _list(args: argparse.Namespace) -> None:
    """List the kept versions, oldest first.

    Example:
      trueup filebucket list /etc/motd
    """
    rows = [
        (each.id, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(each.time)), each.size, each.path)
        for each in Backups(args.state_dir).versions(args.path)
    ]
    if args.json:
        output.print_json(
            [dict(zip(("id", "replaced_at", "size", "path"), row, strict=True)) for row in rows]
        )
    else:
        output.print_table(("id", "replaced", "bytes", "path"), rows)


def _show(args: argparse.Namespace) -> None:
    """Print a version's exact bytes.

    Example:
      trueup filebucket show 3f2a9c1d5e7b8a60
    """
    backups = Backups(args.state_dir)
    sys.stdout.buffer.write(backups.content(backups.find(args.version)))


def _restore(args: argparse.Namespace) -> None:
    """Write a version back, with its owner and mode.

    Example:
      trueup filebucket restore /etc/motd --to /root/motd.old
    """
    backups = Backups(args.state_dir)
    backup = backups.find(args.version)
    with Engine(args.state_dir):  # no run may write the same file meanwhile
        backups.restore(backup, args.to or backup.path)
    output.print_text(f"restored version {backup.id} to {args.to or backup.path}")
