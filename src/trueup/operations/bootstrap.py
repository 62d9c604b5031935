"""Installs, enrols and starts agents over SSH. Where one is there already, it upgrades it."""

import time
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from importlib.resources import files
from typing import NamedTuple

from trueup.ansible.connection import Connection
from trueup.model.diagnostics import TrueupError
from trueup.model.documents import Document
from trueup.model.jobs import StepResult
from trueup.model.target import Unreachable
from trueup.operations.wheels import Wheels
from trueup.push.node.installer import SERVICE
from trueup.push.session import Listener, Session
from trueup.server.client import ApiClient

_ENTRIES = "trueup.push.node.installer"
_TOKEN_SECONDS = 600
_POLL_SECONDS = 1.0


class Enrolment(NamedTuple):
    servers: Sequence[str]  # as agents reach them
    api: ApiClient
    role: str | None
    domain: str | None  # for the names in the inventory that have none
    wait: float  # for an agent to connect
    replace: bool  # whether a host with no certificate may take over its name's
    taken: Collection[str]


def taken_names(api: ApiClient) -> set[str]:
    """Those that a new key cannot have."""
    return {entry["name"] for entry in api.items("certificates") if entry["state"] in ("signed", "revoked")}


def bootstrap(
    connection: Connection, session: Session, wheels: Wheels, enrolment: Enrolment | None
) -> StepResult:
    """With no `enrolment`, it only installs."""
    payload = {"wheels": wheels.archive.digest, "package": wheels.package, "offline": wheels.offline}
    listener = Listener(lambda topic, data: None, wheels.archive.answer)
    try:
        with closing(session):
            answer = session.call(f"{_ENTRIES}:install", payload, connection.become, listener=listener)
            host = Document(answer, "the host's answer")
            done = ["installed"] if host.flag("changed") else []
            if enrolment:
                done += _start_agent(connection, session, host, enrolment)
    except TrueupError as error:
        status = "unreachable" if isinstance(error, Unreachable) else "failed"
        return StepResult(status, error.diagnostic.render())
    return StepResult("ok", stdout=", ".join(done) or "up to date")


def _start_agent(connection: Connection, session: Session, host: Document, enrolment: Enrolment) -> list[str]:
    enrolled_as = host.optional("certname", str)
    name = enrolled_as or _certname(connection.name, enrolment.domain)
    payload = {
        "name": name,
        "token": None if enrolled_as else _token(name, enrolment),
        "servers": list(enrolment.servers),
        "unit": files("trueup.operations").joinpath(SERVICE).read_text(),
    }
    former_line = _connected_at(name, enrolment.api)
    answer = session.call(f"{_ENTRIES}:start_agent", payload, connection.become)
    done = Document(answer, "the host's answer").strings("done")
    deadline = time.monotonic() + enrolment.wait
    while _connected_at(name, enrolment.api) in (None, former_line if "started" in done else None):
        late = time.monotonic() > deadline
        if late or not session.call(f"{_ENTRIES}:agent_runs", None, connection.become):
            said = session.call(f"{_ENTRIES}:agent_log", None, connection.become)
            raise TrueupError(f"the agent {'has not connected' if late else 'has stopped'}. Its log:\n{said}")
        time.sleep(_POLL_SECONDS)
    return done


def _token(name: str, enrolment: Enrolment) -> str:
    if name in enrolment.taken and not enrolment.replace:
        raise TrueupError(
            f"a certificate was issued for {name}, and trueup on this host does not have it",
            hint="if the host was rebuilt, add --replace. "
            "If Puppet's agent has it, first run `trueup agent --once --noop` there, with --ssldir",
        )
    terms = {"name": name, "role": enrolment.role, "replace": enrolment.replace, "ttl": _TOKEN_SECONDS}
    token: str = enrolment.api.call("POST", "tokens", **terms)["token"]
    return token


def _certname(listed: str, domain: str | None) -> str:
    """The host has no say in it: a certificate's name decides whose catalog and secrets it gets."""
    return (f"{listed}.{domain.strip('.')}" if domain and "." not in listed else listed).lower()


def _connected_at(name: str, api: ApiClient) -> str | None:
    with suppress(TrueupError):  # the server knows no node until it has sent its facts
        moment: str | None = api.call("GET", "nodes", name)["connected_at"]
        return moment
    return None
