"""Environments that come from git."""

from __future__ import annotations

from typing import get_args

from trueup.model.values import Json
from trueup.server.code.admission import Outcome
from trueup.server.code.git_source import GitSource
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import Role
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape
from trueup.server.web.api.paging import by_name, listing


async def list_deployments(call: Call) -> Json:
    """The commit that each environment is at."""
    return by_name(
        call, git_of(call).live, lambda _, live: live._asdict() | {"deployed_at": iso_time(live.deployed_at)}
    )


async def deploy(call: Call) -> Json:
    """Fetch the repository, and move environments to the heads of their branches, or start rollouts."""
    results = await git_of(call).deploy(call.fields.get("environments", ()), call.operator.name)
    return {"items": [result._asdict() for result in results]}


def git_of(call: Call) -> GitSource:
    if call.parts.git is None:
        raise NotFoundError(
            "this server does not take its code from git, so it cannot deploy, roll out, protect or freeze",
            hint="a folder has no commit to stay on; use --repository URL, which may be a path",
        )
    return call.parts.git


_DEPLOYMENT = shape(environment="string", branch="string", commit_id="string", deployed_at="time")
_RESULT = shape(
    environment="string",
    action={"enum": list(get_args(Outcome))},
    commit_id="string?",
    error="string?",
    rollout_id="string?",
)
_FIELDS = {"environments": Field(list, "Environments or branches; by default, all.")}

ENDPOINTS = [
    listing("/deployments", Role.VIEWER, list_deployments, _DEPLOYMENT),
    Endpoint("POST", "/deployments", Role.OPERATOR, deploy, shape(items=list_of(_RESULT)), _FIELDS),
]
