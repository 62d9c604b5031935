"""Back the server's data up, restore it, or move it to another database.

A backup is one file, from SQLite or PostgreSQL alike. It does not hold the storage key, without which it
cannot be restored: keep a copy of server/storage.key somewhere else.

Example:
  trueup database backup /var/backups/trueup.db
"""

import argparse
from pathlib import Path

from trueup.cli import output
from trueup.cli.actions import Actions
from trueup.cli.server_options import add_storage_options
from trueup.server.layout import Layout
from trueup.server.store import engines, transfer
from trueup.server.store.database import Storage


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, add_storage_options)
    actions.add("backup", _back_up).add_argument("file", type=Path, metavar="FILE", help="a new file")
    actions.add("restore", _restore).add_argument(
        "file", type=Path, metavar="FILE", help="made by `trueup database backup`"
    )
    actions.add("move", _move).add_argument("target", metavar="URL", help="an empty database")


def _back_up(args: argparse.Namespace) -> None:
    """Write all the data to a file. Servers may go on running.

    Example:
      trueup database backup /var/backups/trueup.db
    """
    storage = _storage(args)
    rows = transfer.back_up(storage.url, args.file)
    output.print_text(f"wrote {rows} rows to {args.file}; restoring them needs the key {storage.key_file}")


def _restore(args: argparse.Namespace) -> None:
    """Fill an empty database from a backup. No server may be running.

    The server goes on using the key where it is, so first copy it to this host.

    Example:
      trueup database restore /var/backups/trueup.db --storage-key /etc/trueup/storage.key
    """
    storage = _storage(args)
    rows = transfer.restore(args.file, Layout(args.state_dir), storage)
    output.print_text(f"restored {rows} rows to {storage.url}")


def _move(args: argparse.Namespace) -> None:
    """Copy the data to another database, which this server then uses. No server may be running.

    Example:
      trueup database move postgresql://trueup@db/trueup
    """
    target = engines.parse_url(args.target)
    rows = transfer.move(Layout(args.state_dir), _storage(args), target)
    output.print_text(f"copied {rows} rows to {target}, which `trueup server` will use from now on")


def _storage(args: argparse.Namespace) -> Storage:
    return Storage.find(Layout(args.state_dir), args.database, args.storage_key)
