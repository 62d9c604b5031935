"""Plans: what going from one version of the code to another would do to each node."""

from __future__ import annotations

from typing import get_args

from trueup.model.diagnostics import FormatError
from trueup.model.values import Json
from trueup.plan.document import OUTCOMES
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import Role
from trueup.server.plans.request import LIVE_CHOICES, PlanRequest
from trueup.server.store import plans
from trueup.server.store.database import Transaction
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape
from trueup.server.web.api.paging import Window, listing

_MAX_WAIT_SECONDS = 3600


async def start_plan(call: Call) -> Json:
    """Start a plan. It goes on in the background; ask for it by its id."""
    fields, planner = call.fields, call.parts.planner
    if planner is None:
        raise NotFoundError("this server compiles no code, so it cannot plan")
    if not (fields["before"] and fields["after"]):
        raise FormatError("a plan needs 'before' and 'after'")
    if not 0 < fields.get("wait", 1) <= _MAX_WAIT_SECONDS:
        raise FormatError("'wait' should be between a second and an hour")
    return {"id": await planner.start(call.operator.name, PlanRequest(**{"live": "needed", **fields}))}


async def list_plans(call: Call) -> Json:
    """The latest plans, newest first."""
    window = Window.of(call)
    found = await call.parts.store.read(plans.latest, window.wanted, window.after)
    return window.page(found, lambda plan: (plan.started_at, plan.id), _describe)


async def show_plan(call: Call) -> Json:
    """A plan's progress and, once it is done, what it found."""

    def read(transaction: Transaction) -> Json:
        found = plans.latest(transaction, 1, id=call.name)
        if not found:
            raise NotFoundError(f"there is no plan {call.name}")
        plan = plans.get(transaction, call.name) if found[0].state == "done" else None
        return _describe(found[0]) | {"result": plan and plan.to_wire()}

    return await call.parts.store.read(read)


def _describe(summary: plans.PlanSummary) -> Json:
    times = {"started_at": iso_time(summary.started_at), "ended_at": iso_time(summary.ended_at)}
    described = (
        summary._asdict() | times | {"before": summary.before._asdict(), "after": summary.after._asdict()}
    )
    return {"started_by": described.pop("operator"), **described}


_VERSION = shape(name="string", commit_id="string?")
_SUMMARY = {
    "id": "string",
    "started_by": "string",
    "environment": "string",
    "before": _VERSION,
    "after": _VERSION,
    "state": {"enum": list(get_args(plans.State))},
    "error": "string?",
    "started_at": "time",
    "ended_at": "time?",
    "done": "integer",
    "total": "integer",
    "counts": "object",
}
_DETAIL = shape(attribute="string", before="string?", after="string?", diff="string?")
_CHANGES = list_of(shape(subject="string", action="string", details=list_of(_DETAIL)))
_PLAN = shape(
    format="integer",
    environment="string",
    before=_VERSION,
    after=_VERSION,
    nodes=shape(**dict.fromkeys(OUTCOMES, list_of("string"))),
    groups=list_of(shape(outcome="string", nodes=list_of("string"), changes=_CHANGES, problem="string?")),
    plugins=_CHANGES,
    notes=list_of("string"),
    compiles="integer",
) | {"type": ["object", "null"]}
_START_FIELDS = {
    "before": Field(str, "An environment, branch, tag or commit.", required=True),
    "after": Field(str, "Another. It need not be deployed.", required=True),
    "environment": Field(str, "Whose nodes to plan for."),
    "nodes": Field(list, "Only those with these names or globs."),
    "live": Field(str, "Whose agents make a noop run; by default, those needed.", choices=LIVE_CHOICES),
    "wait": Field(int, "Seconds to wait for an agent that is not connected."),
    "compile_all": Field(bool, "Skip no node."),
}

ENDPOINTS = [
    Endpoint("POST", "/plans", Role.OPERATOR, start_plan, shape(id="string"), _START_FIELDS),
    listing("/plans", Role.VIEWER, list_plans, shape(**_SUMMARY)),
    Endpoint("GET", "/plans/{name}", Role.VIEWER, show_plan, shape(**_SUMMARY, result=_PLAN)),
]
