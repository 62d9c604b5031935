"""HTTP requests, with proxies, credentials and redirects."""

from __future__ import annotations

import base64
import contextlib
import http.client
import netrc
import os
import socket
import ssl
import tempfile
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

from trueup import __version__
from trueup.host.files import CHUNK_SIZE
from trueup.model.diagnostics import LimitError, TrueupError

_SMALL_LIMIT = 64 << 20  # of an answer that is held in memory

Response = Any  # urllib's, whatever its status


class NoAnswer(TrueupError):
    """The server could not be reached, or broke off."""


class _Redirects(urllib.request.HTTPRedirectHandler):
    def __init__(self, policy: str) -> None:
        self._policy = policy

    def redirect_request(
        self, req: urllib.request.Request, fp: IO[bytes], code: int, msg: str, headers: Any, newurl: str
    ) -> urllib.request.Request | None:
        method = req.get_method()
        if self._policy in ("no", "none") or (self._policy == "safe" and method not in ("GET", "HEAD")):
            return None
        if code in (307, 308) or method == "HEAD":
            return urllib.request.Request(newurl, req.data, req.headers, method=method)
        kept = {name: value for name, value in req.headers.items() if not name.startswith("Content-")}
        return urllib.request.Request(newurl, headers=kept)

    def http_error_308(self, *arguments: Any) -> Any:  # Python 3.9 lacks it
        return self.http_error_302(*arguments)


class _Https(urllib.request.HTTPSHandler):
    """Loading the system's authorities is slow, so it waits until a request needs them."""

    def __init__(self, tls: Callable[[], ssl.SSLContext]) -> None:
        urllib.request.AbstractHTTPHandler.__init__(self)
        self._tls = tls

    def https_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(http.client.HTTPSConnection, req, context=self._tls())


class Client(NamedTuple):
    """The fields have the names of the arguments of Ansible's modules."""

    environment: Mapping[str, str]  # which names proxies
    timeout: int = 10
    validate_certs: bool = True
    use_proxy: bool = True
    use_netrc: bool = True
    url_username: str | None = None
    url_password: str | None = None
    force_basic_auth: bool = False
    client_cert: str | None = None
    client_key: str | None = None
    ca_path: str | None = None
    ciphers: Sequence[str] | None = None
    http_agent: str = f"trueup/{__version__}"
    follow_redirects: str = "all"
    unredirected_headers: Sequence[str] = ()

    @contextlib.contextmanager
    def open(
        self, url: str, method: str = "GET", headers: Mapping[str, object] = {}, body: bytes | None = None
    ) -> Iterator[Response]:
        """Any status is an answer. Credentials never follow a redirect."""
        address = without_credentials(url)
        request = urllib.request.Request(address, body, {"User-Agent": self.http_agent}, method=method)
        private = {"authorization", *(name.lower() for name in self.unredirected_headers)}
        for name, value in {**self._authorization(url), **headers}.items():
            add = request.add_unredirected_header if name.lower() in private else request.add_header
            add(name, str(value))
        try:
            with contextlib.closing(self._send(request)) as response:
                yield response
        except (urllib.error.URLError, http.client.HTTPException, ConnectionError, socket.timeout) as error:
            raise NoAnswer(f"no answer from {address}: {getattr(error, 'reason', error)}") from None

    def read(self, url: str) -> bytes:
        with self.open(url) as response:
            return content_of(require_success(response))

    def _send(self, request: urllib.request.Request) -> Response:
        handlers = [
            _Redirects(self.follow_redirects),
            urllib.request.ProxyHandler(self._proxies(request.host)),
        ]
        if self.url_username:
            passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
            passwords.add_password(None, request.host, self.url_username, self.url_password or "")
            handlers += [
                urllib.request.HTTPBasicAuthHandler(passwords),
                urllib.request.HTTPDigestAuthHandler(passwords),
            ]
        opener = urllib.request.build_opener(*handlers, _Https(self._tls))
        try:
            return opener.open(request, timeout=self.timeout)
        except urllib.error.HTTPError as answer:
            return answer
        except OSError as error:
            raise urllib.error.URLError(getattr(error, "reason", error)) from None

    def _tls(self) -> ssl.SSLContext:
        if self.validate_certs:
            context = ssl.create_default_context(cafile=self.ca_path)
        else:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if self.client_cert:
            context.load_cert_chain(self.client_cert, self.client_key)
        if self.ciphers:
            context.set_ciphers(":".join(self.ciphers))
        return context

    def _proxies(self, host: str) -> dict[str, str]:
        variables = {name.lower(): value for name, value in sorted(self.environment.items())}
        name = host.rpartition(":")[0] or host
        exempt = [entry.strip().lstrip(".") for entry in variables.get("no_proxy", "").split(",")]
        if not self.use_proxy or any(
            entry in ("*", host, name) or name.endswith(f".{entry}") for entry in exempt
        ):
            return {}
        return {scheme: proxy for scheme in ("http", "https") if (proxy := variables.get(f"{scheme}_proxy"))}

    def _authorization(self, url: str) -> dict[str, str]:
        parts = urllib.parse.urlsplit(url)
        credentials = urllib.parse.unquote(parts.netloc.rpartition("@")[0])
        if self.url_username:
            credentials = f"{self.url_username}:{self.url_password or ''}" if self.force_basic_auth else ""
        elif self.use_netrc and not credentials:
            with contextlib.suppress(OSError, netrc.NetrcParseError):
                login = netrc.netrc(self.environment.get("NETRC")).authenticators(parts.hostname or "")
                credentials = f"{login[0]}:{login[2]}" if login else ""
        return (
            {"Authorization": f"Basic {base64.b64encode(credentials.encode()).decode()}"}
            if credentials
            else {}
        )


def without_credentials(url: str) -> str:
    parts = urllib.parse.urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def status_of(response: Response) -> int:
    return int(response.status or 200)  # a file: URL has none


def require_success(response: Response) -> Response:
    if status_of(response) >= 300:
        raise TrueupError(f"{response.url} answered {response.status} {response.reason}")
    return response


def chunks_of(response: Response) -> Iterator[bytes]:
    while chunk := response.read(CHUNK_SIZE):
        yield chunk
    if missing := getattr(response, "length", None):
        raise NoAnswer(f"{response.url} ended {missing} bytes early")


def content_of(response: Response, limit: int = _SMALL_LIMIT) -> bytes:
    content = bytearray()
    for chunk in chunks_of(response):
        content += chunk
        if len(content) > limit:
            raise LimitError(f"the answer of {response.url} is larger than {limit >> 20} MiB")
    return bytes(content)


def name_of(response: Response) -> str:
    """What to call the answer in a directory."""
    name = response.headers.get_filename() or urllib.parse.urlsplit(response.url).path
    return os.path.basename(name).lstrip(".") or "index.html"


@contextlib.contextmanager
def saved(response: Response, folder: str | None = None, suffix: str = "") -> Iterator[str]:
    """The path of a temporary file with the body."""
    with tempfile.NamedTemporaryFile(suffix=suffix, prefix="trueup-", dir=folder) as file:
        file.writelines(chunks_of(response))
        file.flush()
        yield file.name


@contextlib.contextmanager
def downloaded(client: Client, url: str, suffix: str = "") -> Iterator[str]:
    with client.open(url) as response, saved(require_success(response), suffix=suffix) as path:
        yield path
