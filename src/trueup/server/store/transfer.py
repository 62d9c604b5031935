"""Backup, restore and the move to another database. All three are one copy of every row.

A backup is an SQLite file whichever database it came from. What was encrypted stays encrypted.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import URL, Connection, select

from trueup.host.files import sync
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError
from trueup.server.errors import DiskFullError
from trueup.server.layout import Layout
from trueup.server.store import engines, migrate, schema
from trueup.server.store.database import Database, Storage

_ROWS_AT_ONCE = 200


def back_up(source: URL, file: Path) -> int:
    """Safe while servers run. Returns the number of rows, as do the others."""
    if file.exists():
        raise TrueupError(f"{file} exists already", hint="a backup never replaces a file")
    if not file.parent.is_dir():
        raise TrueupError(f"there is no folder {file.parent}")
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        partial = Path(folder, "backup")
        try:
            count = _copy(source, engines.sqlite_url(partial, one_file=True))
        except DiskFullError as error:
            raise TrueupError(f"{file.parent} has no room for the backup") from error
        partial.rename(file)
    with locate(str(file.resolve())) as entry:
        sync(entry)
    return count


def restore(file: Path, layout: Layout, target: Storage) -> int:
    with layout.exclusive(), tempfile.TemporaryDirectory(dir=layout.root) as folder:
        # An older backup needs migrating, which must not change the file itself.
        source = engines.sqlite_url(shutil.copyfile(file, Path(folder, "backup")))
        with _transaction(source, writing=False) as connection:
            if migrate.stored_revision(connection) is None:
                raise TrueupError(f"{file} is not a backup made by trueup")
        Database(Storage(source, target.key_file)).close()
        count = _copy(source, target.url)
        target.remember(layout)
    return count


def move(layout: Layout, source: Storage, target: URL) -> int:
    """Copies the data, and has this state folder use the copy from now on. The source stays as it is."""
    with layout.exclusive():
        count = _copy(source.url, target)
        source._replace(url=target).remember(layout)
    return count


def _copy(source: URL, target: URL) -> int:
    if source.drivername == "sqlite" and not os.path.exists(str(source.database)):
        raise TrueupError(f"there is no database at {source.database}", hint="is --state-dir right?")
    if source == target:
        raise TrueupError(f"the data is in {target} already")
    with _transaction(source, writing=False) as reader, _transaction(target, writing=True) as writer:
        if migrate.stored_revision(reader) != schema.REVISION:
            raise TrueupError(f"{source} is empty or in an older format", hint="start the server on it once")
        engines.lock(writer, "migrate")
        migrate.upgrade(writer)
        if writer.execute(select(schema.key_check)).first():
            raise TrueupError(
                f"{target} holds a fleet already",
                hint="the copy needs an empty database: move the SQLite file aside, or create another",
            )
        count = 0
        for table in schema.metadata.sorted_tables:
            rows = reader.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
            for some in rows.partitions():
                writer.execute(table.insert(), [row._asdict() for row in some])
                count += len(some)
    return count


@contextlib.contextmanager
def _transaction(url: URL, *, writing: bool) -> Iterator[Connection]:
    engine = engines.connect(url)
    try:
        with engines.begin(engine, writing=writing) as connection:
            yield connection
    finally:
        engine.dispose()
