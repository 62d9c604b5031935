"""All that differs between SQLite and PostgreSQL when connecting."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import zlib
from collections.abc import Iterator
from importlib.util import find_spec

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select

from trueup.model.diagnostics import TrueupError
from trueup.server.errors import RESTORE, DiskFullError, UnavailableError

CONNECTIONS = 8

# So that a database which has silently gone fails requests within seconds, rather than hanging them.
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "15000",
    "application_name": "trueup",
}


def parse_url(text: str) -> URL:
    expected = "write sqlite:////PATH or postgresql://USER@HOST/NAME"
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise TrueupError("the database's URL cannot be read", hint=expected) from None
    if url.drivername == "sqlite" and url.database:
        return sqlite_url(url.database)
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql")
    raise TrueupError(f"{url} is not a database that trueup can use", hint=expected)


def sqlite_url(path: str | os.PathLike[str], *, one_file: bool = False) -> URL:
    """With `one_file`, a commit is in the file itself. A log is merged on closing, which fails in silence."""
    return URL.create(
        "sqlite", database=os.path.abspath(path), query={"journal": "DELETE"} if one_file else {}
    )


def connect(url: URL) -> Engine:
    return _sqlite(url) if url.drivername == "sqlite" else _postgresql(url)


@contextlib.contextmanager
def begin(engine: Engine, *, writing: bool) -> Iterator[Connection]:
    """A transaction. One that only reads sees the database as it was at one moment."""
    try:
        with engine.connect() as connection:
            if engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
            elif not writing:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection
            connection.commit()
    except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError, sqlite3.DatabaseError) as error:
        raise _unavailable(error) from error
    except exc.DatabaseError as error:
        if type(error.orig) is sqlite3.DatabaseError:  # a damaged file, or one that is no database
            raise _unavailable(error) from error
        raise


def lock(connection: Connection, name: str) -> None:
    """Keeps other servers out until the transaction ends. SQLite admits only one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"trueup {name}".encode()))))


def _unavailable(error: Exception) -> UnavailableError:
    original = getattr(error, "orig", error)
    code = getattr(original, "sqlite_errorname", None) or getattr(original, "sqlstate", None)
    message = "the database cannot be used: " + str(original).partition("\n")[0]
    if code in ("SQLITE_FULL", "53100"):
        hint = "make room on its disk; a shorter --report-retention keeps it smaller"
        return DiskFullError(message, hint=hint)
    return UnavailableError(message, hint=RESTORE if code in ("SQLITE_CORRUPT", "SQLITE_NOTADB") else None)


def _sqlite(url: URL) -> Engine:
    # SQLite would create the file readable by all, and gives its journal the same mode.
    if not os.path.exists(str(url.database)):
        os.close(os.open(str(url.database), os.O_CREAT | os.O_RDWR, 0o600))
    journal, url = url.query.get("journal", "WAL"), url.set(query={})
    engine = create_engine(url, pool_size=CONNECTIONS, connect_args={"timeout": 30}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None  # `begin` says when a transaction starts
        connection.execute(f"PRAGMA journal_mode = {journal}")
        connection.execute("PRAGMA synchronous = FULL")  # an acknowledged report survives a power cut

    return engine


def _postgresql(url: URL) -> Engine:
    if find_spec("psycopg") is None:
        raise TrueupError("PostgreSQL's driver is not installed", hint="pip install 'trueup[postgresql]'")
    url = url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_DEFAULTS, **url.query})
    return create_engine(url, pool_size=CONNECTIONS, pool_pre_ping=True, hide_parameters=True)
