"""The agent as a daemon: it runs every interval, repairs drift in between, and is woken by its server."""

import os
import random
from collections.abc import Callable
from contextlib import closing, suppress

from trueup.agent.agent import Agent
from trueup.agent.courier import Courier
from trueup.agent.jobs import Jobs
from trueup.agent.link import Link
from trueup.agent.pull import LAST_GOOD, Outcome
from trueup.agent.spool import Spool
from trueup.agent.steps import Steps
from trueup.engine.standing import Standing
from trueup.host.locks import LockBusy
from trueup.host.signals import Signals
from trueup.model.diagnostics import Diagnostic
from trueup.model.durations import format_duration
from trueup.model.jobs import Assignment, StepResult
from trueup.model.presence import Pause, Presence
from trueup.model.report import Report
from trueup.watch.vigil import Duties, Vigil, VigilSettings


class Daemon:
    def __init__(
        self, agent: Agent, signals: Signals, on_report: Callable[[Report], object], *, takes_commands: bool
    ) -> None:
        self._agent = agent
        self._signals = signals
        self._on_report = on_report
        self._was_enrolled = agent.identity.certname is not None
        certname = agent.await_certificate()
        self._steps = Steps(signals.wake, self._try_out, takes_commands=takes_commands)
        jobs = Jobs(certname, agent.state, agent.connect, self._steps.perform, agent.say)
        self._link = Link(certname, agent.connect, signals.wake, jobs.fetch)
        self._courier = Courier(certname, Spool(agent.state, agent.say), agent.connect)
        self._last_good = agent.state.path(LAST_GOOD)
        self._own_version = self._version()
        self._presence = Presence()

    def run(self, settings: VigilSettings, splay: float) -> None:
        """Until a signal says to stop."""
        # A new node should not wait. The others must not all ask at once after a power cut.
        delay = random.uniform(0, splay) if self._was_enrolled and self._can_resume() else 0.0
        if delay >= 1:
            self._agent.say(Diagnostic(f"the first pull is in {format_duration(delay)}", severity="notice"))
        superseded = (self._last_good, lambda: self._version() != self._own_version)
        duties = Duties(self._pull, self._repaired, self._agent.say, self._idle, superseded)
        with closing(self._courier):
            Vigil(settings, duties, self._signals).keep(self._resume if delay >= 1 else None, delay)

    def _try_out(self, assignment: Assignment) -> StepResult:
        from trueup.agent.trial import try_out

        return try_out(assignment, self._agent.connect, self._agent.state, self._agent.options)

    def _can_resume(self) -> bool:
        return self._agent.options.use_cache_on_failure and self._version() is not None

    def _resume(self) -> Standing | None:
        """Guard the last good catalog: while the first pull is put off, or after a run by hand."""
        report, standing, _ = self._run(offline=True)
        self._repaired(report)
        return standing

    def _pull(self) -> Standing | None:
        if self._version() != self._own_version and self._can_resume() and not self._steps.await_a_run:
            return self._resume()  # a pull would at once undo a trial of another environment
        with self._steps.converging() as conclude:
            report, standing, _ = self._run(offline=False)
            conclude(report)
        self._on_report(report)
        return standing

    def _run(self, *, offline: bool) -> Outcome:
        self._tell(running=True)
        try:
            outcome = self._agent.run_once(offline=offline)
        except LockBusy:
            raise  # whatever that run applies is still to be taken over
        except Exception:
            self._own_version = self._version()
            raise
        self._own_version = self._version()
        self._presence = self._presence._replace(catalog=outcome.etag)
        return outcome

    def _repaired(self, report: Report) -> None:
        self._on_report(report)
        self._courier.send(report)

    def _idle(self, pauses: list[Pause]) -> None:
        self._presence = self._presence._replace(pauses=tuple(pauses))
        self._tell(running=False)

    def _tell(self, *, running: bool) -> None:
        self._link.tell(self._presence._replace(running=running))

    def _version(self) -> tuple[int, int] | None:
        """Changes when a run by hand applies a newer catalog, which the daemon must then not undo."""
        with suppress(FileNotFoundError):
            status = os.stat(self._last_good)
            return status.st_ino, status.st_mtime_ns
        return None
