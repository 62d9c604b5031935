"""Brings a database's tables up to date."""

from __future__ import annotations

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from trueup.server.errors import NewerFormatError
from trueup.server.store.schema import REVISION


def stored_revision(connection: Connection) -> str | None:
    """None for a database that trueup has never used. Revisions are numbers of four digits."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    return check_format(connection)


def check_format(connection: Connection) -> str | None:
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision > REVISION:
        raise NewerFormatError("this database", revision, REVISION)
    return revision


def upgrade(connection: Connection) -> None:
    if stored_revision(connection) == REVISION:
        return
    # Importing Alembic takes longer than all the rest of a start.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, REVISION)
