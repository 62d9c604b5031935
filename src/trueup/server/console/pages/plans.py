"""Plans: what going from one version of the code to another would do."""

from __future__ import annotations

from trueup.plan.document import OUTCOMES, summary
from trueup.server.console.visit import Action, Page, Question, Visit
from trueup.server.errors import NotFoundError
from trueup.server.store import plans

_LISTED = 500


async def plan_list(visit: Visit) -> dict[str, object]:
    found = await visit.parts.store.read(plans.latest, _LISTED)
    return {"plans": visit.excerpt(found), "summary": summary, "can_plan": visit.parts.planner is not None}


async def plan(visit: Visit) -> dict[str, object]:
    found = await visit.parts.store.read(plans.latest, 1, id=visit.name)
    if not found:
        raise NotFoundError(f"there is no plan {visit.name}")
    result = await visit.parts.store.read(plans.get, visit.name) if found[0].state == "done" else None
    groups = visit.excerpt(result.groups if result else ())
    return {"plan": found[0], "result": result, "groups": groups, "outcomes": OUTCOMES}


async def _ask_to_plan(visit: Visit) -> Question:
    return Question(
        "Make a plan",
        "Both versions are compiled for each node. Nodes that run playbooks or recipes make a noop run. "
        "Nothing is deployed.",
        inputs={"before": "From: an environment, branch, tag or commit", "after": "To: another"},
    )


PAGES = [Page("/plans", "plans", plan_list), Page("/plans/{name}", "plan", plan)]
ACTIONS = [
    Action(
        "/plans/new",
        "POST /plans",
        "Start",
        _ask_to_plan,
        "/plans",
        "The plan is started.",
        destructive=False,
    )
]
