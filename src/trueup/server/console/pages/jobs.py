"""Ordered operations that agents carry out."""

from __future__ import annotations

from trueup.model.batching import FAILURES
from trueup.server.console.visit import Action, Page, Question, Visit, endpoint

_ORDER = (*FAILURES, "running", "due", "waiting", "skipped", "ok")


async def jobs(visit: Visit) -> dict[str, object]:
    return await visit.latest("GET /jobs", {}) | {"failures": FAILURES}


async def job(visit: Visit) -> dict[str, object]:
    found = await visit.api("GET /jobs/{name}")
    turns = sorted(found["turns"], key=lambda turn: _ORDER.index(turn["state"]))
    return {"job": found, "turns": visit.excerpt(turns), "failures": FAILURES}


async def _ask_to_stop(visit: Visit) -> Question:
    found = await visit.api("GET /jobs/{name}")
    return Question(
        "Stop this job?",
        "Nodes whose turn has begun finish it. The others are left out.",
        {"Job": found["summary"], "Started by": found["started_by"]},
    )


PAGES = [
    Page("/jobs", "jobs", jobs, endpoint("GET /jobs").role),
    Page("/jobs/{name}", "job", job, endpoint("GET /jobs/{name}").role),
]
ACTIONS = [
    Action(
        "/jobs/{name}/stop",
        "POST /jobs/{name}/stop",
        "Stop job",
        _ask_to_stop,
        "/jobs/{name}",
        "The job is stopped.",
    )
]
