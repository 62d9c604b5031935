"""A real server on loopback, and nodes that speak to it as stock agents do, for tests and benchmarks."""

from __future__ import annotations

import gzip
import http.client
import json
import ssl
import time
import uuid
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from trueup.model import report_wire
from trueup.model.report import Report
from trueup.operations.local_fleet import LocalFleet
from trueup.pki.keys import generate_key, key_to_pem, load_key
from trueup.pki.requests import build_request
from trueup.server.client import ApiClient

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
TRUEUP_AGENT = {"X-Trueup-Version": "0"}


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    def json(self) -> Any:
        return json.loads(self.body)


class Server:
    def __init__(self, fleet: LocalFleet, code: Path | None, *options: str, name: str = "server") -> None:
        self.fleet, self.code, self.name = fleet, code, name
        self.state_dir = fleet.state_dir(name)
        self.ca_file = self.state_dir / "server/ca.pem"
        client = ApiClient.local(str(self.state_dir))
        self.api, self.items = client.call, client.items
        self._options = ("--console-listen=127.0.0.1:0", *options)  # or a restart would take the usual port
        self.address = "127.0.0.1:0"
        if code:
            (code / "environments/production/manifests").mkdir(parents=True, exist_ok=True)
        self.start()

    def start(self) -> None:
        """Again on the same port, once it has been stopped."""
        self.address = self.fleet.start_server(self.code, *self._options, name=self.name, listen=self.address)

    def stop(self) -> int:
        return self.fleet.stop(self.name)

    @property
    def log(self) -> str:
        return self.fleet.output(self.name)

    def write(self, path: str, content: str | bytes, environment: str = "production") -> Path:
        file = self.code / "environments" / environment / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def node(self, name: str, **token_terms: Any) -> Node:
        """A node that has enrolled."""
        node = Node(self, name)
        reply = node.submit(token=self.api("POST", "tokens", **token_terms)["token"])
        assert reply.status == 200, reply.text
        assert node.collect()
        return node

    def console_link(self, role: str | None = None) -> str:
        return self.api("POST", "console", "links", role=role)["url"]

    def metric(self, sample: str) -> float:
        token = self.api("PUT", "operators", "metrics")["token"]
        page = Node(self, "metrics").request("GET", "/metrics", headers={"Authorization": f"Bearer {token}"})
        samples = dict(line.rsplit(" ", 1) for line in page.text.splitlines() if not line.startswith("#"))
        return float(samples.get(sample, 0))


class Node:
    """It keeps one connection open, until `disconnect`."""

    def __init__(self, server: Server, name: str) -> None:
        self.server, self.name, self.key = server, name, generate_key()
        self.certificate: bytes | None = None
        self._connection: http.client.HTTPSConnection | None = None

    def __del__(self) -> None:
        self.disconnect()

    def at(self, server: Server) -> Node:
        """The same node, connected to another server."""
        twin = Node(server, self.name)
        twin.key, twin.certificate = self.key, self.certificate
        return twin

    def save(self, file: Path) -> None:
        file.write_bytes(key_to_pem(self.key) + self.certificate)

    def load(self, file: Path) -> Node:
        self.key, self.certificate = load_key(file.read_bytes()), file.read_bytes()
        return self

    def context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.server.ca_file)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        if self.certificate:
            file = self.server.state_dir.parent / f"{uuid.uuid4()}.pem"
            self.save(file)
            context.load_cert_chain(file)
            file.unlink()
        return context

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self.server.address, context=self.context(), timeout=60)

    def disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def request(
        self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None
    ) -> Reply:
        self._connection = self._connection or self.connect()
        try:
            self._connection.request(method, path, body, {"Accept-Encoding": "gzip", **(headers or {})})
            response = self._connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException):
            self.disconnect()
            raise
        packed = response.headers.get("Content-Encoding") == "gzip"
        return Reply(response.status, response.headers, gzip.decompress(content) if packed else content)

    def submit(self, token: str | None = None, **asked: Any) -> Reply:
        request, headers = (
            build_request(self.key, self.name, **asked),
            {"X-Trueup-Token": token} if token else {},
        )
        return self.request("PUT", f"/puppet-ca/v1/certificate_request/{self.name}", request, headers)

    def collect(self) -> bool:
        """Fetches its certificate, if that is signed, and shows it from now on."""
        reply = self.request("GET", f"/puppet-ca/v1/certificate/{self.name}")
        if reply.status == 200:
            self.certificate = reply.body
            self.disconnect()
        return reply.status == 200

    def catalog(
        self, facts: Any = None, environment: str = "production", headers: dict[str, str] | None = None
    ) -> Reply:
        body = catalog_form(self.name, facts or {}, environment)
        path = f"/puppet/v3/catalog/{self.name}?environment={environment}"
        return self.request("POST", path, body, FORM | (headers or {}))

    def resources(self, facts: Any = None, environment: str = "production") -> dict[str, Any]:
        """The parameters of each resource in its catalog, apart from stages and classes."""
        reply = self.catalog(facts, environment)
        assert reply.status == 200, reply.text
        return {
            f"{resource['type']}[{resource['title']}]": resource.get("parameters", {})
            for resource in reply.json()["resources"]
            if resource["type"] not in ("Stage", "Class", "Node")
        }

    def file(self, route: str, path: str, environment: str = "production", **query: Any) -> Reply:
        options = urlencode({"environment": environment, **query}, doseq=True)
        return self.request("GET", f"/puppet/v3/{route}/{quote(path, errors='surrogateescape')}?{options}")

    def report(self, headers: dict[str, str] | None = None, **fields: Any) -> Reply:
        body = json.dumps(report_document(self.name, **fields))
        return self.request("PUT", f"/puppet/v3/report/{self.name}", body, headers)


def catalog_form(name: str, facts: Any, environment: str = "production") -> bytes:
    document = json.dumps({"name": name, "values": facts}, separators=(",", ":"))
    form = {
        "facts_format": "application/json",
        "facts": quote(document, safe=""),
        "environment": environment,
        "configured_environment": environment,
        "transaction_uuid": str(uuid.uuid4()),
        "static_catalog": "true",
        "checksum_type": "sha256.sha384.sha512.sha224.md5",
    }
    return urlencode(form).encode()


def report_document(name: str, **fields: Any) -> Any:
    usual = {"host": name, "transaction_uuid": str(uuid.uuid4()), "completed": True, "time": time.time()}
    return report_wire.to_wire(Report(**usual | fields))
