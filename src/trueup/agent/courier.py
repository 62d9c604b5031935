"""Delivers the reports of repairs in the background, so that a slow server never delays the next repair."""

import random
import threading
import time
from collections.abc import Callable
from contextlib import closing

from trueup.agent.connection import Connection
from trueup.agent.routes import Routes
from trueup.agent.spool import Spool
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Report

_GATHER_SECONDS = 0.2  # repairs come in bursts, which can share a connection
_RETRY_SECONDS = 60.0


class Courier:
    def __init__(self, certname: str, spool: Spool, connect: Callable[[], Connection]) -> None:
        self._certname = certname
        self._spool = spool
        self._connect = connect
        self._waiting = threading.Event()
        threading.Thread(target=self._deliver, name="courier", daemon=True).start()

    def send(self, report: Report) -> None:
        self._spool.keep(report)
        self._waiting.set()

    def _deliver(self) -> None:
        while self._waiting.wait():
            time.sleep(_GATHER_SECONDS)
            self._waiting.clear()
            try:
                with closing(self._connect()) as connection:
                    self._spool.flush(Routes(connection, self._certname))
            except (TrueupError, OSError):
                time.sleep(random.uniform(0, _RETRY_SECONDS))
                self._waiting.set()
