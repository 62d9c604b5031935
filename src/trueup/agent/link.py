"""The agent's open line to a server, on which it hears at once that its catalog has changed.

It is a request that the server answers only when there is news. docs/drift.md describes it.
"""

import json
import random
import threading
from collections.abc import Callable
from contextlib import closing

from trueup.agent.connection import Connection, ServerError
from trueup.model.diagnostics import TrueupError
from trueup.model.presence import Presence

_FIRST_RETRY, _LONGEST_RETRY = 2.0, 120.0  # seconds, each drawn at random up to this
_NOT_OFFERED = (403, 404, 405)  # as by Puppet Server, or to a revoked node


class Link:
    def __init__(self, certname: str, connect: Callable[[], Connection], wake: Callable[[], None]) -> None:
        self._target = f"/trueup/v1/presence/{certname}"
        self._connect = connect
        self._wake = wake
        self._presence: Presence | None = None
        self._connection: Connection | None = None
        self._changed = threading.Event()
        threading.Thread(target=self._keep_open, name="link", daemon=True).start()

    def tell(self, presence: Presence) -> None:
        if presence != self._presence:
            self._presence = presence
            self._changed.set()
            if connection := self._connection:
                connection.abort()

    def _keep_open(self) -> None:
        self._changed.wait()
        patience = _FIRST_RETRY
        while True:
            try:
                with closing(self._connect()) as self._connection:
                    self._changed.clear()
                    while self._listen(self._connection):
                        patience = _FIRST_RETRY
            except (TrueupError, OSError):
                self._changed.wait(random.uniform(0, patience))
                patience = min(2 * patience, _LONGEST_RETRY)
            else:
                patience = _FIRST_RETRY
                self._changed.wait()

    def _listen(self, connection: Connection) -> bool:
        """False if there is no use in asking again before the agent's state changes."""
        body = json.dumps(self._presence and self._presence.to_wire()).encode()
        reply = connection.request("POST", self._target, {"Content-Type": "application/json"}, body)
        if reply.status in _NOT_OFFERED:
            return False
        if reply.status != 200:
            raise ServerError(f"the server answered {reply.status}")
        if reply.json() != {"run": True}:
            return True
        if not self._changed.is_set():
            self._wake()
        return False
