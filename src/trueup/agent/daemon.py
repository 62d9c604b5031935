"""The agent as a daemon: it runs every interval, repairs drift in between, and is woken by its server."""

import os
import random
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from trueup.agent.agent import Agent
from trueup.agent.courier import Courier
from trueup.agent.jobs import Jobs
from trueup.agent.link import Link
from trueup.agent.pull import LAST_GOOD, Outcome
from trueup.agent.spool import Spool
from trueup.agent.steps import Steps
from trueup.engine.run import Engine
from trueup.engine.standing import Standing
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
        superseded = (self._last_good, self._is_superseded)
        duties = Duties(self._run, self._repaired, self._agent.say, self._idle, superseded)
        meanwhile = partial(self._run, pull=False) if delay >= 1 else None
        with closing(self._courier):
            Vigil(settings, duties, self._signals).keep(meanwhile, delay)

    def _try_out(self, assignment: Assignment) -> StepResult:
        from trueup.agent.trial import try_out

        return try_out(assignment, self._agent.connect, self._agent.state, self._agent.options)

    def _can_resume(self) -> bool:
        return self._agent.options.use_cache_on_failure and self._version() is not None

    def _run(self, *, pull: bool = True) -> Standing | None:
        """Without `pull`, or after a run by hand, it guards the last good catalog."""
        self._tell(running=True)
        certname = self._agent.await_certificate()
        # Under the lock, so that no run by hand comes between a look at the last good catalog and this run.
        with self._agent.take_turn() as engine:
            if pull:
                self._signals.woken()  # this run answers each earlier call, which would else start another
                pull = self._steps.await_a_run or not (self._is_superseded() and self._can_resume())
            try:
                report, standing, etag = self._converge(certname, engine, pull=pull)
            finally:
                self._own_version = self._version()
        self._presence = self._presence._replace(catalog=etag)
        self._on_report(report)
        if not pull:
            report.partial = True  # so the node's standing stays that of its last pull
            self._send(report)
        return standing

    def _converge(self, certname: str, engine: Engine, *, pull: bool) -> Outcome:
        if not pull:
            return self._agent.run(certname, engine, offline=True)
        with self._steps.converging() as conclude:
            outcome = self._agent.run(certname, engine)
            conclude(outcome.report)
        return outcome

    def _repaired(self, report: Report) -> None:
        self._on_report(report)
        self._send(report)

    def _send(self, report: Report) -> None:
        report.lost_server = self._agent.lost_server_since(report.time)
        self._courier.send(report)

    def _idle(self, pauses: list[Pause]) -> None:
        self._presence = self._presence._replace(pauses=tuple(pauses))
        self._tell(running=False)

    def _tell(self, *, running: bool) -> None:
        self._link.tell(self._presence._replace(running=running))

    def _is_superseded(self) -> bool:
        """Whether a run by hand has applied another catalog. A pull would at once undo that trial."""
        return self._version() != self._own_version

    def _version(self) -> tuple[int, int] | None:
        with suppress(FileNotFoundError):
            status = os.stat(self._last_good)
            return status.st_ino, status.st_mtime_ns
        return None
