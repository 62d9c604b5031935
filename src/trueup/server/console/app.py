"""The console's routes: signing in and out, and the guard around every page and action."""

from __future__ import annotations

import logging
import secrets
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from aiohttp import web
from aiohttp.typedefs import Handler

from trueup.model.diagnostics import TrueupError
from trueup.server.console import assets, protection, sections
from trueup.server.console.links import link
from trueup.server.console.protection import LOGIN_COOKIE, NOTICE_COOKIE, SESSION_COOKIE
from trueup.server.console.sessions import lifetime
from trueup.server.console.visit import Action, Page, Visit
from trueup.server.errors import NotFoundError, RateLimitError, UnauthenticatedError, UnavailableError
from trueup.server.operators import Role
from trueup.server.parts import Parts
from trueup.server.store import certificates, rollouts
from trueup.server.store.database import Transaction
from trueup.server.web.limits import RateLimit
from trueup.server.web.replies import status_of

if TYPE_CHECKING:
    from trueup.server.console.rendering import Renderer

LOGINS_A_MINUTE = 10  # that fail, from one address
_REFRESH_HEADER = "X-Trueup-Refresh"
_NOTICE_SECONDS = 30

log = logging.getLogger(__name__)


def make_console(parts: Parts) -> web.Application:
    console = _Console(parts)
    app = web.Application(middlewares=[console.replying])
    app.add_routes(
        [
            web.get("/static/{name}", assets.serve),
            web.get("/login", console.login_form),
            web.post("/login", console.sign_in),
            web.post("/logout", console.guard(Role.VIEWER, console.sign_out)),
        ]
    )
    for action in sections.ACTIONS:
        app.router.add_get(action.path, console.guard(action.role, partial(console.ask, action)))
        app.router.add_post(action.path, console.guard(action.role, partial(console.act, action)))
    for page in sections.PAGES:
        app.router.add_get(page.path, console.guard(page.role, partial(console.show, page)))
    app.router.add_route("*", "/{path:.*}", console.guard(Role.VIEWER, _no_such_page))
    return app


class _Console:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._logins = RateLimit(LOGINS_A_MINUTE)
        self._requests = RateLimit(parts.settings.rate_limit)

    @web.middleware
    async def replying(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self._requests.charge(f"the address {request.remote}")
            response = await handler(request)
        except Exception as error:
            response = await self._failure(request, error, {})
        response.headers.update(protection.HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def guard(self, role: Role, handler: Callable[[Visit], Awaitable[web.Response]]) -> Handler:
        async def guarded(request: web.Request) -> web.Response:
            self._parts.store.check_current()
            secret, refreshing = request.cookies.get(SESSION_COOKIE), _REFRESH_HEADER in request.headers
            operator = await self._parts.sessions.resume(secret, refreshing=refreshing) if secret else None
            if operator is None:
                wanted = request.raw_path if request.method == "GET" and request.raw_path != "/" else None
                return _redirect(link("login", next=wanted))
            visit = Visit(self._parts, operator, request)
            try:
                operator.require(role)
                return await handler(visit)
            except TrueupError as error:
                return await self._failure(request, error, await _frame(visit))

        return guarded

    async def login_form(self, request: web.Request, problem: TrueupError | None = None) -> web.Response:
        secret = request.cookies.get(LOGIN_COOKIE, "")
        if not (secret.isascii() and secret.isalnum()):
            secret = secrets.token_hex(32)
        values = {"csrf": protection.form_token(secret), "problem": problem}
        response = await self._renderer.reply(request, "login", values, problem)
        protection.set_cookie(response, LOGIN_COOKIE, secret)
        return response

    async def sign_in(self, request: web.Request) -> web.Response:
        form, client = await protection.read_own_form(request, LOGIN_COOKIE), f"the address {request.remote}"
        self._parts.store.check_current()
        try:
            self._logins.charge(client)
            token = form.get("token", "").strip().rpartition("#")[2]  # a whole link may be pasted
            secret, operator = await self._parts.sessions.sign_in(token, request.remote or "")
        except (UnauthenticatedError, RateLimitError) as error:
            log.warning("refused a sign-in to the console from %s: %s", request.remote, error)
            return await self.login_form(request, error)
        self._logins.refund(client)
        if former := request.cookies.get(SESSION_COOKIE):
            await self._parts.sessions.sign_out(former)
        response = _redirect(protection.own_path(request.query.get("next", "")))
        protection.set_cookie(response, SESSION_COOKIE, secret, lifetime(operator.role).absolute)
        return response

    async def sign_out(self, visit: Visit) -> web.Response:
        await protection.read_own_form(visit.request, SESSION_COOKIE)
        await self._parts.sessions.sign_out(visit.request.cookies[SESSION_COOKIE])
        response = _redirect("/login")
        protection.set_cookie(response, SESSION_COOKIE, "", 0)
        return response

    async def show(self, page: Page, visit: Visit) -> web.Response:
        # The cookie only picks among the console's own sentences.
        done = visit.request.cookies.get(NOTICE_COOKIE)
        notice = next((action.done for action in sections.ACTIONS if action.path == done), None)
        values = {**await page.gather(visit), **await _frame(visit), "notice": notice}
        response = await self._renderer.reply(visit.request, page.template, values)
        if done:
            protection.set_cookie(response, NOTICE_COOKIE, "", 0)
        return response

    async def ask(self, action: Action, visit: Visit) -> web.Response:
        values = {"action": action, "question": await action.ask(visit), "back": _back(action, visit)}
        return await self._renderer.reply(visit.request, "confirm", values | await _frame(visit))

    async def act(self, action: Action, visit: Visit) -> web.Response:
        form = await protection.read_own_form(visit.request, SESSION_COOKIE)
        await visit.api(action.route, action.fields(form))
        response = _redirect(_back(action, visit))
        protection.set_cookie(response, NOTICE_COOKIE, action.path, _NOTICE_SECONDS)
        return response

    @cached_property
    def _renderer(self) -> Renderer:
        from trueup.server.console.rendering import Renderer  # Jinja would slow every server's start

        return Renderer()

    async def _failure(
        self, request: web.Request, error: Exception, frame: Mapping[str, object]
    ) -> web.Response:
        if isinstance(error, web.HTTPException | ConnectionError):
            error = TrueupError("the request did not arrive whole")
        elif not isinstance(error, TrueupError):
            log.error("internal error in %s %s", request.method, request.path[:200], exc_info=error)
            error = UnavailableError("internal error", hint="the server's log has more")
        elif status_of(error) == 403:
            log.warning(
                "refused %s %s from %s: %s", request.method, request.path[:200], request.remote, error
            )
        return await self._renderer.reply(request, "error", {**frame, "problem": error}, error)


async def _frame(visit: Visit) -> dict[str, object]:
    """What surrounds every page."""
    token = protection.form_token(visit.request.cookies[SESSION_COOKIE])
    return {"operator": visit.operator, "csrf": token, **await visit.parts.store.read(_outstanding)}


def _outstanding(transaction: Transaction) -> dict[str, object]:
    return {
        "waiting_requests": certificates.count_requests(transaction),
        "waiting_rollouts": sum(each.needs_approval for each in rollouts.in_state(transaction, ["waiting"])),
        "freeze": rollouts.frozen(transaction),
    }


async def _no_such_page(visit: Visit) -> web.Response:
    raise NotFoundError("there is no such page")


def _back(action: Action, visit: Visit) -> str:
    return link(*(visit.name if part == "{name}" else part for part in action.back.split("/")[1:]))


def _redirect(path: str) -> web.Response:
    return web.Response(status=303, headers={"Location": path})
