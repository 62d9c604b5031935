"""A visitor to the console who keeps cookies as a browser does, for tests and benchmarks."""

from __future__ import annotations

import contextlib
import http.client
import re
import ssl
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

from tools.server_rig import FORM, Reply, Server


class Visitor:
    def __init__(self, server: Server, context: ssl.SSLContext | None = None) -> None:
        self.address = urlsplit(server.console_link()).netloc
        self.cookies: dict[str, str] = {}
        self._context = context or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if context is None:
            self._context.load_verify_locations(server.ca_file)

    def get(self, path: str, headers: dict[str, str] | None = None) -> Reply:
        return self._request("GET", path, None, headers or {})

    def post(self, path: str, fields: dict[str, str], origin: str | None = None) -> Reply:
        """An empty `origin` sends none."""
        origin = f"https://{self.address}" if origin is None else origin
        return self._request("POST", path, urlencode(fields), FORM | ({"Origin": origin} if origin else {}))

    def hidden_fields(self, path: str) -> dict[str, str]:
        return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)">', self.get(path).text))

    def submit(self, path: str, **fields: str) -> Reply:
        """Loads the form at `path`, and sends it."""
        return self.post(path, self.hidden_fields(path) | fields)

    def signed_in(self, token: str) -> Visitor:
        reply = self.submit("/login", token=token)
        assert reply.status == 303, reply.text
        return self

    def _request(self, method: str, path: str, body: str | None, headers: dict[str, str]) -> Reply:
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        connection = http.client.HTTPSConnection(self.address, context=self._context, timeout=60)
        with contextlib.closing(connection):
            connection.request(method, path, body, {"Cookie": cookies, **headers})
            response = connection.getresponse()
            reply = Reply(response.status, response.headers, response.read())
        for header in reply.headers.get_all("Set-Cookie", []):
            for name, cookie in SimpleCookie(header).items():
                self.cookies[name] = cookie.coded_value
                if cookie["max-age"] == "0":
                    del self.cookies[name]
        return reply
