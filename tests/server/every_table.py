"""Rows for every table that the schema has, so that a copy which leaves a new one behind is noticed."""

from contextlib import closing

from sqlalchemy import inspect, select

from trueup.server.store import schema
from trueup.server.store.database import Database

ROWS = 201  # more than are copied at once


def fill(storage):
    with closing(Database(storage)) as database, database.writing() as transaction:
        for table in set(schema.metadata.sorted_tables) - {schema.key_check}:
            rows = [{column.name: _value(column, number) for column in table.c} for number in range(ROWS)]
            transaction.execute(table.insert(), rows)


def contents(storage):
    """By the tables that the database itself lists."""
    with closing(Database(storage)) as database, database.reading() as transaction:
        names = set(inspect(transaction.connection).get_table_names()) - {"alembic_version"}
        found = {name: set(transaction.execute(select(schema.metadata.tables[name]))) for name in names}
    assert all(found.values())
    return found


def _value(column, number):
    if column.nullable and number % 3 == 0:
        return None
    return {
        "TEXT": f"{column.name} {number} é \\ ' \0 \udcff",
        "BLOB": bytes([0, 255, number]),
        "BOOLEAN": number % 2 == 0,
        "INTEGER": number,
        "BIGINT": 2**62 + number,
        "DOUBLE": 1.8e9 + number / 7,
    }[str(column.type)]
