"""An agent: it gets and keeps its certificate, and makes runs."""

from contextlib import closing

from trueup.agent.connection import Connection, ServerError
from trueup.agent.errand import see_to_certificate
from trueup.agent.identity import Identity, NotSignedError
from trueup.agent.pull import Outcome, Pull, RunOptions
from trueup.agent.settings import AgentSettings
from trueup.agent.state import AgentState
from trueup.dialect.run import Observer
from trueup.engine.run import Engine
from trueup.host.signals import Signals
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.pki.names import CertificateError
from trueup.puppet.plugins import Plugins


class Agent:
    def __init__(
        self, settings: AgentSettings, options: RunOptions, observer: Observer, signals: Signals
    ) -> None:
        self._settings = settings
        self.options = options
        self._observer = observer
        self.say = observer.on_message
        self._signals = signals
        self.state = AgentState(settings.state_dir)
        self.identity = Identity(self.state)
        self._connection: Connection | None = None  # of the latest run, whose repairs go on using it

    def connect(self) -> Connection:
        return Connection(self._settings.servers, self.identity.context())

    def take_turn(self) -> Engine:
        """Entering it takes the run lock."""
        return Engine(self._settings.state_dir, lock_wait=self._settings.lock_wait)

    def run_once(self) -> Outcome:
        certname = self.await_certificate()
        with self.take_turn() as engine:
            return self.run(certname, engine)

    def run(self, certname: str, engine: Engine, *, offline: bool = False) -> Outcome:
        """With `offline`, apply the last good catalog and ask no server for another."""
        if was_due := self.identity.needs_upkeep and not offline:
            self._upkeep()
        with closing(self._connect_or_mend()) as connection, self._signals.at_stop(connection.hurry):
            self._connection = connection
            pull = Pull(certname, self.state, connection, self.options, self._observer)
            outcome = pull.perform_offline(engine) if offline else pull.perform(engine)
        if connection.distrusted and not was_due:
            # The cause may be a revocation list or CA certificate that has expired since the last upkeep.
            self._upkeep()
        return outcome

    def lost_server_since(self, moment: float) -> bool:
        return self._connection is not None and self._connection.unanswered_at >= moment

    def await_certificate(self) -> str:
        said = None
        while (certname := self.identity.certname) is None:
            try:
                with self.take_turn():
                    see_to_certificate(self._settings, self.say, self._settings.certname or self._host_name())
            except (NotSignedError, ServerError) as error:
                if not self._settings.wait_for_certificate:
                    raise
                if error.message != said:
                    said = error.message
                    self.say(error.diagnostic._replace(message=f"waiting: {said}", severity="notice"))
                self._signals.sleep(self._settings.wait_for_certificate)
                if self._signals.stopping:
                    raise TrueupError("stopped before a certificate came") from error
        if self._settings.certname not in (None, certname):
            raise CertificateError(
                f"this node is enrolled as {certname}, not {self._settings.certname}",
                hint=f"to enrol under a new name, remove {self.state.path('ssl')}",
            )
        return certname

    def _connect_or_mend(self) -> Connection:
        try:
            return self.connect()
        except CertificateError:
            self._upkeep()  # a revocation list or a certificate that is damaged can be fetched again
            return self.connect()

    def _upkeep(self) -> None:
        try:
            see_to_certificate(self._settings, self.say, None)
        except TrueupError as error:
            message = f"certificates could not be brought up to date: {error.message}"
            self.say(Diagnostic(message, severity="warning", hint=error.hint))

    def _host_name(self) -> str:
        return Plugins.synced(self.state.path("plugins"), "", self.options.facts, self.say).default_certname()
