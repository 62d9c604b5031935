"""What keeps other sites from reading the console, or from acting through an operator's browser."""

from __future__ import annotations

import hmac
import re

from aiohttp import web

from trueup.server.errors import ForbiddenError
from trueup.server.web.messages import parse_form, read_body

SESSION_COOKIE = "__Host-trueup"
LOGIN_COOKIE = "__Host-trueup-login"  # what the login form's token is tied to, as there is no session yet
NOTICE_COOKIE = "__Host-trueup-done"

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # `no-referrer` would also blank the Origin of our own forms
    "Server": "trueup",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_MAX_FORM_BYTES = 64 * 1024


def set_cookie(response: web.StreamResponse, name: str, value: str, seconds: float | None = None) -> None:
    # Lax, so that a link from a chat opens signed in. No GET changes anything.
    max_age = None if seconds is None else int(seconds)
    response.set_cookie(name, value, max_age=max_age, secure=True, httponly=True, samesite="Lax")


def form_token(secret: str) -> str:
    """Only a page that was sent to the holder of the cookie `secret` has this."""
    return hmac.new(secret.encode(errors="replace"), b"form", "sha256").hexdigest()


async def read_own_form(request: web.Request, cookie: str) -> dict[str, str]:
    """The fields of a form, if it came from one of the console's own pages."""
    if request.headers.get("Origin") != f"https://{request.host}":
        raise ForbiddenError(
            "the form was not sent from the console's own address",
            hint="a proxy in front of the console must pass the Host and Origin headers on",
        )
    fields = parse_form(await read_body(request, _MAX_FORM_BYTES))
    secret = request.cookies.get(cookie)
    if not (secret and hmac.compare_digest(fields.pop("csrf", b""), form_token(secret).encode())):
        raise ForbiddenError("the form is out of date", hint="load its page again, with cookies allowed")
    return {name: value.decode(errors="replace") for name, value in fields.items()}


def own_path(target: str) -> str:
    """`target` if no browser could take it for another site's address, or else the first page."""
    return target if re.fullmatch(r"/(?![/\\])[!-\[\]-~]*", target) else "/"
