"""Reading a table that only grows, newest first and a page at a time."""

from __future__ import annotations

from typing import Any, TypeVar

from sqlalchemy import Column, Select

Query = TypeVar("Query", bound=Select[Any])

# A row's time and its id. Unlike an offset, it holds while rows are added and expire.
Position = tuple[float, str]


def newest_first(query: Query, time: Column[float], after: Position | None) -> Query:
    """The rows that follow `after` in that order."""
    row_id = time.table.c.id
    if after:
        query = query.where(time <= after[0], (time < after[0]) | (row_id < after[1]))
    return query.order_by(time.desc(), row_id.desc())
