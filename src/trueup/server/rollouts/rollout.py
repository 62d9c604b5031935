"""A rollout, as it is stored and shown.

waiting -> rolling -> done
   |          '-> returning -> halted
   '-> dropped
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from trueup.model.values import Json
from trueup.server.rollouts.policy import Policy

State = Literal["waiting", "rolling", "returning", "done", "halted", "dropped"]
Gate = Literal["reports", "health check", "soak"]
NodeState = Literal[
    "waiting",  # for its wave, or for its report
    "silent",  # the same, but it is known to be offline, paused or in noop
    "applied",
    "unchanged",  # it applied the commit, and nothing differed
    "failed",
    "unhealthy",
    "left",  # it was removed, or is now in another environment
    # Once the rollout has turned back:
    "untouched",
    "returning",
    "returned",
    "stuck",
]

CANARY = "canary"
UNDER_WAY: tuple[State, ...] = ("rolling", "returning")
OPEN: tuple[State, ...] = ("waiting", *UNDER_WAY)


class Standing(NamedTuple):
    """How one node has fared. The detail may quote the node."""

    state: NodeState = "waiting"
    detail: str = ""


class Wave(NamedTuple):
    name: str  # CANARY, or a percentage
    nodes: Mapping[str, Standing]
    opened_at: float | None = None

    @property
    def counts(self) -> dict[NodeState, int]:
        return dict(Counter(standing.state for standing in self.nodes.values()))


class Leftover(NamedTuple):
    """Something that the commit did, and that going back did not undo."""

    resource: str
    why: str
    nodes: Sequence[str]


class Proposal(NamedTuple):
    """A commit that is asked for."""

    commit_id: str
    head: str | None  # where the environment's branch is
    authors: Sequence[str] = ()


class Rollout(NamedTuple):
    id: str
    environment: str
    commit_id: str
    previous_commit_id: str  # what was live when it began
    head: str | None  # where the branch was when this was started
    policy: Policy
    started_by: str
    started_at: float
    authors: Sequence[str] = ()  # the addresses that its new commits name
    state: State = "waiting"
    approved_by: str | None = None
    ended_at: float | None = None
    reason: str | None = None  # why it turned back, or was dropped
    waves: Sequence[Wave] = ()  # laid out when it begins
    passed: int = 0  # how many of `gates` lie behind it
    gate_since: float = 0.0
    plan: str | None = None  # of what it would change
    job: str | None = None  # the latest health check
    notes: Sequence[str] = ()  # what the gates could not show
    leftovers: Sequence[Leftover] = ()
    held_push: str | None = None  # where the branch has moved meanwhile, in an unprotected environment
    revision: int = 0

    @property
    def actor(self) -> str:
        """The operator's name on its plans and jobs. No person's can have a space."""
        return f"rollout {self.id}"

    @property
    def needs_approval(self) -> bool:
        return self.state == "waiting" and self.policy.approval and self.approved_by is None

    @property
    def opened(self) -> list[Wave]:
        return [wave for wave in self.waves if wave.opened_at is not None]

    @property
    def reached(self) -> dict[str, Standing]:
        """The nodes of the waves that have been opened."""
        return {name: standing for wave in self.opened for name, standing in wave.nodes.items()}

    @property
    def size(self) -> int:
        return sum(len(wave.nodes) for wave in self.waves)

    @property
    def gates(self) -> list[Gate]:
        """What the latest wave must pass, or the nodes that are going back."""
        check: list[Gate] = ["health check"] if self.policy.health_check else []
        if self.state == "rolling" and self.policy.soak:
            return ["reports", *check, "soak", *check]
        return ["reports", *check] if self.state in UNDER_WAY else []

    @property
    def gate(self) -> Gate | None:
        return self.gates[self.passed] if self.passed < len(self.gates) else None

    @property
    def progress(self) -> str:
        """Where it stands, in a line."""
        counts = Counter(standing.state for standing in self.reached.values())
        tally = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
        if self.state == "waiting":
            return "it needs approval" if self.needs_approval else "it has not begun"
        if self.state in UNDER_WAY:
            wave = f"wave {len(self.opened)} of {len(self.waves)} ({self.opened[-1].name})"
            place = wave if self.state == "rolling" else "going back"
            return f"{place}: {f'waiting for the {self.gate}' if self.gate else 'passed'}; {tally}"
        return "; ".join(filter(None, (self.reason, tally))) or "the environment has no nodes"

    def to_wire(self) -> Json:
        return self._asdict() | {"policy": self.policy.to_wire()}

    @classmethod
    def from_wire(cls, data: Json) -> Rollout:
        waves = tuple(
            Wave(name, {node: Standing(*standing) for node, standing in nodes.items()}, opened_at)
            for name, nodes, opened_at in data["waves"]
        )
        return cls(**data)._replace(
            policy=Policy.from_wire(data["policy"]),
            waves=waves,
            authors=tuple(data["authors"]),
            notes=tuple(data["notes"]),
            leftovers=tuple(Leftover(resource, why, tuple(on)) for resource, why, on in data["leftovers"]),
        )
