"""How an endpoint is declared. The routes, the checks on input and the OpenAPI description come from this."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from aiohttp import web

from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.server.operators import Operator, Role
from trueup.server.parts import Parts
from trueup.server.store import audit
from trueup.server.store.database import Transaction
from trueup.server.web.messages import json_reply, query_number, read_json

T = TypeVar("T")

MAX_BODY_BYTES = 1024 * 1024
_MAX_DIGITS = 15  # which every database and every reader of JSON holds exactly
_MAX_SECONDS = 100 * 365 * 86400

log = logging.getLogger(__name__)


class Field(NamedTuple):
    kind: type  # str, int, bool, list or dict
    description: str
    required: bool = False
    choices: Sequence[str] = ()
    item: Json = None  # the schema of a list's items, unless they are strings


class Call(NamedTuple):
    parts: Parts
    operator: Operator
    name: str  # what stood for `{name}` in the path
    fields: dict[str, Json]  # of the query for a GET, else of the body; of the declared types, and none null

    def seconds(self, key: str) -> int | None:
        seconds: int | None = self.fields.get(key)
        if seconds is not None and not 0 < seconds <= _MAX_SECONDS:
            raise FormatError(f"'{key}' should be between a second and a hundred years")
        return seconds

    async def change(
        self,
        action: audit.Action,
        work: Callable[[Transaction], T],
        subject: str | None = None,
        detail: str = "",
    ) -> T:
        """Makes a change and its audit entry, or neither. The subject is by default what the path names."""

        def audited(transaction: Transaction) -> T:
            result = work(transaction)
            audit.record(transaction, self.operator.name, action, subject or self.name, detail)
            return result

        return await self.parts.store.write(audited)


Handler = Callable[[Call], Awaitable[Json]]


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    role: Role
    handler: Handler  # its name and docstring are published, as the operation's id and summary
    reply: Json  # a JSON Schema
    fields: Mapping[str, Field] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"/api/v1{self.path}"

    async def answer(self, parts: Parts, request: web.Request, operator: Operator) -> web.Response:
        given = self._query(request) if self.method == "GET" else await read_json(request, MAX_BODY_BYTES)
        reply = await self.invoke(parts, operator, request.match_info.get("name", ""), given)
        return json_reply(reply, headers={"Cache-Control": "no-store"})

    async def invoke(self, parts: Parts, operator: Operator, name: str, given: Json) -> Json:
        """The one way in, for the API's routes and for the console."""
        operator.require(self.role)
        fields = self._checked(given)
        reply = await self.handler(Call(parts, operator, name, fields))
        if self.method != "GET" and self.role is not Role.VIEWER:  # a viewer's POST only asks
            log.info("%s: %s %s", operator.name, self.method, self.url.replace("{name}", name))
        return reply

    def _checked(self, given: Json) -> dict[str, Json]:
        checked = Document(given, "the request")
        if unknown := sorted(given.keys() - self.fields.keys()):
            raise FormatError(
                f"this takes no {unknown[0]!r}", hint=f"it takes: {', '.join(self.fields) or 'nothing'}"
            )
        fields = {}
        for key, declared in self.fields.items():
            value: Json = (checked.required if declared.required else checked.optional)(key, declared.kind)
            if value is None:
                continue
            if declared.kind is int and (isinstance(value, bool) or abs(value) >= 10**_MAX_DIGITS):
                raise FormatError(f"'{key}' should be a whole number of at most {_MAX_DIGITS} digits")
            if declared.kind is list and declared.item is None:
                checked.strings(key)
            if declared.choices and value not in declared.choices:
                raise FormatError(f"'{key}' should be one of: {', '.join(declared.choices)}")
            fields[key] = value
        return fields

    def _query(self, request: web.Request) -> dict[str, Json]:
        given: dict[str, Json] = dict(request.query)
        for key in given.keys() & self.fields.keys():
            if self.fields[key].kind is int:
                given[key] = query_number(request, key)
        return given


def shape(**properties: Json) -> Json:
    """The schema of an object. A property is a schema, or the name of a type, with `?` if it may be null."""
    return {
        "type": "object",
        "properties": {name: _schema(kind) for name, kind in properties.items()},
        "required": list(properties),
    }


def open_shape(**properties: Json) -> Json:
    """An object with further keys, which are not ours to promise: a node's, or those of Puppet's formats."""
    return shape(**properties) | {"additionalProperties": True}


def list_of(item: Json) -> Json:
    return {"type": "array", "items": _schema(item)}


def _schema(kind: Json) -> Json:
    if not isinstance(kind, str):
        return kind
    name = kind.removesuffix("?")
    schema: dict[str, Json] = {"type": "string", "format": "date-time"} if name == "time" else {"type": name}
    return schema if name == kind else schema | {"type": [schema["type"], "null"]}
