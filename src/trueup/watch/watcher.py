"""Between two whole runs: wait for events, and have what they point at looked at again."""

import select
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator

from trueup.engine.nodes import Step
from trueup.engine.run import Engine
from trueup.engine.standing import Standing
from trueup.host.locks import LockBusy
from trueup.model.report import Report
from trueup.resources.triggers import PathChanged, Trigger, UnitChanged
from trueup.watch import busy
from trueup.watch.backoff import Backoff
from trueup.watch.paths import PathWatch
from trueup.watch.repairs import DriftMode, Repairs
from trueup.watch.suspects import LONGEST_WAIT, REMOVAL_GRACE, UNIT_GRACE, Suspects, Suspicion
from trueup.watch.units import UnitWatch
from trueup.watch.witness import FRESH_SECONDS

_MAX_PATHS = 1000  # remembered for one suspect
# A busy log beside a managed file would wake us at each write. Past this rate, events are left to gather.
_IDLE_ROUNDS_A_SECOND = 50

_Writers = dict[object, set[Step]]  # by path or unit: the steps that have just written there


class Watcher:
    def __init__(
        self, state_dir: str, signs: Collection[str], mode: DriftMode, warn: Callable[[str], None]
    ) -> None:
        """`signs` are files whose change the caller wants to hear of."""
        self._state_dir = state_dir
        self._signs = {PathChanged(path) for path in signs}
        self._mode = mode
        self._warn = warn
        self._paths, self._units, self._fights = PathWatch(warn), UnitWatch(warn), Backoff()
        self._witness = self._paths.witness
        self._steps: dict[Trigger, list[Step]] = {}
        self._triggers: dict[Step, list[Trigger]] = {}
        self._suspects = Suspects()
        self._repairs: Repairs | None = None
        self._signalled = False
        self._idle_rounds: deque[float] = deque(maxlen=_IDLE_ROUNDS_A_SECOND)  # when each ended
        self.guard(None)

    def guard(self, standing: Standing | None) -> None:
        """Take over from a whole run. It is looked over once more, since it began before the watching did."""
        self._steps, self._triggers, self._suspects = defaultdict(list), defaultdict(list), Suspects()
        self._repairs = None
        ours = self._adopt(standing) if standing and self._mode != "interval" else {}
        self._witness.listen(fresh=False)
        self._witness.forget()
        self._paths.watch([*self._signs, *(each for each in self._steps if isinstance(each, PathChanged))])
        self._units.watch([each for each in self._steps if isinstance(each, UnitChanged)])
        self._signalled |= any(sighting.trigger in self._signs for sighting in list(self._paths.sightings()))
        for step, triggers in self._triggers.items():
            if not step.blocked_by and not any(_is_our_doing(step, each, ours) for each in triggers):
                self._suspects.add(step, time.monotonic())

    def reports(self, until: float, interruption: int) -> Iterator[Report]:
        """Ends at the monotonic time, when the descriptor becomes readable, or when a sign changes."""
        while not self._signalled and (now := time.monotonic()) < until:
            wake_at = min(until, self._suspects.next_due() or until)
            descriptors = [*self._paths.descriptors, *self._units.descriptors, interruption]
            if interruption in select.select(descriptors, [], [], max(0.0, wake_at - now))[0]:
                return
            if not self._suspects.waiting and time.monotonic() > now + FRESH_SECONDS:
                self._witness.forget()  # it led to no suspicion then, and must not explain one now
            self._collect({})
            if not self._signalled and (report := self._look()) and report.resources:
                self._idle_rounds.clear()
                yield report
            else:
                self._rest()
        self._signalled = False

    def close(self) -> None:
        self._paths.close()
        self._units.close()

    def _adopt(self, standing: Standing) -> _Writers:
        self._repairs = Repairs(standing, self._mode, self._suspects, self._fights, self._witness)
        self._fights.keep_only({step.key for step in standing.steps})
        for step, trigger in standing.triggers():
            self._triggers[step].append(trigger)
        changed = [step for step in self._triggers if any(result.changed for result in step.results)]
        ours = self._written_by(changed)
        for step in self._repairs.unsettled([step for step in changed if not step.blocked_by]):
            self._warn(f"{step.key} is out of sync again at once, so it is left to the interval run")
            del self._triggers[step]
        for step, triggers in self._triggers.items():
            for trigger in triggers:
                self._steps[trigger].append(step)
        return ours

    def _rest(self) -> None:
        self._idle_rounds.append(now := time.monotonic())
        if len(self._idle_rounds) == _IDLE_ROUNDS_A_SECOND and now < self._idle_rounds[0] + 1:
            time.sleep(1 / _IDLE_ROUNDS_A_SECOND)

    def _collect(self, ours: _Writers, *, fresh: bool = True) -> None:
        self._witness.listen(fresh=fresh)
        now = time.monotonic()
        for trigger, path, gone in self._paths.sightings():
            self._signalled |= trigger in self._signs
            for step in self._steps.get(trigger, ()):
                if not _is_our_doing(step, trigger, ours):
                    paths = self._suspects.add(step, now, REMOVAL_GRACE * gone).paths
                    if paths.pop(path, None) is not None or len(paths) < _MAX_PATHS:
                        paths[path] = trigger.content
        for unit in self._units.changes():
            for step in self._steps.get(unit, ()):
                self._suspects.add(step, now, UNIT_GRACE)

    def _look(self) -> Report | None:
        now = time.monotonic()
        due = self._suspects.due(now)
        if not due or self._repairs is None:
            return None
        installing = busy.package_manager_runs()
        ready = {step: due[step] for step in due if not (installing or self._must_wait(step, due[step], now))}
        report = None
        if ready:
            self._witness.listen()
            try:
                with Engine(self._state_dir):
                    report, wrote = self._repairs.look(ready)
            except LockBusy:
                ready = {}
            else:
                self._collect(self._written_by(wrote), fresh=time.monotonic() < now + FRESH_SECONDS)
        for step in due.keys() - ready.keys():
            self._suspects.put_off(due[step], now)
        return report

    def _must_wait(self, step: Step, suspicion: Suspicion, now: float) -> bool:
        return now < suspicion.since + LONGEST_WAIT and (
            any(content and busy.is_being_written(path) for path, content in suspicion.paths.items())
            or any(
                isinstance(each, UnitChanged) and self._units.is_busy(each) for each in self._triggers[step]
            )
        )

    def _written_by(self, steps: Iterable[Step]) -> _Writers:
        writers: _Writers = {}
        for step in steps:
            for trigger in self._triggers[step]:
                writers.setdefault(_place(trigger), set()).add(step)
        return writers


def _is_our_doing(step: Step, trigger: Trigger, ours: _Writers) -> bool:
    """Whether another resource has just written there. To answer that would be to fight ourselves."""
    return any(writer is not step for writer in ours.get(_place(trigger), ()))


def _place(trigger: Trigger) -> object:
    return trigger.path if isinstance(trigger, PathChanged) else trigger
