"""Rollouts, protected environments and the freeze."""

from __future__ import annotations

from typing import get_args

from trueup.model.values import Json
from trueup.server.classification.members import members
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import Role
from trueup.server.rollouts.policy import Policy
from trueup.server.rollouts.rollout import NodeState, Rollout, State, Wave
from trueup.server.store import nodes, rollouts
from trueup.server.store.rollouts import Summary
from trueup.server.web.api.deployments import git_of
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape
from trueup.server.web.api.paging import Window, by_name, listing


async def list_rollouts(call: Call) -> Json:
    """The latest rollouts, newest first."""
    window, environment = Window.of(call), call.fields.get("environment")
    after = window.after[1] if window.after else None
    found = await call.parts.store.read(rollouts.latest, window.wanted, environment, after)
    return window.page(found, lambda rollout: (0, rollout.id), _summary)


async def show_rollout(call: Call) -> Json:
    """A rollout. An environment's name stands for its current rollout, or else for its latest."""
    rollout = await call.parts.store.read(rollouts.get, call.name)
    await call.parts.store.refresh()  # so that this server already serves what it shows
    return _describe(rollout)


async def start_rollout(call: Call) -> Json:
    """Move an environment to a commit in waves. A protected one takes no policy but its own."""
    git, fields = git_of(call), dict(call.fields)
    environment, commit = fields.pop("environment"), fields.pop("commit", None)
    policy = await _policy(call, fields) if fields else None
    return _describe(await git.roll_out(call.operator.name, environment, commit, policy))


async def approve_rollout(call: Call) -> Json:
    """Let a rollout that another operator started begin."""
    return _describe(await call.parts.store.write(rollouts.approve, call.operator.name, call.name))


async def abort_rollout(call: Call) -> Json:
    """Send the nodes that a rollout has reached back, or drop one that has not begun."""
    reason = call.fields.get("reason", "")
    return _describe(await call.parts.store.write(rollouts.abort, call.operator.name, call.name, reason))


async def list_protections(call: Call) -> Json:
    """The protected environments, each with its policy."""
    policies = await call.parts.store.read(rollouts.policies)
    return by_name(call, policies, _protection)


async def protect_environment(call: Call) -> Json:
    """Have each new commit of the environment start a rollout with this policy, in place of going live."""
    git_of(call)
    policy = await _policy(call, call.fields)
    await call.parts.store.write(rollouts.protect, call.operator.name, call.name, policy)
    return _protection(call.name, policy)


async def unprotect_environment(call: Call) -> Json:
    """Let the environment's commits go live at once again."""
    await call.parts.store.write(rollouts.unprotect, call.operator.name, call.name)
    return {}


async def show_freeze(call: Call) -> Json:
    """Whether the fleet is frozen, and if so by whom and why."""
    found = await call.parts.store.read(rollouts.frozen)
    operator, reason, since = found or (None, None, None)
    return {"frozen": bool(found), "frozen_by": operator, "frozen_at": iso_time(since), "reason": reason}


async def freeze_fleet(call: Call) -> Json:
    """Let no environment move, and no rollout begin, widen or end. Going back still works."""
    git_of(call)
    await call.parts.store.write(rollouts.freeze, call.operator.name, call.fields.get("reason", ""))
    return await show_freeze(call)


async def unfreeze_fleet(call: Call) -> Json:
    """End the freeze."""
    await call.parts.store.write(rollouts.unfreeze, call.operator.name)
    return await show_freeze(call)


async def _policy(call: Call, fields: Json) -> Policy:
    policy, store = Policy.from_wire(fields), call.parts.store
    if policy.canary:
        await store.read(members, policy.canary, ())
    if (host := policy.health_check_host) and not await store.read(nodes.summaries, host):
        raise NotFoundError(f"there is no node {host} to run the health check on")
    return policy


def _protection(environment: str, policy: Policy) -> Json:
    return {"environment": environment, **policy.to_wire()}


def _summary(rollout: Summary | Rollout) -> dict[str, Json]:
    times = {"started_at": iso_time(rollout.started_at), "ended_at": iso_time(rollout.ended_at)}
    return {name: getattr(rollout, name) for name in _SUMMARY} | times


def _describe(rollout: Rollout) -> Json:
    return _summary(rollout) | {
        **{name: getattr(rollout, name) for name in _PLAIN_DETAILS},
        "plan_id": rollout.plan,
        "job_id": rollout.job,
        "policy": rollout.policy.to_wire(),
        "waves": list(map(_wave, rollout.waves)),
        "leftovers": [leftover._asdict() for leftover in rollout.leftovers],
    }


