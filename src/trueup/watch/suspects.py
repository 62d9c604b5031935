"""Resources that may have drifted, and when each may be looked at."""

from dataclasses import dataclass, field

from trueup.engine.nodes import Step

# An editor that saves by renaming, or `rm -r`, needs a moment to finish.
REMOVAL_GRACE = 0.01
# A unit passes through "inactive" when it is restarted.
UNIT_GRACE = 0.05
# A file that is held open for longer than this, or removals that go on for longer, are not waited for.
LONGEST_WAIT = 60.0
_SLOWEST_POLL = 0.25
# A resource whose events keep proving harmless may take at most this share of the time.
_DUTY = 0.02
_FREE_LOOKS = 3


@dataclass
class Suspicion:
    since: float
    due: float
    paths: dict[str, bool] = field(default_factory=dict)  # where something happened: whether content counts
    fight: bool = False  # reported as such, and waiting out the back-off


class Suspects:
    def __init__(self) -> None:
        self.waiting: dict[Step, Suspicion] = {}
        self._in_vain: dict[Step, tuple[int, float]] = {}  # looks in a row, and when the next may be

    def add(self, step: Step, now: float, grace: float = 0.0) -> Suspicion:
        suspicion = self.waiting.get(step)
        if suspicion is None:
            suspicion = self.waiting[step] = Suspicion(now, now)
        if not suspicion.fight:
            earliest = self._in_vain.get(step, (0, 0.0))[1]
            suspicion.due = max(earliest, min(now + grace, suspicion.since + LONGEST_WAIT))
        return suspicion

    def next_due(self) -> float | None:
        return min((suspicion.due for suspicion in self.waiting.values()), default=None)

    def due(self, now: float) -> dict[Step, Suspicion]:
        return {step: suspicion for step, suspicion in self.waiting.items() if suspicion.due <= now}

    def put_off(self, suspicion: Suspicion, now: float) -> None:
        """Ask again soon at first, since most waits are over in a moment."""
        suspicion.due = now + min(max(now - suspicion.since, 0.001), _SLOWEST_POLL)

    def settle(self, step: Step, *, drifted: bool, seconds: float, now: float) -> None:
        del self.waiting[step]
        looks = self._in_vain.pop(step, (0, 0.0))[0] + 1
        if not drifted:
            self._in_vain[step] = looks, now + seconds / _DUTY if looks > _FREE_LOOKS else 0.0
