"""Delivers the reports of repairs in the background, so that no server or disk delays the next repair."""

import random
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress

from trueup.agent.connection import Connection
from trueup.agent.routes import Routes
from trueup.agent.spool import MAX_REPORTS, Spool
from trueup.model.report import Report

_GATHER_SECONDS = 0.2  # repairs come in bursts, which can share a connection
_RETRY_SECONDS = 60.0


class Courier:
    def __init__(self, certname: str, spool: Spool, connect: Callable[[], Connection]) -> None:
        self._certname = certname
        self._spool = spool
        self._connect = connect
        self._unsent: deque[Report] = deque()
        self._news = threading.Event()
        threading.Thread(target=self._keep_delivering, name="courier", daemon=True).start()

    def send(self, report: Report) -> None:
        if len(self._unsent) < MAX_REPORTS:  # else neither server nor disk keeps up; the journal has it
            self._unsent.append(report)
        self._news.set()

    def close(self) -> None:
        """What is not yet delivered goes to the spool. If it is delivered too, the server keeps it once."""
        with suppress(OSError):
            for report in self._unsent.copy():
                self._spool.keep(report)

    def _keep_delivering(self) -> None:
        retry = None
        while True:
            self._news.wait(retry)
            time.sleep(_GATHER_SECONDS)
            self._news.clear()
            try:
                self._deliver()
                retry = None
            except Exception:  # whatever it was, later reports still need this thread
                retry = random.uniform(1, _RETRY_SECONDS)
                with suppress(OSError):  # with a full disk, they wait in memory
                    self._hand_over(self._spool.keep)

    def _deliver(self) -> None:
        with closing(self._connect()) as connection:
            routes = Routes(connection, self._certname)
            self._spool.flush(routes)
            self._hand_over(lambda report: self._spool.send(routes, report))

    def _hand_over(self, take: Callable[[Report], None]) -> None:
        while self._unsent:
            take(self._unsent[0])
            self._unsent.popleft()
