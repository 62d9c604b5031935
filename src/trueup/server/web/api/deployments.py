"""Environments that come from git."""

from __future__ import annotations

from trueup.model.values import Json
from trueup.server.code.git_source import GitSource
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import Role
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape


async def list_deployments(call: Call) -> Json:
    """The commit that each environment is at."""
    return [live._asdict() | {"deployed_at": iso_time(live.deployed_at)} for live in _git(call).live.values()]


async def deploy(call: Call) -> Json:
    """Fetch the repository, and move environments to the heads of their branches."""
    return [result._asdict() for result in await _git(call).deploy(call.fields.get("environments", ()))]


def _git(call: Call) -> GitSource:
    if call.parts.git is None:
        raise NotFoundError(
            "this server does not take its code from git", hint="start it with --repository URL"
        )
    return call.parts.git


_DEPLOYMENT = shape(environment="string", branch="string", commit_id="string", deployed_at="time")
_RESULT = shape(environment="string", action="string", commit_id="string?", error="string?")
_FIELDS = {"environments": Field(list, "Environments or branches; by default, all.")}

ENDPOINTS = [
    Endpoint("GET", "/deployments", Role.VIEWER, list_deployments, list_of(_DEPLOYMENT)),
    Endpoint("POST", "/deployments", Role.OPERATOR, deploy, list_of(_RESULT), _FIELDS),
]
