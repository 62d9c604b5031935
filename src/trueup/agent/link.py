"""The agent's open line to a server, on which it hears at once that its catalog has changed, or of a job.

It is a request that the server answers only when there is news. docs/drift.md describes it.
"""

import json
import random
import threading
import time
from collections.abc import Callable
from contextlib import closing

from trueup.agent.connection import Connection, ServerError
from trueup.model.documents import Document
from trueup.model.presence import Presence

_FIRST_RETRY, _LONGEST_RETRY = 2.0, 120.0  # seconds, each drawn at random up to this
_SHORTEST_HOLD = 120.0  # half of what a server holds a line for
_NOT_OFFERED = (403, 404, 405)  # as by Puppet Server, or to a revoked node


class Link:
    def __init__(
        self,
        certname: str,
        connect: Callable[[], Connection],
        wake: Callable[[], None],
        fetch_jobs: Callable[[], None],
    ) -> None:
        self._fetch_jobs = fetch_jobs
        self._jobs_wait = False
        self._target = f"/internal/v1/presence/{certname}"
        self._connect = connect
        self._wake = wake
        self._presence: Presence | None = None
        self._connection: Connection | None = None
        self._changed = threading.Event()
        self._telling = threading.Lock()  # so that no wake-up for the former state follows a `tell`
        threading.Thread(target=self._keep_open, name="link", daemon=True).start()

    def tell(self, presence: Presence) -> None:
        if presence != self._presence:
            with self._telling:
                self._presence = presence
                self._changed.set()
            if connection := self._connection:
                connection.abort()

    def _keep_open(self) -> None:
        self._changed.wait()
        patience = _FIRST_RETRY
        while True:
            self._changed.clear()
            try:
                with closing(self._connect()) as self._connection:
                    while self._listen(self._connection):
                        patience = _FIRST_RETRY
            except Exception:  # whatever it was, the agent still needs this thread
                if not self._changed.wait(random.uniform(0, patience)):
                    patience = min(2 * patience, _LONGEST_RETRY)
            else:
                patience = _FIRST_RETRY
                self._changed.wait()

    def _listen(self, connection: Connection) -> bool:
        """False if there is no use in asking again before the agent's state changes."""
        if self._jobs_wait:
            self._fetch_jobs()
            self._jobs_wait = False
        body = json.dumps(self._presence and self._presence.to_wire()).encode()
        asked_at = time.monotonic()
        reply = connection.request("POST", self._target, {"Content-Type": "application/json"}, body)
        if reply.status in _NOT_OFFERED:
            return False
        if reply.status != 200:
            raise ServerError(f"the server answered {reply.status}")
        news = Document(reply.json(), "the server's news")
        self._jobs_wait = news.flag("jobs")
        if not news.flag("run"):
            # Two hosts with one certificate, such as clones, would displace each other without a pause.
            if not self._jobs_wait and time.monotonic() < asked_at + _SHORTEST_HOLD:
                raise ServerError("the server did not keep the line open")
            return True
        with self._telling:
            if not self._changed.is_set():
                self._wake()
        return False
