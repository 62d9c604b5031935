"""Which nodes go in which wave."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from trueup.server.rollouts.machine import Layout, some_of
from trueup.server.rollouts.policy import Policy
from trueup.server.rollouts.rollout import CANARY, Standing, Wave

# A plan's outcomes, by how much a canary can show. A node that would fail shows it before others are touched.
_TELLING = ("broken", "changed", "mended", "unknown")


class Candidate(NamedTuple):
    name: str
    daemon: bool = True  # it applies a commit at once, and can run a health check
    absent: bool = False  # offline, paused or in noop
    canary: bool = False  # it is in the policy's group


def lay_out(
    policy: Policy, candidates: Collection[Candidate], outcomes: Mapping[str, Sequence[str]]
) -> Layout:
    """`outcomes` are the nodes by what the plan expects for them. Without a plan it is empty."""
    rank = {name: number for number, outcome in enumerate(_TELLING) for name in outcomes.get(outcome, ())}
    queue = sorted(
        candidates, key=lambda it: (it.absent, rank.get(it.name, len(_TELLING)), not it.daemon, it.name)
    )
    group = [node.name for node in queue if node.canary]
    if policy.canary and not group:
        return Layout(problem=f"the canary group {policy.canary} has no node in this environment")
    canaries, notes = [group] if group else [[node.name] for node in queue[:1]], []
    if group and outcomes and not rank.keys() & set(group):
        canaries += [[node.name] for node in queue[:1] if node.name in rank]
        second = f", so {canaries[1][0]} is a second canary" if canaries[1:] else ""
        notes.append(f"the plan shows no change for the group {policy.canary}{second}")
    if not outcomes:
        notes.append("its plan failed, so the canary may be a node that the commit does not change")
    if absent := [node.name for node in queue if node.absent]:
        notes.append(f"offline, paused or in noop at the start: {some_of(absent)}")
    waves = [(CANARY, names) for names in canaries]
    waves += _shares(policy, [node.name for node in queue], {name for names in canaries for name in names})
    return Layout([Wave(name, dict.fromkeys(sorted(names), Standing())) for name, names in waves], notes)


def _shares(policy: Policy, queue: list[str], canaries: set[str]) -> Iterator[tuple[str, list[str]]]:
    rest, taken = [name for name in queue if name not in canaries], 0
    for share in policy.waves:
        if (until := share.of(len(queue)) - len(canaries)) > taken:
            yield str(share), rest[taken:until]
            taken = until