def _wave(wave: Wave) -> Json:
    listed = [{"name": name, **standing._asdict()} for name, standing in wave.nodes.items()]
    return {"name": wave.name, "opened_at": iso_time(wave.opened_at), "counts": wave.counts, "nodes": listed}


_POLICY_FIELDS = {
    "canary": Field(str, "The node group that goes first; by default, one node that the commit changes."),
    "waves": Field(list, "How much of the environment has the commit after each wave: 10%, 50%, 100%."),
    "soak": Field(int, "Seconds for which a wave is watched before the next begins."),
    "timeout": Field(int, "Seconds in which a wave's nodes must report."),
    "health_check": Field(str, "A command that must succeed for each node of a wave."),
    "health_check_host": Field(str, "The node that runs it, if not each node itself."),
    "health_timeout": Field(int, "Seconds for which it is repeated."),
    "max_failures": Field(str, "How many nodes, or what share, may fail. No canary may."),
    "max_silent": Field(str, "How many nodes, or what share, may stay silent. No canary may."),
    "approval": Field(bool, "Whether another operator must approve it."),
}
_START_FIELDS = {
    "environment": Field(str, "The environment to move.", required=True),
    "commit": Field(str, "A commit, tag or branch; by default, the head of the environment's branch."),
    **_POLICY_FIELDS,
}
_POLICY = {
    **dict.fromkeys(("canary", "health_check", "health_check_host"), "string?"),
    **dict.fromkeys(("soak", "timeout", "health_timeout"), "integer"),
    **dict.fromkeys(("max_failures", "max_silent"), "string"),
    "waves": list_of("string"),
    "approval": "boolean",
}
_SUMMARY = {
    "id": "string",
    "environment": "string",
    "commit_id": "string",
    "state": {"enum": list(get_args(State))},
    "needs_approval": "boolean",
    "progress": "string",
    "started_by": "string",
    "started_at": "time",
    "ended_at": "time?",
}
_PLAIN_DETAILS = {
    "previous_commit_id": "string",
    "approved_by": "string?",
    "reason": "string?",
    "gate": "string?",
    "notes": list_of("string"),
}
_NODE = shape(name="string", state={"enum": list(get_args(NodeState))}, detail="string")
_ROLLOUT = shape(
    **_SUMMARY,
    **_PLAIN_DETAILS,
    plan_id="string?",
    job_id="string?",
    policy=shape(**_POLICY),
    waves=list_of(shape(name="string", opened_at="time?", counts="object", nodes=list_of(_NODE))),
    leftovers=list_of(shape(resource="string", why="string", nodes=list_of("string"))),
)
_PROTECTION = shape(environment="string", **_POLICY)
_FREEZE = shape(frozen="boolean", frozen_by="string?", frozen_at="time?", reason="string?")
_ONLY = {"environment": Field(str, "Only this environment's.")}
_REASON = {"reason": Field(str, "Why, for the other operators.")}

ENDPOINTS = [
    listing("/rollouts", Role.VIEWER, list_rollouts, shape(**_SUMMARY), _ONLY),
    Endpoint("POST", "/rollouts", Role.OPERATOR, start_rollout, _ROLLOUT, _START_FIELDS),
    Endpoint("GET", "/rollouts/{name}", Role.VIEWER, show_rollout, _ROLLOUT),
    Endpoint("POST", "/rollouts/{name}/approve", Role.OPERATOR, approve_rollout, _ROLLOUT),
    Endpoint("POST", "/rollouts/{name}/abort", Role.OPERATOR, abort_rollout, _ROLLOUT, _REASON),
    listing("/protections", Role.VIEWER, list_protections, _PROTECTION),
    Endpoint("PUT", "/protections/{name}", Role.ADMIN, protect_environment, _PROTECTION, _POLICY_FIELDS),
    Endpoint("DELETE", "/protections/{name}", Role.ADMIN, unprotect_environment, shape()),
    Endpoint("GET", "/freeze", Role.VIEWER, show_freeze, _FREEZE),
    Endpoint("PUT", "/freeze", Role.OPERATOR, freeze_fleet, _FREEZE, _REASON),
    Endpoint("DELETE", "/freeze", Role.OPERATOR, unfreeze_fleet, _FREEZE),
]
