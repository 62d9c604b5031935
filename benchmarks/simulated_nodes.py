"""Nodes that cost little enough to share a machine with the server that they load.

As a program, it asks a server for catalogs as fast as it can, and prints the rate as JSON.
"""

from __future__ import annotations

import argparse
import asyncio
import gzip
import itertools
import json
import os
import ssl
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import uvloop

from tools.server_rig import catalog_form
from trueup.pki.keys import generate_key, key_to_pem
from trueup.pki.requests import build_request

T = TypeVar("T")

# Stand-ins for a node's name, and for each fact that differs on every check-in. They are swapped in the
# escaped form, because escaping would cost more than the server spends on the request.
_HOST, _VOLATILE = "hostgoeshere", 918273645546372819
_ticks = itertools.count(1)


class Connection:
    """Just enough of HTTP/1.1. Any status but 200 is an error: nothing is retried."""

    def __init__(self, host: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._host, self._reader, self._writer = host, reader, writer
        self.extra_headers = ""
        self.etag = ""  # of the latest reply

    @classmethod
    async def open(cls, address: str, context: ssl.SSLContext) -> Connection:
        host, port = address.split(":")
        return cls(address, *await asyncio.open_connection(host, port, ssl=context, limit=1 << 20))

    async def request(self, method: str, path: str, body: bytes = b"", kind: str = "text/plain") -> bytes:
        """The reply's body, which may be gzipped."""
        accepted = (
            "text/plain" if "puppet-ca" in path else "application/vnd.puppet.rich+json, application/json"
        )
        head = (
            f"{method} {path} HTTP/1.1\r\nHost: {self._host}\r\nX-Puppet-Version: 8.10.0\r\n"
            f"Accept: {accepted}\r\nAccept-Encoding: gzip\r\n{self.extra_headers}"
            f"Content-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        self._writer.write(head.encode() + body)
        headers = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        self.etag = headers.partition(b"\r\netag: ")[2].partition(b"\r\n")[0].decode()
        length = headers.partition(b"\r\ncontent-length:")[2].partition(b"\r\n")[0]
        reply = await self._reader.readexactly(int(length)) if length else await self._chunks()
        if not headers.startswith(b"http/1.1 200"):
            raise RuntimeError(
                f"{method} {path}: {headers.splitlines()[0].decode()}: {plain(reply)[:1000]!r}"
            )
        return reply

    @property
    def dropped(self) -> bool:
        """Servers close connections that have been idle for long."""
        return self._reader.at_eof() or self._writer.is_closing()

    def close(self) -> None:
        self._writer.close()

    async def _chunks(self) -> bytes:
        chunks = []
        while not chunks or chunks[-1]:
            size = int(await self._reader.readline(), 16)
            chunks.append((await self._reader.readexactly(size + 2))[:-2])
        return b"".join(chunks)


class SimulatedNode:
    def __init__(self, host: str, form: bytes, ca_file: Path) -> None:
        self.name = f"{host}.example.com"
        self._host, self._form, self._context = host, form, trusting(ca_file)

    async def enrol(self, connection: Connection) -> None:
        key = generate_key()
        await connection.request(
            "PUT", f"/puppet-ca/v1/certificate_request/{self.name}", build_request(key, self.name)
        )
        signed = await connection.request("GET", f"/puppet-ca/v1/certificate/{self.name}")
        with open(os.memfd_create("identity"), "wb", buffering=0) as file:
            file.write(key_to_pem(key) + plain(signed))
            self._context.load_cert_chain(f"/proc/self/fd/{file.fileno()}")

    async def connect(self, address: str) -> Connection:
        return await Connection.open(address, self._context)

    async def catalog(self, connection: Connection) -> bytes:
        body = self._form.replace(_HOST.encode(), self._host.encode()).replace(
            b"%d" % _VOLATILE, b"%d" % next(_ticks)
        )
        route = f"/puppet/v3/catalog/{self.name}?environment=production"
        return await connection.request("POST", route, body, "application/x-www-form-urlencoded")


def _form(facts: dict[str, Any]) -> bytes:
    name = f"{_HOST}.example.com"
    memory = {**facts["memory"]["system"], "available_bytes": _VOLATILE, "used_bytes": _VOLATILE}
    own = {
        "networking": {**facts["networking"], "fqdn": name, "hostname": _HOST},
        "memory": {**facts["memory"], "system": memory},
        "system_uptime": {**facts["system_uptime"], "seconds": _VOLATILE},
        "load_averages": {**facts["load_averages"], "1m": _VOLATILE},
        "clientcert": name,
    }
    return catalog_form(name, facts | own)


def plain(body: bytes) -> bytes:
    return gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body


def trusting(ca_file: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(ca_file)
    return context


async def for_each(items: Iterable[T], act: Callable[[T], Awaitable[object]], at_once: int) -> None:
    remaining = iter(items)

    async def work() -> None:
        for item in remaining:
            await act(item)

    await asyncio.gather(*(work() for _ in range(at_once)))


async def enrolled(
    count: int, facts: dict[str, Any], address: str, ca_file: Path, first: int = 1
) -> list[SimulatedNode]:
    """The server must sign them unattended."""
    form = _form(facts)
    nodes = [SimulatedNode(f"node{first + index}", form, ca_file) for index in range(count)]
    connection = await Connection.open(address, trusting(ca_file))
    for node in nodes:
        await node.enrol(connection)
    connection.close()
    return nodes


async def _measure(args: argparse.Namespace) -> dict[str, float]:
    nodes = await enrolled(
        args.nodes, json.loads(args.facts.read_text()), args.address, args.ca_file, args.first
    )
    idle: asyncio.Queue[tuple[SimulatedNode, Connection]] = asyncio.Queue()
    for node in nodes:
        idle.put_nowait((node, await node.connect(args.address)))
    last = b""

    async def check_in(_: object) -> None:
        nonlocal last
        node, connection = await idle.get()
        if connection.dropped:
            connection = await node.connect(args.address)
        last = await node.catalog(connection)
        idle.put_nowait((node, connection))

    async def rate(seconds: float) -> float:
        start, count = time.monotonic(), itertools.count()
        await for_each(
            itertools.takewhile(lambda _: time.monotonic() < start + seconds, count), check_in, args.at_once
        )
        return (next(count) - 1) / (time.monotonic() - start)

    await for_each(nodes, check_in, args.at_once)
    await rate(args.warm_up)
    return {"rate": await rate(args.seconds), "resources": len(json.loads(plain(last))["resources"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("ca_file", type=Path)
    parser.add_argument("facts", type=Path)
    for flag, default in {
        "--first": 1,
        "--nodes": 100,
        "--at-once": 8,
        "--warm-up": 5,
        "--seconds": 10,
    }.items():
        parser.add_argument(flag, type=int, default=default)
    print(json.dumps(uvloop.run(_measure(parser.parse_args()))))


if __name__ == "__main__":
    main()
