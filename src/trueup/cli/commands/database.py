"""Back the server's data up, restore it, or move it to another database.

A backup is one file, from SQLite or PostgreSQL alike. It does not hold the storage key, without which it
cannot be restored: keep a copy of server/storage.key somewhere else.

Example:
  trueup database backup /var/backups/trueup.db
"""

import argparse
from pathlib import Path

from trueup.cli import output
from trueup.cli.server_options import Actions, add_storage_options
from trueup.server.layout import Layout
from trueup.server.store import engines, transfer
from trueup.server.store.database import Storage


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    backup, restore, move = (
        actions.add("backup", _back_up),
        actions.add("restore", _restore),
        actions.add("move", _move),
    )
    backup.add_argument("file", type=Path, metavar="FILE", help="a new file")
    restore.add_argument("file", type=Path, metavar="FILE", help="made by `trueup database backup`")
    move.add_argument(
        "target", metavar="URL", help="an empty database, such as postgresql://trueup@db/trueup"
    )
    for action in (backup, restore, move):
        add_storage_options(action)


def run(args: argparse.Namespace) -> int:
    args.layout = Layout(args.state_dir)
    args.storage = Storage.find(args.layout, args.database, args.key_file)
    args.action(args)
    return 0


def _back_up(args: argparse.Namespace) -> None:
    """Write all the data to a file. Servers may go on running."""
    rows = transfer.back_up(args.storage.url, args.file)
    output.print_text(
        f"wrote {rows} rows to {args.file}; restoring them needs the key {args.storage.key_file}"
    )


def _restore(args: argparse.Namespace) -> None:
    """Fill an empty database from a backup. No server may be running."""
    rows = transfer.restore(args.file, args.layout, args.storage)
    output.print_text(f"restored {rows} rows to {args.storage.url}")


def _move(args: argparse.Namespace) -> None:
    """Copy the data to another database, which this server then uses. No server may be running."""
    target = engines.parse_url(args.target)
    rows = transfer.move(args.layout, args.storage, target)
    output.print_text(f"copied {rows} rows to {target}, which `trueup server` will use from now on")
