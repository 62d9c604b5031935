"""Keeps a host converged: a whole run every interval, and watching in between."""

import random
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from trueup.engine.pauses import Pauses
from trueup.engine.standing import Standing
from trueup.host.locks import LockBusy
from trueup.host.signals import Signals
from trueup.model.diagnostics import Diagnostic, explain
from trueup.model.presence import Pause
from trueup.model.report import Report
from trueup.watch.journal import DriftJournal
from trueup.watch.kernel import release_memory
from trueup.watch.repairs import DriftMode
from trueup.watch.watcher import Watcher

_RETRY_SECONDS = 60.0  # after a failure that kept a run from starting, or ended the watching
_LOCK_POLL_SECONDS = 0.5


class VigilSettings(NamedTuple):
    state_dir: str
    interval: float
    mode: DriftMode


class Duties(NamedTuple):
    run: Callable[[], Standing | None]  # a whole run; None if there was no catalog to apply
    on_repair: Callable[[Report], object]
    say: Callable[[Diagnostic], None]
    on_idle: Callable[[list[Pause]], object] = lambda _: None  # watching, with these pauses in force
    # A file that changes when another process applies newer code, and a test of whether that happened.
    superseded: tuple[str, Callable[[], bool]] | None = None


class Vigil:
    def __init__(self, settings: VigilSettings, duties: Duties, signals: Signals) -> None:
        state_dir, self._interval, mode = settings
        self._journal = DriftJournal(state_dir)
        self._duties = duties
        self._signals = signals
        self._pauses = Pauses(state_dir, self._warn)
        self._in_force: list[Pause] = []  # when last read, which is also before each run
        signs = [self._pauses.path, *(duties.superseded[:1] if duties.superseded else ())]
        self._watcher = Watcher(state_dir, signs, mode, self._warn)

    def keep(self, meanwhile: Callable[[], Standing | None] | None = None, delay: float = 0.0) -> None:
        """Until a signal says to stop. No failure ends it: the next run may go well.

        The first whole run comes after `delay`. Until then, what `meanwhile` applies is watched.
        """
        with closing(self._watcher):
            due = time.monotonic() + delay
            if meanwhile:
                self._run(meanwhile)
            while True:
                try:
                    self._watch(due)
                except Exception as error:
                    self._duties.say(explain(error))
                    self._signals.sleep(max(0.0, min(due - time.monotonic(), _RETRY_SECONDS)))
                if self._signals.stopping:
                    return
                due = self._run(self._duties.run)

    def _run(self, run: Callable[[], Standing | None]) -> float:
        """Returns when the next is due. One that overran is not made up for."""
        started = time.monotonic()
        interval = self._interval * random.uniform(0.95, 1)  # to spread out nodes that started together
        try:
            self._in_force = self._pauses.current()
            self._watcher.guard(None)
            release_memory()  # so that two catalogs are never held at once
            self._watcher.guard(self._when_free(run))
            release_memory()
        except Exception as error:
            self._duties.say(explain(error))
            self._watcher.guard(None)
            interval = min(interval, _RETRY_SECONDS)
        return started + interval * (1 + (time.monotonic() - started) // interval)

    def _when_free(self, run: Callable[[], Standing | None]) -> Standing | None:
        """A run by hand is waited for."""
        said = False
        while not self._signals.stopping:
            try:
                return run()
            except LockBusy as error:
                if not said:
                    self._duties.say(Diagnostic(f"waiting: {error.message}", severity="notice"))
                said = True
                self._signals.sleep(_LOCK_POLL_SECONDS)
        return None

    def _watch(self, until: float) -> None:
        """Ends early when a whole run is called for."""
        while (now := time.monotonic()) < until and not self._run_is_called_for():
            self._duties.on_idle(self._in_force)
            expiry = min((now + pause.until - time.time() for pause in self._in_force), default=until)
            for report in self._watcher.reports(min(until, expiry), self._signals.descriptor):
                for tell in (self._journal.record, self._duties.on_repair):
                    try:
                        tell(report)
                    except OSError as error:  # such as a full disk, which is no reason to stop repairing
                        self._duties.say(explain(error))

    def _run_is_called_for(self) -> bool:
        before, self._in_force = self._in_force, self._pauses.current()
        resumed = {pause.subject for pause in before} - {pause.subject for pause in self._in_force}
        superseded = self._duties.superseded and self._duties.superseded[1]()
        return self._signals.woken() or self._signals.stopping or bool(resumed or superseded)

    def _warn(self, message: str) -> None:
        self._duties.say(Diagnostic(message, severity="warning"))
