"""Ordered operations that agents carry out."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import partial

from trueup.model.diagnostics import FormatError
from trueup.model.jobs import INPUT_METHODS, KINDS, PHASES, Plan
from trueup.model.values import Json
from trueup.server.classification.members import members
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import Role
from trueup.server.store import jobs, nodes
from trueup.server.store.database import Transaction
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape
from trueup.server.web.api.paging import Window, listing


async def start_job(call: Call) -> Json:
    """Start a job on the nodes that match all of `nodes`, `group` and `query` that are given."""
    plan, store = Plan.from_wire(Plan([]).to_wire() | call.fields), call.parts.store
    await call.parts.check_ins.flush()
    known = [node.name for node in await store.read(nodes.summaries)]
    if unknown := plan.helpers.difference(known):
        raise NotFoundError(f"there is no node {min(unknown)} to run a step on")
    chosen = await _choose(call, known)
    if not chosen:
        raise NotFoundError("no node matches")
    preview = call.fields.get("preview")
    job_id = None if preview else await store.write(jobs.start, call.operator.name, plan, chosen)
    return {"id": job_id, "nodes": chosen}


async def list_jobs(call: Call) -> Json:
    """The latest jobs, newest first."""

    window = Window.of(call)

    def read(transaction: Transaction) -> Json:
        found = jobs.latest(transaction, window.wanted, after=window.after)
        return window.page(found, lambda job: (job.started_at, job.id), partial(_describe, transaction))

    return await call.parts.store.read(read)


async def show_job(call: Call) -> Json:
    """A job, its steps, and what each node's turn has brought so far."""

    def read(transaction: Transaction) -> Json:
        found = jobs.latest(transaction, 1, call.name)
        if not found:
            raise NotFoundError(f"there is no job {call.name}")
        steps = [
            {"phase": step.phase, "action": str(step.action), "host": step.host}
            for step in jobs.plan_of(transaction, call.name).steps
        ]
        turns = [
            turn._asdict() | {"results": [result.to_wire() for result in turn.results]}
            for turn in jobs.turns(
                transaction, call.name, min(call.fields.get("since_revision", -1), found[0].revision)
            )
        ]
        return _describe(transaction, found[0]) | {"steps": steps, "turns": turns}

    return await call.parts.store.read(read)


async def stop_job(call: Call) -> Json:
    """Leave out the nodes whose turn has not begun."""
    if not await call.parts.store.write(jobs.stop, call.operator.name, call.name):
        raise NotFoundError(f"there is no running job {call.name}")
    return {}


async def _choose(call: Call, known: list[str]) -> list[str]:
    fields, chosen = call.fields, known
    if not fields.keys() & {"nodes", "group", "query"}:
        raise FormatError("a job needs 'nodes', 'group' or 'query'")
    if "nodes" in fields:
        chosen = list(
            dict.fromkeys(name for pattern in fields["nodes"] for name in _matching(known, pattern))
        )
    if "group" in fields:
        chosen = await call.parts.store.read(members, fields["group"], chosen)
    if "query" in fields:
        rows = (await call.parts.queries.for_people([], {"query": fields["query"]})).body
        if not all("certname" in row for row in rows):
            raise FormatError("the query's rows have no certname", hint="such as: nodes[certname] { ... }")
        found = {row["certname"] for row in rows}
        chosen = [name for name in chosen if name in found]
    return chosen


def _matching(known: list[str], pattern: str) -> list[str]:
    names = [name for name in known if fnmatchcase(name, pattern.lower())]
    if not names:
        raise NotFoundError(f"no node matches {pattern}", hint="`trueup nodes` lists them")
    return names


def _describe(transaction: Transaction, job: jobs.Job) -> Json:
    times = {"started_at": iso_time(job.started_at), "ended_at": iso_time(job.ended_at)}
    plain = {name: getattr(job, name) for name in ("id", "summary", "stopped", "revision")}
    return plain | times | {"started_by": job.operator, "counts": jobs.counts(transaction, job.id)}


_JOB = {
    "id": "string",
    "started_by": "string",
    "summary": "string",
    "started_at": "time",
    "ended_at": "time?",
    "stopped": "string?",
    "revision": "integer",
    "counts": "object",
}
_RESULT = shape(status="string", message="string", exit_code="integer?", stdout="string", stderr="string")
_DETAILS = shape(
    **_JOB,
    steps=list_of(shape(phase="string", action="string", host="string?")),
    turns=list_of(shape(node="string", state="string", results=list_of(_RESULT))),
)
_ACTION = shape(
    kind={"enum": list(KINDS)},
    name="string",
    timeout="number",
    input_method={"enum": list(INPUT_METHODS)},
    arguments=list_of("string"),
    files="object",
    parameters="object",
    retry="boolean",
) | {"required": ["kind", "name", "timeout", "input_method"]}
_STEP = shape(phase={"enum": list(PHASES)}, action=_ACTION, host="string?") | {
    "required": ["phase", "action"]
}
_STARTED = shape(id="string?", nodes=list_of("string"))
_START_FIELDS = {
    "steps": Field(list, "What is done for each node, in order.", required=True, item=_STEP),
    "batch": Field(str, "How many nodes, or what share, take their turn at once."),
    "max_failures": Field(str, "How many nodes, or what share, may fail before the rest is left out."),
    "agent_wait": Field(int, "Seconds for which an agent may be away before it counts as unreachable."),
    "nodes": Field(list, "Names or globs."),
    "group": Field(str, "A node group."),
    "query": Field(str, "PQL whose rows have a certname."),
    "preview": Field(bool, "Only say which nodes match."),
}
_SHOW_FIELDS = {"since_revision": Field(int, "Only the turns that changed after this revision of the job.")}

ENDPOINTS = [
    Endpoint("POST", "/jobs", Role.OPERATOR, start_job, _STARTED, _START_FIELDS),
    listing("/jobs", Role.OPERATOR, list_jobs, shape(**_JOB)),
    Endpoint("GET", "/jobs/{name}", Role.OPERATOR, show_job, _DETAILS, _SHOW_FIELDS),
    Endpoint("POST", "/jobs/{name}/stop", Role.OPERATOR, stop_job, shape()),
]
