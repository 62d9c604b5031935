"""The one way in which the API gives a list: `items`, and in `next` the cursor for the page that follows."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from trueup.model.diagnostics import FormatError
from trueup.model.values import Json
from trueup.server.client import MAX_PAGE_SIZE
from trueup.server.operators import Role
from trueup.server.store.journals import Position
from trueup.server.web.api.endpoint import Call, Endpoint, Field, Handler, list_of, shape

T = TypeVar("T")

_USUAL_SIZE = 100
_MAX_INNER_ITEMS = 100
_FIELDS = {
    "limit": Field(int, f"Items in a page; {_USUAL_SIZE} by default, and at most {MAX_PAGE_SIZE}."),
    "cursor": Field(str, "The `next` of the page before."),
}


class Window(NamedTuple):
    """The part of a list that is asked for."""

    size: int
    after: Position | None

    @classmethod
    def of(cls, call: Call) -> Window:
        size, cursor = call.fields.get("limit", _USUAL_SIZE), call.fields.get("cursor")
        if not 0 < size <= MAX_PAGE_SIZE:
            raise FormatError(f"'limit' should be between 1 and {MAX_PAGE_SIZE}")
        return cls(size, _position(cursor) if cursor else None)

    @property
    def wanted(self) -> int:
        """One more than is shown, which tells whether a page follows."""
        return self.size + 1

    def page(
        self, rows: Sequence[T], position: Callable[[T], Position], describe: Callable[[T], Json]
    ) -> Json:
        """`rows` are in order, and begin where the window does."""
        shown = rows[: self.size]
        cursor = _cursor(position(shown[-1])) if len(rows) > self.size else None
        return {"items": list(map(describe, shown)), "next": cursor}

    def sorted_page(
        self, rows: Iterable[T], position: Callable[[T], Position], describe: Callable[[T], Json]
    ) -> Json:
        """`rows` are the whole list."""
        following = (row for row in rows if self.after is None or position(row) > self.after)
        return self.page(sorted(following, key=position), position, describe)


def by_name(call: Call, named: Mapping[str, T], describe: Callable[[str, T], Json]) -> Json:
    return Window.of(call).sorted_page(
        named, lambda name: (0, name), lambda name: describe(name, named[name])
    )


def listing(
    path: str, role: Role, handler: Handler, item: Json, filters: Mapping[str, Field] = {}
) -> Endpoint:
    reply = shape(items=list_of(item), next="string?")
    return Endpoint("GET", path, role, handler, reply, {**filters, **_FIELDS})


def abridged(value: Json, length: int) -> Json:
    """With long texts and lists cut, so that what one node sent cannot make a page too large to hold."""
    if isinstance(value, dict):
        return {key: abridged(item, length) for key, item in value.items()}
    if isinstance(value, list):
        return [abridged(item, length) for item in value[:_MAX_INNER_ITEMS]]
    return f"{value[:length]}…" if isinstance(value, str) and len(value) > length else value


def _cursor(position: Position) -> str:
    return base64.urlsafe_b64encode(f"{position[0]!r} {position[1]}".encode()).decode()


def _position(cursor: str) -> Position:
    try:
        number, name = base64.urlsafe_b64decode(cursor).decode().split(" ", 1)
        return float(number), name
    except ValueError:
        raise FormatError("'cursor' should be the `next` of an earlier page") from None
