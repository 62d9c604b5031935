"""An open database with its key, and transactions on it."""

from __future__ import annotations

import contextlib
import functools
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, Table, func, select
from sqlalchemy.dialects import postgresql, sqlite

from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.errors import RESTORE, DamagedError, NewerFormatError
from trueup.server.layout import Layout, write_private
from trueup.server.store import engines, migrate, schema
from trueup.server.store.vault import Vault, VaultError

CHANNEL = "trueup_revisions"
_STORAGE_FORMAT = 1


class Storage(NamedTuple):
    """Where the data and its key are. A state folder remembers this, so commands need no flags."""

    url: URL
    key_file: Path

    @classmethod
    def find(cls, layout: Layout, url: str | None = None, key_file: str | None = None) -> Storage:
        known = _remembered(layout)
        url = url or known.optional("database", str)
        return cls(
            engines.parse_url(url) if url else engines.sqlite_url(layout.database),
            Path(key_file or known.optional("key_file", str) or layout.key),
        )

    def remember(self, layout: Layout) -> None:
        # The defaults are left out, so that the state folder can be moved.
        own_database = self.url == engines.sqlite_url(layout.database)
        known = {
            "format": _STORAGE_FORMAT,
            "database": None if own_database else self.url.render_as_string(hide_password=False),
            "key_file": None if self.key_file == layout.key else str(self.key_file),
        }
        write_private(layout.storage, json.dumps(known).encode())


class Transaction:
    def __init__(self, connection: Connection, vault: Vault) -> None:
        self.connection = connection
        self.execute = connection.execute
        self.seal = vault.seal
        self.unseal = vault.unseal
        self.changed_topics: set[str] = set()

    def seal_json(self, data: Json, place: str) -> bytes:
        return self.seal(documents.compress(documents.encode(data), quickly=True), place)

    def unseal_json(self, sealed: bytes, place: str) -> Json:
        return documents.unpack(self.unseal(sealed, place))

    def changed(self, topic: str) -> None:
        """Tells every server, once this commits, to load the topic again."""
        self.changed_topics.add(topic)

    def revision(self, topic: str) -> int:
        table = schema.revisions
        return self.connection.scalar(select(table.c.revision).where(table.c.topic == topic)) or 0

    def lock(self, name: str) -> None:
        engines.lock(self.connection, name)

    def upsert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Where a row with the same key exists, the given columns replace its own."""
        if rows:
            self.execute(_upsert(self.connection.dialect.name, table, tuple(rows[0])), rows)

    def announce_changes(self) -> None:
        table = schema.revisions
        for topic in sorted(self.changed_topics):
            insert = _insert(self.connection.dialect.name, table).values(topic=topic, revision=1)
            self.execute(
                insert.on_conflict_do_update(
                    index_elements=["topic"], set_={"revision": table.c.revision + 1}
                )
            )
        if self.changed_topics and self.connection.dialect.name == "postgresql":
            self.execute(select(func.pg_notify(CHANNEL, "")))


class Database:
    def __init__(self, storage: Storage, *, known_by: Path | None = None) -> None:
        """Migrates the tables if need be, and makes the key if both it and the database are new.

        If the file `known_by` exists, there has been a fleet here, so the database must not be new.
        """
        self.engine = engines.connect(storage.url)
        try:
            with engines.begin(self.engine, writing=True) as connection:
                engines.lock(connection, "migrate")
                if known_by and known_by.exists() and migrate.stored_revision(connection) is None:
                    raise DamagedError(
                        f"{storage.url} is empty, but this state folder has served a fleet",
                        hint=f"check --database, or {RESTORE}; for a new CA, delete {known_by}",
                    )
                migrate.upgrade(connection)
                self._vault = _unlock(connection, storage.key_file)
        except BaseException:
            self.close()
            raise

    @contextlib.contextmanager
    def reading(self) -> Iterator[Transaction]:
        with engines.begin(self.engine, writing=False) as connection:
            yield Transaction(connection, self._vault)

    @contextlib.contextmanager
    def writing(self) -> Iterator[Transaction]:
        with engines.begin(self.engine, writing=True) as connection:
            migrate.check_format(connection)  # another server may have migrated it since this one started
            transaction = Transaction(connection, self._vault)
            yield transaction
            transaction.announce_changes()

    def close(self) -> None:
        self.engine.dispose()


def _remembered(layout: Layout) -> Document:
    what = str(layout.storage)
    if not layout.storage.exists():
        return Document({}, what)
    try:
        known = Document(documents.decode(layout.storage.read_bytes(), what), what)
        found = known.required("format", int)
    except FormatError as error:
        hint = "delete it, and give --database and --storage-key again if you had"
        raise DamagedError(error.message, hint=hint) from error
    if found > _STORAGE_FORMAT:
        raise NewerFormatError(str(layout.root), found, _STORAGE_FORMAT)
    return known


def _insert(dialect: str, table: Table) -> postgresql.Insert | sqlite.Insert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


@functools.cache  # building the statement takes longer than running it
def _upsert(dialect: str, table: Table, columns: tuple[str, ...]) -> postgresql.Insert | sqlite.Insert:
    insert = _insert(dialect, table)
    others = {name: insert.excluded[name] for name in columns if name not in table.primary_key.c}
    if not others:
        return insert.on_conflict_do_nothing()
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=others)


def _unlock(connection: Connection, key_file: Path) -> Vault:
    probe = connection.scalar(select(schema.key_check.c.sealed_probe))
    if probe is None:
        vault = Vault.load(key_file) if key_file.exists() else Vault.create(key_file)
        connection.execute(schema.key_check.insert().values(id=1, sealed_probe=vault.seal(b"", "probe")))
        return vault
    hint = "copy server/storage.key from the server that made the database, or name a copy with --storage-key"
    if not key_file.exists():
        raise VaultError(f"the database is encrypted, and there is no key at {key_file}", hint=hint)
    try:
        vault = Vault.load(key_file)
        vault.unseal(probe, "probe")
    except VaultError:
        raise VaultError(f"{key_file} is not the key of this database", hint=hint) from None
    return vault
