"""List, show and restore the content of files that trueup replaced or removed on this host.

Examples:
  trueup backups list /etc/motd
  trueup backups show 3f2a9c1d5e7b8a60
  trueup backups restore /etc/motd --to /root/motd.old
"""

import argparse
import os
import sys
import time

from trueup.cli import options, output
from trueup.engine.run import Engine
from trueup.host.backups import Backups

_VERSION_HELP = "a version's id, or a path for its newest version"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    listing = actions.add_parser("list", help="list the kept versions, oldest first")
    listing.add_argument("path", nargs="?", type=os.path.abspath, metavar="PATH", help="only this file's")
    options.add_json(listing)
    show = actions.add_parser("show", help="print a version's exact bytes")
    show.add_argument("version", metavar="VERSION", help=_VERSION_HELP)
    restore = actions.add_parser("restore", help="write a version back, with its owner and mode")
    restore.add_argument("version", metavar="VERSION", help=_VERSION_HELP)
    restore.add_argument("--to", type=os.path.abspath, metavar="PATH", help="write it here instead")
    for action in (listing, show, restore):
        options.add_state_dir(action)


def run(args: argparse.Namespace) -> int:
    backups = Backups(args.state_dir)
    if args.action == "list":
        _list(backups, args.path, as_json=args.json)
        return 0
    backup = backups.find(args.version)
    if args.action == "show":
        sys.stdout.buffer.write(backups.content(backup))
        return 0
    with Engine(args.state_dir):  # no run may write the same file meanwhile
        backups.restore(backup, args.to or backup.path)
    output.print_text(f"restored version {backup.id} to {args.to or backup.path}")
    return 0


def _list(backups: Backups, path: str | None, *, as_json: bool) -> None:
    headings = ("id", "replaced", "bytes", "path")
    rows = [
        (each.id, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(each.time)), each.size, each.path)
        for each in backups.versions(path)
    ]
    if as_json:
        output.print_json([dict(zip(headings, row, strict=True)) for row in rows])
    else:
        output.print_table(headings, rows)
