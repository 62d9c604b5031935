"""A child process that holds the far end of a session: `ssh` on the controller, `sudo` on a host.

Once it is ready, each message is a JSON object after four bytes of length. Nothing that it sends is trusted.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import select
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from trueup import __version__
from trueup.model.diagnostics import FormatError, LimitError, TrueupError
from trueup.model.values import Json
from trueup.push.node import loader

MAX_ANSWER_BYTES = 64 << 20  # in all the messages that follow one of ours
READY = b"trueup-ready"
PASSWORD_PROMPT = "trueup-password:"
OLD_PYTHON = 90  # an exit status

_STARTED = b"trueup-started"
_START_SECONDS = 120.0
_END_SECONDS = 5.0
_LOOK_SECONDS = 0.001
_MAX_GREETING_BYTES = 1 << 20  # login scripts may print
_KEPT_COMPLAINT_BYTES = 2000
_READ_SIZE = 1 << 16

# It has one line and only double quotes, so that any login shell passes it on unharmed.
PYTHON_ARGUMENTS = (
    "-I",
    "-c",
    f"import sys;sys.version_info<(3,9) and sys.exit({OLD_PYTHON});"
    f'print("{_STARTED.decode()}",flush=True);i=sys.stdin.buffer;exec(i.read(int(i.readline())))',
)


class Runtime(NamedTuple):
    digest: str
    archive: Callable[[], bytes]


class Ended(TrueupError):
    """The process has gone. The message is the last of what it said."""

    def __init__(self, said: str, status: int) -> None:
        super().__init__(said or f"it ended with the status {status}")
        self.status = status


def frame(message: Json) -> bytes:
    data = json.dumps(message, separators=(",", ":")).encode()
    return len(data).to_bytes(4, "big") + data


class Channel:
    def __init__(
        self, argv: Sequence[str], *, env: Mapping[str, str] | None = None, password: str | None = None
    ) -> None:
        """`password` answers PASSWORD_PROMPT, once."""
        pipe = subprocess.PIPE
        try:
            self._process = process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, env=env)
        except OSError as error:
            raise TrueupError(f"{argv[0]} could not start: {error.strerror}") from None
        self._pipes = [pipe for pipe in (process.stdin, process.stdout, process.stderr) if pipe]
        self._input, self._output, self._errors = (pipe.fileno() for pipe in self._pipes)
        os.set_blocking(self._input, False)
        self._poller = select.poll()
        self._poller.register(self._output, select.POLLIN)
        self._poller.register(self._errors, select.POLLIN)
        self._unsent, self._received, self._said = bytearray(), bytearray(), bytearray()
        self._password = password
        self._allowance = 0
        self._deadline = time.monotonic() + _START_SECONDS

    def start(self, runtime: Runtime | None) -> None:
        """Has a bare Python load the runtime. With None, the process is an installed trueup."""
        if runtime:
            self._greeting(_STARTED)
            with open(loader.__file__, "rb") as file:
                self._send_counted(file.read() + f"\nstart({runtime.digest!r})".encode())
        line = self._greeting(READY, loader.WANTED)
        if runtime and line == loader.WANTED:
            self._send_counted(runtime.archive())
            line = self._greeting(READY)
        version = line[len(READY) :].strip().decode(errors="replace")
        if version != __version__:
            raise TrueupError(f"it has trueup {version[:40]}, and this is {__version__}")
        self._deadline, self._password = math.inf, None
        self._said.clear()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def send(self, message: Json) -> None:
        """It goes out during the next `receive`."""
        self._queue(frame(message))
        self._allowance = MAX_ANSWER_BYTES

    def receive(self) -> dict[str, Json]:
        size = int.from_bytes(self._take(4), "big")
        self._allowance -= size
        if self._allowance < 0:
            raise LimitError(f"the host's answer is over the limit of {MAX_ANSWER_BYTES >> 20} MiB")
        with contextlib.suppress(ValueError, RecursionError):
            message = json.loads(self._take(size))
            if isinstance(message, dict):
                return message
        raise FormatError("the host's answer is not a JSON object")

    def close(self) -> int:
        """The far end leaves when its input ends."""
        for pipe in self._pipes:
            pipe.close()
        # `wait` with a timeout doubles its pauses, and a timer needs a thread, which may not be had.
        deadline = time.monotonic() + _END_SECONDS
        while not self.has_ended and time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)
        with contextlib.suppress(PermissionError):  # sudo is not ours to end
            self._process.kill()
        return self._process.wait()

    def _greeting(self, *wanted: bytes) -> bytes:
        """The next line that holds one of the words, from the word on."""
        searched = 0
        while searched < _MAX_GREETING_BYTES:
            end = self._received.find(b"\n")
            if end >= 0:
                line, searched = self._take(end + 1), searched + end + 1
                for word in filter(line.__contains__, wanted):
                    return line[line.index(word) : -1]
            elif len(self._received) > _MAX_GREETING_BYTES:
                break
            else:
                self._pump()
        raise LimitError(f"the login printed more than {_MAX_GREETING_BYTES >> 20} MiB")

    def _send_counted(self, data: bytes) -> None:
        self._queue(b"%d\n" % len(data) + data)

    def _queue(self, data: bytes) -> None:
        self._unsent += data
        self._poller.register(self._input, select.POLLOUT)

    def _take(self, size: int) -> bytes:
        while len(self._received) < size:
            self._pump()
        data = bytes(self._received[:size])
        del self._received[:size]
        return data

    def _pump(self) -> None:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise LimitError(f"the session did not start within {_START_SECONDS:g} s")
        ready = {descriptor for descriptor, _ in self._poller.poll(None if left == math.inf else left * 1000)}
        if self._input in ready:
            self._write()
        if self._errors in ready:
            self._hear()
        if self._output in ready:
            chunk = os.read(self._output, _READ_SIZE)
            if not chunk:
                raise self._ended()
            self._received += chunk

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._input, self._unsent[:_READ_SIZE])]
        except BrokenPipeError:
            self._unsent.clear()  # the end of its output will tell why
        if not self._unsent:
            self._poller.unregister(self._input)

    def _hear(self) -> None:
        chunk = os.read(self._errors, _READ_SIZE)
        if not chunk:
            self._poller.unregister(self._errors)
        self._said += chunk
        del self._said[:-_KEPT_COMPLAINT_BYTES]
        if self._deadline != math.inf and self._said.endswith(PASSWORD_PROMPT.encode()):
            if self._password is None:
                raise TrueupError("the password is wrong")
            self._queue(os.fsencode(self._password) + b"\n")
            self._password = None
            self._said.clear()

    def _ended(self) -> Ended:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_END_SECONDS)
        os.set_blocking(self._errors, False)
        with contextlib.suppress(BlockingIOError):
            self._said += os.read(self._errors, _READ_SIZE)
        said = self._said[-_KEPT_COMPLAINT_BYTES:].decode(errors="replace")
        return Ended(" ".join(said.split()), self.close())
