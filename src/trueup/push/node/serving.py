"""Answers the controller's calls, and passes those for another user on to a process of that user's."""

from __future__ import annotations

import binascii
import contextlib
import json
import os
import sys
from collections.abc import Iterator
from importlib import import_module

from trueup import __version__
from trueup.host import accounts
from trueup.host.commands import which
from trueup.host.garbage import collect_rarely
from trueup.model.diagnostics import TrueupError, explain
from trueup.model.target import dispatch
from trueup.model.values import Json
from trueup.push.node import loader
from trueup.push.node.channel import PASSWORD_PROMPT, PYTHON_ARGUMENTS, READY, Channel, Runtime, frame


class Controller:
    """The other end. It takes over standard input and output, so that nothing that runs can disturb them."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.dup(1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self.gone = False
        self._write(b"%s %s\n" % (READY, __version__.encode()))

    def tell(self, topic: str, data: Json) -> None:
        self.send({"tell": topic, "data": data})

    def ask(self, topic: str, data: Json) -> Json:
        self.send({"ask": topic, "data": data})
        answer = self.receive() or {"error": "the controller has gone"}
        if "error" in answer:
            raise TrueupError(answer["error"])
        return answer["value"]

    def download(self, topic: str, name: str) -> Iterator[bytes]:
        offset = 0
        while chunk := binascii.a2b_base64(self.ask(topic, {"name": name, "offset": offset})):
            offset += len(chunk)
            yield chunk

    def unpacked(self, digest: str) -> str:
        """The folder that holds an archive's files. It is fetched only if it is not in the cache."""
        return loader.cached(digest) or loader.unpack(digest, b"".join(self.download("archive", digest)))

    def send(self, message: Json) -> None:
        self._write(frame(message))

    def receive(self) -> Json:
        """None at the end of the session."""
        size = int.from_bytes(self._input.read(4), "big")
        data = self._input.read(size)
        return json.loads(data) if data and len(data) == size else None

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[os.write(self._output, rest) :]
        except BrokenPipeError:
            self.gone = True  # which must not break off a change half way


def serve(runtime_folder: str | None) -> None:
    """Until the session ends. An installed trueup has no `runtime_folder`, and passes nothing on."""
    collect_rarely()
    controller = Controller()
    with contextlib.closing(_Deputies(runtime_folder or "")) as deputies:
        while request := controller.receive():
            try:
                controller.send(_answer(request, controller, deputies))
            except Exception as error:
                controller.send({"error": explain(error).message})


def _answer(request: Json, controller: Controller, deputies: _Deputies) -> Json:
    user, password = request.pop("become", None) or (None, None)
    if user is not None and accounts.uid_of(user) == os.geteuid():
        user = None
    installed = request.pop("installed", False)
    if user is not None or installed:
        return deputies.relay(request, controller, user, password, installed=installed)
    if request.get("talks"):
        module, _, function = request["call"].partition(":")
        return {"value": getattr(import_module(module), function)(request["payload"], controller)}
    return {"value": dispatch(request["call"], request["payload"])}


class _Deputies:
    """Processes that run as other users, or in the host's installed trueup. They last for the session."""

    def __init__(self, runtime_folder: str) -> None:
        self._folder = runtime_folder
        self._channels: dict[tuple[str | None, bool], Channel] = {}

    def relay(
        self,
        request: Json,
        controller: Controller,
        user: str | None,
        password: str | None,
        *,
        installed: bool,
    ) -> Json:
        key = (user, installed)
        channel = self._channels.pop(key, None) or self._start(user, password, installed=installed)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(channel.close)
            channel.send(request)
            while "data" in (message := channel.receive()):
                controller.send(message)
                if controller.gone:
                    raise TrueupError("the controller has gone")
                if "ask" in message:
                    channel.send(controller.receive())
            on_failure.pop_all()
        self._channels[key] = channel
        return message

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()

    def _start(self, user: str | None, password: str | None, *, installed: bool) -> Channel:
        argv = [installed_trueup(), "session"] if installed else [sys.executable, *PYTHON_ARGUMENTS]
        if user is not None and os.geteuid() == 0 and not which("sudo"):  # root needs nobody's leave
            argv = [
                which("runuser") or "runuser",
                "-u",
                accounts.user_name(accounts.uid_of(user)),
                "--",
                *argv,
            ]
        elif user is not None:
            asking = ["-n"] if password is None else ["-S", "-p", PASSWORD_PROMPT]
            name = f"#{user}" if user.isdecimal() else user
            argv = [which("sudo") or "sudo", *asking, "-H", "-u", name, "--", *argv]
        channel = None
        try:
            channel = Channel(argv, password=password)
            channel.start(None if installed else Runtime(os.path.basename(self._folder), self._archive))
        except TrueupError as error:
            if channel:
                channel.close()
            what = "the installed trueup cannot be used" if installed else f"could not become {user}"
            raise TrueupError(f"{what}: {error.message}") from None
        return channel

    def _archive(self) -> bytes:
        with open(os.path.join(self._folder, loader.ARCHIVE), "rb") as file:
            return file.read()


def installed_trueup() -> str:
    program = which("trueup")
    if program is None:
        raise TrueupError("trueup is not installed there")
    return program
