"""Rollouts, the environments that they move, and the freeze."""

from __future__ import annotations

from trueup.plan.document import summary
from trueup.server.console.visit import Action, Page, Question, Visit
from trueup.server.rollouts.rollout import OPEN, Rollout
from trueup.server.store import plans, rollouts

_LISTED = 500
_FIRST = ("failed", "unhealthy", "stuck", "silent", "returning", "waiting")  # then those that need no look


async def rollout_list(visit: Visit) -> dict[str, object]:
    git, store = visit.parts.git, visit.parts.store
    if git is None:
        return {"environments": None}
    ended = [each for each in await store.read(rollouts.latest, _LISTED) if each.state not in OPEN]
    return {
        "environments": list(git.live.values()),
        "policies": await store.read(rollouts.policies),
        "current": await store.read(rollouts.in_state, OPEN),
        "ended": visit.excerpt(ended),
    }


async def rollout(visit: Visit) -> dict[str, object]:
    found = await visit.parts.store.read(rollouts.get, visit.name)
    reached = [(name, wave.name, standing) for wave in found.opened for name, standing in wave.nodes.items()]
    reached.sort(key=lambda node: _FIRST.index(node[2].state) if node[2].state in _FIRST else len(_FIRST))
    return {"rollout": found, "nodes": visit.excerpt(reached), "forecast": await _forecast(visit, found)}


async def _forecast(visit: Visit, found: Rollout) -> str:
    planned = await visit.parts.store.read(plans.latest, 1, id=found.plan) if found.plan else []
    return summary(planned[0].counts) if planned and planned[0].state == "done" else ""


async def _details(visit: Visit) -> dict[str, str]:
    found = await visit.parts.store.read(rollouts.get, visit.name)
    return {
        "Environment": found.environment,
        "From": found.previous_commit_id,
        "To": found.commit_id,
        "Started by": found.started_by,
        "Its plan": await _forecast(visit, found) or "there is none yet",
    }


async def _ask_to_approve(visit: Visit) -> Question:
    consequence = "The commit goes to the canary, and then to each wave whose gates the one before passed."
    return Question("Approve this rollout?", consequence, await _details(visit))


async def _ask_to_abort(visit: Visit) -> Question:
    return Question(
        "Abort this rollout?",
        "The nodes that it has reached go back to the previous commit. That undoes only what the previous "
        "commit manages: commands that ran, and resources that are new, stay as they are.",
        await _details(visit),
        inputs={"reason": "Why, for the other operators"},
    )


async def _ask_to_freeze(visit: Visit) -> Question:
    return Question(
        "Freeze the fleet's code?",
        "No environment moves, and no rollout begins, widens or ends, until the freeze is ended. "
        "Agents go on enforcing the code that they have, and going back still works.",
        inputs={"reason": "Why, for those whom it stops"},
    )


async def _ask_to_thaw(visit: Visit) -> Question:
    return Question(
        "End the freeze?",
        "Rollouts that it held back go on at once, and pushes go live at the server's next look at git.",
    )


PAGES = [Page("/rollouts", "rollouts", rollout_list), Page("/rollouts/{name}", "rollout", rollout)]
ACTIONS = [
    Action(
        "/rollouts/{name}/approve",
        "POST /rollouts/{name}/approve",
        "Approve",
        _ask_to_approve,
        "/rollouts/{name}",
        "The rollout is approved.",
        destructive=False,
    ),
    Action(
        "/rollouts/{name}/abort",
        "POST /rollouts/{name}/abort",
        "Abort rollout",
        _ask_to_abort,
        "/rollouts/{name}",
        "The rollout is aborted.",
    ),
    Action("/freeze/begin", "PUT /freeze", "Freeze", _ask_to_freeze, "/rollouts", "The freeze has begun."),
    Action(
        "/freeze/end",
        "DELETE /freeze",
        "End the freeze",
        _ask_to_thaw,
        "/rollouts",
        "The freeze has ended.",
        destructive=False,
    ),
]
