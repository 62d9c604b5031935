"""What the server and a worker say to each other: JSON, each message after its length.

Never pickle: a worker runs anyone's module code, so the server believes only what it can check.

    server -> worker   a job                     worker -> server   {"ready"} or {"error"}, once
                       {"answer"} or {"error"}                      {"ask", "about"}, any number of times
                                                                    {"catalog", ...} or {"error"}
"""

from __future__ import annotations

import struct

from trueup.model.values import Json
from trueup.server import documents

LENGTH = struct.Struct("!Q")
MAX_FRAME_BYTES = 256 * 1024 * 1024


def frame(message: Json) -> bytes:
    body = documents.encode(message)
    return LENGTH.pack(len(body)) + body
