"""A compile worker: `python -m trueup.server.compile.worker`, with a socket to the server as its input."""

from __future__ import annotations

import base64
import functools
import gc
import itertools
import json
import os
import pwd
import resource
import socket
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

from trueup.model import values
from trueup.model.catalog import CatalogResource
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.values import Json, Value
from trueup.plan.footprint import take_footprint
from trueup.puppet.environment import Environment
from trueup.puppet.fleet import ExportedResource
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions, Limits
from trueup.server.compile import sandbox
from trueup.server.compile.frames import LENGTH, frame

if TYPE_CHECKING:
    from trueup.puppet.compiler.compiler import Compiler

_ENVIRONMENTS_KEPT = 8
_MAX_MESSAGES = 100
_OBJECTS_BEFORE_COLLECTING = 500_000
_COMPILES_BETWEEN_FULL_COLLECTIONS = 50


class Server:
    """The other end of the socket. It is also the compiler's `Fleet`, as a worker has no database."""

    def __init__(self, link: socket.socket) -> None:
        self._link = link
        self._incoming = link.makefile("rb")

    def receive(self) -> Json:
        (length,) = LENGTH.unpack(self._read(LENGTH.size))
        return json.loads(self._read(length))

    def send(self, message: Json) -> None:
        try:
            self._link.sendall(frame(message))
        except ConnectionError:
            _leave()

    def exported_resources(self, type_name: str, except_node: str) -> Sequence[ExportedResource]:
        """The server knows whose compile this is, and leaves that node's own out."""
        return [
            ExportedResource(node, CatalogResource.from_wire(entry))
            for node, entries in self.ask("exports", type_name)
            for entry in entries
        ]

    def query(self, query: Value) -> Value:
        return self.ask("query", values.to_wire(query))

    def ask(self, question: str, about: Json) -> Json:
        self.send({"ask": question, "about": about})
        reply = self.receive()
        if "error" in reply:
            raise TrueupError(reply["error"])
        return reply["answer"]

    def _read(self, size: int) -> bytes:
        try:
            data = self._incoming.read(size)
        except ConnectionError:
            _leave()
        return data if len(data) == size else _leave()


def _leave() -> NoReturn:
    """The server is gone. An exception could be caught by the code that is being compiled."""
    os._exit(0)


class Worker:
    def __init__(self, server: Server, setup: Json, covers: sandbox.Covers | None) -> None:
        self._server = server
        self.options = CompileOptions(
            strict=setup["strict"],
            hiera_config=setup["hiera_config"],
            cache_dir=setup["code_cache"],
            storeconfigs=True,
            limits=Limits(seconds=setup["seconds"]),
            is_hidden=covers.hide if covers else None,
        )
        self._compiler_for = functools.lru_cache(_ENVIRONMENTS_KEPT)(self._new_compiler)

    def serve(self) -> None:
        # Nearly all that a compile makes lives until its end, so the collector runs then, and not during it.
        gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
        for count in itertools.count(1):
            job = self._server.receive()
            messages: list[Diagnostic] = []
            try:
                reply = self.work(job, messages)
            except TrueupError as error:
                reply = {"error": error.diagnostic.render()}
            notes = [[message.severity, str(message)] for message in messages[:_MAX_MESSAGES]]
            self._server.send({**reply, "messages": notes})
            gc.collect(0 if count % _COMPILES_BETWEEN_FULL_COLLECTIONS else 2)

    def work(self, job: Json, messages: list[Diagnostic]) -> Json:
        environment = environment_from_wire(job["environment"])
        result = self._compiler_for(environment).compile(
            Node(**job["node"]), fleet=self._server, on_message=messages.append
        )
        catalog, record = result.catalog, result.record
        catalog.drop_exports()
        footprint = take_footprint(record, catalog, environment, self.options)
        if environment.immutable and environment.root:
            record = record.without_files_under(environment.root)
        return {
            "catalog": catalog.to_wire(mark_secrets=True),
            "exports": [entry.to_wire(mark_secrets=True) for entry in result.exports],
            "record": record.to_wire(),
            "footprint": footprint and base64.b64encode(footprint).decode(),
        }

    def _new_compiler(self, environment: Environment) -> Compiler:
        # Imported late, so that the server learns quickly whether its workers can start.
        from trueup.puppet.compiler.compiler import Compiler

        return Compiler(environment, self.options)


def environment_from_wire(fields: Json) -> Environment:
    return Environment(**{**fields, "modulepath": tuple(fields["modulepath"])})


def _give_up_root(setup: Json) -> sandbox.Covers | None:
    covered = sandbox.enter(pwd.getpwnam(setup["user"]), setup["paths"], [setup["code_cache"]])
    return sandbox.Covers(covered, [*setup["paths"], *setup["folders"]]) if covered else None


def main(kind: type[Worker] = Worker) -> None:
    server = Server(socket.socket(fileno=os.dup(0)))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    setup = server.receive()
    try:
        resource.setrlimit(resource.RLIMIT_DATA, (setup["memory"], setup["memory"]))
        worker = kind(server, setup, _give_up_root(setup) if setup["user"] else None)
    except (TrueupError, OSError, ValueError) as error:
        server.send({"error": error.diagnostic.render() if isinstance(error, TrueupError) else str(error)})
        return
    server.send({"ready": True})
    try:
        worker.serve()
    except MemoryError:
        cause = f"the compile needed more than the {setup['memory'] >> 20} MiB that --compile-memory allows"
    except RecursionError:
        cause = "the code, its data or the node's facts are nested too deeply"
    # Out here the exception is gone, and with it whatever filled the memory.
    server.send({"error": cause, "last": True})


if __name__ == "__main__":
    main()
