"""The agent's life: wait for a certificate, then run once or for ever."""

import random
import time
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from trueup.agent.connection import Connection, ServerError
from trueup.agent.identity import Identity, NotSignedError
from trueup.agent.pull import Pull, RunOptions
from trueup.agent.settings import AgentSettings
from trueup.agent.state import AgentState
from trueup.engine.run import Engine
from trueup.host.signals import Signals
from trueup.model.diagnostics import Diagnostic, TrueupError, explain
from trueup.model.durations import format_duration
from trueup.model.report import Report
from trueup.pki.names import CertificateError
from trueup.puppet.plugins import Plugins
from trueup.puppet.run import Observer

if TYPE_CHECKING:
    from trueup.agent.enrolment import Enrolment


class Agent:
    def __init__(
        self, settings: AgentSettings, options: RunOptions, observer: Observer, signals: Signals
    ) -> None:
        self._settings = settings
        self._options = options
        self._observer = observer
        self._say = observer.on_message
        self._signals = signals
        self._state = AgentState(settings.state_dir)
        self._identity = Identity(self._state)

    def run_once(self) -> Report:
        certname = self._await_certificate()
        with Engine(self._settings.state_dir, lock_wait=self._settings.lock_wait) as engine:
            if self._identity.needs_upkeep:
                self._upkeep()
            with closing(Connection(self._settings.servers, self._identity.context())) as connection:
                report = Pull(certname, self._state, connection, self._options, self._observer).perform(
                    engine
                )
            if connection.distrusted:
                # The cause may be a revocation list or CA certificate that has expired since the last upkeep.
                self._upkeep()
        return report

    def run_for_ever(self, on_report: Callable[[Report], object]) -> None:
        """Until a signal says to stop. No failure of a run ends it: the next run may go well."""
        # A new node should not wait. The others must not all come at once after a power cut.
        if self._identity.certname and (delay := random.uniform(0, self._settings.splay)) >= 1:
            self._say(Diagnostic(f"the first run is in {format_duration(delay)}", severity="notice"))
            self._signals.sleep(delay)
        self._await_certificate()
        while not self._signals.stopping:
            started = time.monotonic()
            try:
                on_report(self.run_once())
            except Exception as error:
                self._say(explain(error))
            # The jitter spreads out nodes that enrolled together. A run that overran is not made up for.
            interval = self._settings.interval * random.uniform(0.95, 1)
            self._signals.sleep(interval - (time.monotonic() - started) % interval)

    def _await_certificate(self) -> str:
        said = None
        while (certname := self._identity.certname) is None:
            try:
                with Engine(self._settings.state_dir, lock_wait=self._settings.lock_wait):
                    self._enrolment().enrol(self._settings.certname or self._host_name())
            except (NotSignedError, ServerError) as error:
                if not self._settings.wait_for_certificate:
                    raise
                if error.message != said:
                    said = error.message
                    self._say(error.diagnostic._replace(message=f"waiting: {said}", severity="notice"))
                self._signals.sleep(self._settings.wait_for_certificate)
                if self._signals.stopping:
                    raise TrueupError("stopped before a certificate came") from error
        if self._settings.certname not in (None, certname):
            raise CertificateError(
                f"this node is enrolled as {certname}, not {self._settings.certname}",
                hint=f"to enrol under a new name, remove {self._state.path('ssl')}",
            )
        return certname

    def _upkeep(self) -> None:
        try:
            self._enrolment().upkeep()
        except (CertificateError, ServerError) as error:
            message = f"certificates could not be brought up to date: {error.message}"
            self._say(Diagnostic(message, severity="warning"))

    def _enrolment(self) -> "Enrolment":
        from trueup.agent.enrolment import Enrolment

        return Enrolment(self._settings, self._state, self._say)

    def _host_name(self) -> str:
        return Plugins.synced(
            self._state.path("plugins"), "", self._options.facts, self._say
        ).default_certname()
