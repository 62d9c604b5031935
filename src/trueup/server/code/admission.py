"""What comes of a branch that has moved: it goes live, starts a rollout, or is held back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from trueup.server.rollouts.rollout import OPEN, Proposal
from trueup.server.store import audit, catalogs, deployments, rollouts
from trueup.server.store.database import Transaction
from trueup.server.store.deployments import Deployment

Outcome = Literal["deployed", "unchanged", "removed", "rollout", "held", "failed"]


class Result(NamedTuple):
    environment: str
    action: Outcome
    commit_id: str | None = None  # where it is now
    error: str | None = None
    rollout_id: str | None = None  # the one that has the branch's head


def admit(
    transaction: Transaction,
    operator: str,
    name: str,
    old: Deployment | None,
    new: Deployment | None,
    authors: Sequence[str],
) -> Result | None:
    """`new` is the branch's head, or None if it is gone. Returns None if `old` is no longer what is live."""
    transaction.lock(deployments.TOPIC)
    if deployments.find(transaction, name) != old:
        return None
    if old and (result := _under_control(transaction, operator, old, new and new.commit_id, authors)):
        return result
    if freeze := rollouts.frozen(transaction):
        return Result(
            name, "held", old and old.commit_id, f"{freeze.operator} froze the fleet: {freeze.reason}"
        )
    if new is None:
        deployments.remove(transaction, name)
        audit.record(transaction, operator, "remove environment", name)
        return Result(name, "removed")
    deployments.put(transaction, new)
    # A node that a rollout left on this commit gets the same catalog again, which is not stored anew.
    catalogs.publish_exports(transaction, catalogs.trial(name, new.commit_id))
    audit.record(transaction, operator, "deploy environment", name, new.commit_id)
    return Result(name, "deployed", new.commit_id)


def _under_control(
    transaction: Transaction, operator: str, live: Deployment, head: str | None, authors: Sequence[str]
) -> Result | None:
    """None if neither a rollout nor protection has a say."""
    name = live.environment
    last = next(iter(rollouts.latest(transaction, 1, name)), None)
    # The last rollout has settled what becomes of the head that it saw, or each poll would try that again.
    if last and head and last.head == head and (last.state != "done" or last.commit_id == live.commit_id):
        if last.state in OPEN:
            return Result(name, "rollout", live.commit_id, rollout_id=last.id)
        if head != live.commit_id:
            return _held(live, f"the branch has not moved since the rollout {last.id}, which is {last.state}")
    protected = name in rollouts.policies(transaction)
    if protected and head:
        rollouts.drop_waiting(transaction, operator, name, "the branch has moved on")
    others = {it.commit_id: it for it in rollouts.in_state(transaction, OPEN) if it.environment == name}
    if head == live.commit_id:
        return Result(name, "unchanged", head)
    if head in others:
        return Result(name, "rollout", live.commit_id, rollout_id=others[head].id)
    if protected and head:
        started = rollouts.start(transaction, operator, name, Proposal(head, head, authors), None)
        return Result(name, "rollout", live.commit_id, rollout_id=started.id)
    if protected:
        return _held(live, "its branch is gone, and a protected environment is never removed")
    if others:
        if head:
            rollouts.hold_push(transaction, name, head)
        return _held(live, f"the rollout {next(iter(others.values())).id} has not ended")
    # It is likely to hold what the rollout stopped, and would take that to every node at once.
    if head and last and last.state == "halted" and rollouts.get(transaction, last.id).held_push == head:
        return _held(live, f"it was pushed during the rollout {last.id}, which halted: roll it out, or push")
    return None


def _held(live: Deployment, why: str) -> Result:
    return Result(live.environment, "held", live.commit_id, why)
