"""Turns a template and its values into a reply. Everything that is put into a page is escaped."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Mapping
from http import HTTPStatus

import jinja2
from aiohttp import web

from trueup.model.diagnostics import TrueupError
from trueup.server.console import assets, wording
from trueup.server.console.links import link
from trueup.server.errors import UnavailableError
from trueup.server.operators import Role
from trueup.server.web.replies import status_of

# Control characters, and those that reverse the text around them, could make one name pass for another.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Renderer:
    def __init__(self) -> None:
        self._jinja = jinja2.Environment(
            loader=jinja2.PackageLoader("trueup.server.console"),
            autoescape=True,
            auto_reload=False,
            undefined=jinja2.StrictUndefined,
            lstrip_blocks=True,
        )
        self._jinja.globals.update(link=link, asset=assets.address, Role=Role)
        self._jinja.filters.update(wording.FILTERS)

    async def reply(
        self,
        request: web.Request,
        template: str,
        values: Mapping[str, object],
        problem: TrueupError | None = None,
    ) -> web.Response:
        def relink(**changes: object) -> str:
            """This page with other choices, from the start of its list."""
            return link(*request.rel_url.parts[1:], **{**request.query, "page": None, **changes})

        status = HTTPStatus(status_of(problem) if problem else 200)
        given = {"query": request.query, "relink": relink, "status": status, "now": time.time(), **values}
        page = await asyncio.to_thread(self._render, template, given)
        # Not compressed: its size would tell of the form's token, beside text that an attacker can choose.
        response = web.Response(text=page, status=status, content_type="text/html")
        if isinstance(problem, UnavailableError):
            response.headers["Retry-After"] = str(problem.retry_after)
        return response

    def _render(self, template: str, values: Mapping[str, object]) -> str:
        page = self._jinja.get_template(f"{template}.html").render(values)
        return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], page.replace("\r\n", "\n"))
