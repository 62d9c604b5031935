"""A socket's timeout starts anew with each byte, so a server that trickles could hold a run for ever."""

import http.client
import io
import socket
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

STRIDE_BYTES = 64 * 1024


class PacedResponse(http.client.HTTPResponse):
    """Each stride of it must arrive within the socket's timeout."""

    def __init__(self, sock: socket.socket, method: str | None = None) -> None:
        super().__init__(sock, method=method)
        self.fp = io.BufferedReader(_PacedStream(self.fp.detach(), sock.gettimeout() or 0))


class _PacedStream(io.RawIOBase):
    def __init__(self, stream: io.RawIOBase, seconds: float) -> None:
        self._stream, self._seconds = stream, seconds
        self._received, self._waited = 0, 0.0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int | None:
        if self._waited > self._seconds:
            raise TimeoutError("it answers too slowly")
        started = time.monotonic()
        count = self._stream.readinto(buffer)
        self._received += count or 0
        self._waited += time.monotonic() - started
        if self._received >= STRIDE_BYTES:
            self._received, self._waited = 0, 0.0
        return count

    def close(self) -> None:
        self._stream.close()
        super().close()
