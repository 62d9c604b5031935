"""How pages and actions are declared, and what each is given."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from aiohttp import web

from trueup.model.diagnostics import FormatError
from trueup.model.values import Json
from trueup.server.client import MAX_PAGE_SIZE
from trueup.server.operators import Operator, Role
from trueup.server.parts import Parts
from trueup.server.web.api.endpoint import Endpoint
from trueup.server.web.api.endpoints import ENDPOINTS
from trueup.server.web.messages import query_number

T = TypeVar("T")

PAGE_SIZE = 50
_MAX_JOURNAL_PAGES = 10


def endpoint(route: str) -> Endpoint:
    """Of the API, by a name such as `GET /nodes/{name}`."""
    return next(each for each in ENDPOINTS if f"{each.method} {each.path}" == route)


class Excerpt(NamedTuple, Generic[T]):
    """One page of a long list."""

    items: Sequence[T]
    number: int
    last: int
    first_item: int
    total: int


class Visit(NamedTuple):
    parts: Parts
    operator: Operator
    request: web.Request

    @property
    def name(self) -> str:
        """What stood for `{name}` in the path."""
        return self.request.match_info.get("name", "")

    def text(self, key: str) -> str:
        return self.request.query.get(key, "").strip()

    def choice(self, key: str, choices: Sequence[str], default: str = "") -> str:
        if self.text(key) and self.text(key) not in choices:
            raise FormatError(f"'{key}' should be one of {', '.join(choices)}")
        return self.text(key) or default

    def excerpt(self, items: Sequence[T]) -> Excerpt[T]:
        last = max(1, math.ceil(len(items) / PAGE_SIZE))
        number = min(max(1, query_number(self.request, "page") or 1), last)
        start = (number - 1) * PAGE_SIZE
        return Excerpt(items[start : start + PAGE_SIZE], number, last, start + 1, len(items))

    async def api(self, route: str, fields: Mapping[str, Json] = {}) -> Json:
        """Asks the API as this operator, about what the page's path names."""
        return await endpoint(route).invoke(self.parts, self.operator, self.name, dict(fields))

    async def items(self, route: str, limit: int = MAX_PAGE_SIZE) -> Json:
        return (await self.api(route, {"limit": limit}))["items"]

    async def latest(self, route: str, fields: Mapping[str, Json]) -> dict[str, object]:
        """A page of a journal, whose length nobody counts."""
        number = min(max(1, query_number(self.request, "page") or 1), _MAX_JOURNAL_PAGES)
        found = await self.api(route, {**fields, "limit": number * PAGE_SIZE})
        return {
            "entries": found["items"][(number - 1) * PAGE_SIZE :],
            "page": number,
            "more": found["next"] is not None,
            "is_last_page": number == _MAX_JOURNAL_PAGES,
        }


class Page(NamedTuple):
    path: str
    template: str
    gather: Callable[[Visit], Awaitable[Mapping[str, object]]]  # what the template is given
    role: Role = Role.VIEWER


class Question(NamedTuple):
    """What an operator is shown before an action is taken."""

    title: str
    consequence: str
    details: Mapping[str, str] = {}
    fixed: Mapping[str, str] = {}  # fields that tie the action to what was shown
    inputs: Mapping[str, str] = {}  # labels of the fields that the operator fills in


class Action(NamedTuple):
    """A GET of `path` asks the question. A POST calls the API, which checks the role and keeps the audit."""

    path: str
    route: str
    verb: str
    ask: Callable[[Visit], Awaitable[Question]]
    back: str  # the page to return to, which may have `{name}`
    done: str  # what that page then says
    destructive: bool = True
    fields: Callable[[Mapping[str, str]], Mapping[str, Json]] = dict  # the API's, from the form's

    @property
    def role(self) -> Role:
        return endpoint(self.route).role
