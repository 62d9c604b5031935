"""The rules of a rollout. Each function makes its next value from its last, and touches nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence, Set
from typing import NamedTuple

from trueup.model import wording
from trueup.model.batching import Batching
from trueup.model.diagnostics import TrueupError
from trueup.model.durations import format_duration
from trueup.server.errors import ForbiddenError
from trueup.server.rollouts.rollout import CANARY, NodeState, Rollout, Standing, Wave

# Another server may hand the commit out for a moment after the rollout has turned back.
SETTLE_SECONDS = 2.0
_NAMED = 3

_FAILED: Set[NodeState] = {"failed", "unhealthy"}
_UNHEARD: Set[NodeState] = {"waiting", "silent"}
_APPLIED: Set[NodeState] = {"applied", "unchanged"}


class Layout(NamedTuple):
    """The waves that a rollout would have if it began now, or why it cannot."""

    waves: Sequence[Wave] = ()
    notes: Sequence[str] = ()
    problem: str | None = None


class Seen(NamedTuple):
    """The world at one moment."""

    now: float
    listening_since: float  # time in which no report could have arrived counts for nothing
    live: str  # the environment's commit
    frozen: bool = False
    busy: bool = False  # another rollout is under way in the environment
    plan: str | None = None  # the latest that was begun for it, from the live commit
    layout: Layout | None = None  # once that has ended
    runs: Mapping[str, Standing] = {}  # what their reports say of the nodes that were reached
    checks: Mapping[str, Standing] | None = None  # those that failed the health check, once it has ended
    jobless: Set[str] = frozenset()  # nodes that cannot be sent a command


class Step(NamedTuple):
    rollout: Rollout
    to_check: Sequence[str] = ()  # a health check of these starts together with the change


def may_begin(rollout: Rollout, seen: Seen) -> bool:
    return rollout.state == "waiting" and not (rollout.needs_approval or seen.frozen or seen.busy)


def step(rollout: Rollout, seen: Seen) -> Step:
    if rollout.state == "rolling":
        return _roll(_hear(rollout, seen), seen)
    if rollout.state == "returning":
        return _return(_hear(rollout, seen), seen)
    if rollout.state == "waiting":
        rollout = rollout._replace(previous_commit_id=seen.live, plan=seen.plan)
    if may_begin(rollout, seen) and seen.layout:
        return Step(_begin(rollout, seen.layout, seen.now))
    return Step(rollout)


def approve(rollout: Rollout, operator: str) -> Rollout:
    if not rollout.needs_approval:
        raise TrueupError(f"the rollout {rollout.id} needs no approval: it is {rollout.state}")
    if operator == rollout.started_by:
        raise ForbiddenError(f"{operator} started the rollout {rollout.id}, so another must approve it")
    if any(operator.lower() in (address, address.partition("@")[0]) for address in rollout.authors):
        raise ForbiddenError(
            f"{operator} made a commit of the rollout {rollout.id}, so another must approve it"
        )
    return rollout._replace(approved_by=operator)


def abort(rollout: Rollout, reason: str, now: float) -> Rollout:
    """For one that is already going back, this ends the wait for its nodes. They still go back."""
    if rollout.state == "waiting":
        return rollout._replace(state="dropped", reason=reason, ended_at=now)
    if rollout.state == "rolling":
        return _turn_back(rollout, reason, now)
    if rollout.state == "returning":
        return rollout._replace(passed=len(rollout.gates))
    raise TrueupError(f"the rollout {rollout.id} has ended: it is {rollout.state}")


def some_of(names: Collection[str]) -> str:
    return wording.some_of(sorted(names), _NAMED)


def _begin(rollout: Rollout, layout: Layout, now: float) -> Rollout:
    if rollout.commit_id == rollout.previous_commit_id:
        return abort(rollout, "the environment is at that commit already", now)
    if layout.problem:
        return rollout._replace(state="halted", reason=layout.problem, ended_at=now)
    return _next_wave(rollout._replace(waves=tuple(layout.waves), notes=tuple(layout.notes)), now)


def _next_wave(rollout: Rollout, now: float) -> Rollout:
    waves, number = list(rollout.waves), len(rollout.opened)
    if number == len(waves):
        unheard = _having(rollout.reached, _UNHEARD)
        return _note(rollout, unheard, "no run was seen on {}")._replace(state="done", ended_at=now)
    waves[number] = waves[number]._replace(opened_at=now)
    return rollout._replace(state="rolling", waves=tuple(waves), passed=0, gate_since=now)


def _hear(rollout: Rollout, seen: Seen) -> Rollout:
    """A failure stands even if a later run succeeds: a restart that failed may not be tried again."""
    news = dict(seen.runs) if rollout.state == "rolling" or rollout.gate == "reports" else {}
    if rollout.gate == "health check":
        news |= seen.checks or {}
    final = _having(rollout.reached, {*_FAILED, "stuck"})
    return _with(rollout, {name: standing for name, standing in news.items() if name not in final})


def _roll(rollout: Rollout, seen: Seen) -> Step:
    if failure := _failure(rollout):
        return Step(_turn_back(rollout, failure, seen.now))
    if _gate_is_shut(rollout, seen):
        return Step(rollout)
    # At every gate, since a commit may cut a node off after it has reported.
    if silence := _silence(rollout):
        patience = rollout.policy.timeout + (rollout.policy.soak if rollout.gate == "soak" else 0)
        return Step(_turn_back(rollout, silence, seen.now) if _waited(rollout, seen) >= patience else rollout)
    if rollout.gate is None:
        return Step(_next_wave(rollout, seen.now))
    wave = rollout.opened[-1]
    if wave.name == CANARY and not _having(wave.nodes, {"applied"}):
        rollout = _note(rollout, wave.nodes, "nothing changed on the canary {}, so it proved little")
    return _pass_gate(rollout, _having(wave.nodes, _APPLIED), seen)


def _gate_is_shut(rollout: Rollout, seen: Seen) -> bool:
    policy, waited = rollout.policy, _waited(rollout, seen)
    match rollout.gate:
        case "reports":
            return waited < policy.timeout and bool(_having(rollout.opened[-1].nodes, {"waiting"}))
        case "health check":
            return seen.checks is None
        case "soak":
            return waited < policy.soak
        case None:
            return seen.frozen


def _return(rollout: Rollout, seen: Seen) -> Step:
    waited, patience = _waited(rollout, seen), rollout.policy.timeout
    if rollout.gate is None:
        return Step(_halt(rollout, seen.now))
    if rollout.gate == "health check":
        unfinished = seen.checks is None
    else:
        unfinished = waited < (patience if _having(rollout.reached, {"returning"}) else SETTLE_SECONDS)
    return Step(rollout) if unfinished else _pass_gate(rollout, _having(rollout.reached, {"returned"}), seen)


def _pass_gate(rollout: Rollout, nodes: Set[str], seen: Seen) -> Step:
    rollout = rollout._replace(passed=rollout.passed + 1, gate_since=seen.now)
    if rollout.gate != "health check":
        return Step(rollout)
    jobless = set() if rollout.policy.health_check_host else nodes & seen.jobless
    rollout = _note(rollout, jobless, "the health check was left out on {}: only a trueup daemon can run it")
    to_check = sorted(nodes - jobless)
    return Step(rollout, to_check) if to_check else _pass_gate(rollout, nodes, seen)


def _failure(rollout: Rollout) -> str | None:
    reached = rollout.reached
    failed = _having(reached, _FAILED)
    endings: Counter[str] = Counter(reached[name].state for name in failed)
    too_many = Batching(max_failures=rollout.policy.max_failures).reason_to_stop(endings, rollout.size)
    if not (too_many or failed & _canaries(rollout)):
        return None
    return f"{some_of(failed)} failed: {reached[min(failed)].detail}"


def _silence(rollout: Rollout) -> str | None:
    wave, reached = rollout.opened[-1], rollout.reached
    unheard = _having(reached, _UNHEARD)
    if wave.name == CANARY and not _having(wave.nodes, _APPLIED):
        unheard = set(wave.nodes)
    elif len(unheard) <= rollout.policy.max_silent.of(rollout.size) and not unheard & _canaries(rollout):
        return None
    silence = f"{some_of(unheard)} showed no success within {format_duration(rollout.policy.timeout)}"
    return ": ".join(filter(None, (silence, reached[min(unheard)].detail)))


def _turn_back(rollout: Rollout, reason: str, now: float) -> Rollout:
    news = {
        name: Standing("untouched" if wave.opened_at is None else "returning")
        for wave in rollout.waves
        for name in wave.nodes
    }
    return _with(rollout, news)._replace(state="returning", reason=reason, passed=0, gate_since=now)


def _halt(rollout: Rollout, now: float) -> Rollout:
    unseen = Standing("stuck", "no run of the previous commit was seen; its next run will be one")
    stuck = dict.fromkeys(_having(rollout.reached, {"returning"}), unseen)
    return _with(rollout, stuck)._replace(state="halted", ended_at=now)


def _with(rollout: Rollout, news: Mapping[str, Standing]) -> Rollout:
    waves = (
        wave._replace(nodes={name: news.get(name, known) for name, known in wave.nodes.items()})
        for wave in rollout.waves
    )
    return rollout._replace(waves=tuple(waves))


def _note(rollout: Rollout, names: Collection[str], template: str) -> Rollout:
    note = template.format(some_of(names))
    return rollout._replace(notes=(*rollout.notes, note)) if names and note not in rollout.notes else rollout


def _waited(rollout: Rollout, seen: Seen) -> float:
    return seen.now - max(rollout.gate_since, seen.listening_since)


def _canaries(rollout: Rollout) -> set[str]:
    return {name for wave in rollout.waves if wave.name == CANARY for name in wave.nodes}


def _having(nodes: Mapping[str, Standing], states: Set[NodeState]) -> set[str]:
    return {name for name, standing in nodes.items() if standing.state in states}
