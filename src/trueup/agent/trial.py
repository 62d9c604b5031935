"""A noop run of code that is not deployed, for a plan: `python -m trueup.agent.trial FOLDER`.

It has a process and a state folder of its own, and sends no report. So the agent's catalog, plugins, watchers
and status stay as they are, whatever the code does to its interpreter.
"""

import base64
import json
import os
import ssl
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from trueup.agent.assigned import Assigned
from trueup.agent.bundle_copy import OBJECTS
from trueup.agent.connection import Connection
from trueup.agent.pull import RunOptions
from trueup.agent.routes import Routes
from trueup.agent.state import CHEF_NODE, AgentState
from trueup.dialect.run import Observer
from trueup.engine.run import Engine
from trueup.engine.settings import Options
from trueup.host import commands
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import FormatError, TrueupError, explain
from trueup.model.jobs import MAX_OUTPUT_CHARACTERS, Assignment, StepResult
from trueup.model.values import Json
from trueup.plan.verdict import LEFT_OUT_TAG, noop_verdict
from trueup.puppet.mounts import Mounts
from trueup.puppet.plugins import FactOptions, Plugins
from trueup.puppet.run import Run

_PARCEL, _ANSWER = "parcel.json", "answer.json"


def try_out(
    assignment: Assignment, connect: Callable[[], Connection], state: AgentState, options: RunOptions
) -> StepResult:
    action, node = assignment.action, assignment.node
    try:
        with closing(connect()) as connection:
            reply = connection.request("GET", f"/internal/v1/trials/{node}?plan={quote(action.name)}", {})
        if reply.status != 200:
            raise reply.refusal("a plan's code")
        with tempfile.TemporaryDirectory(prefix="trial-", dir=state.path("")) as folder:
            Path(folder, _PARCEL).write_text(
                json.dumps([node, options.facts, options.secret_file, reply.json()])
            )
            AgentState(folder).write_json(CHEF_NODE, state.read_json(CHEF_NODE))
            command = commands.Command([sys.executable, "-P", "-m", __name__, folder], action.timeout)
            commands.run(command._replace(keep_locale=True)).check()
            return StepResult("ok", stdout=Path(folder, _ANSWER).read_text())
    except (TrueupError, OSError) as error:
        return StepResult("failed", explain(error).message)


def _rehearse(folder: str) -> None:
    node, (external_dirs, *fact_options), secret_file, parcel = json.loads(Path(folder, _PARCEL).read_text())
    state, catalog = AgentState(folder), Catalog.from_wire(parcel["catalog"])
    for kind in ("plugins", "modules"):
        _unpack(parcel.get(kind, {}), state, kind)
    for key in parcel:
        if key.startswith("part:"):
            _unpack(parcel[key], state, OBJECTS)
    # A hold, unlike noop, also stops a resource that says `noop => false`.
    options = Options(noop=True, hold=lambda _: "noop", skip_tags=frozenset({LEFT_OUT_TAG}))
    run = Run(node, options, Observer(_ignore, _ignore, _ignore, lambda: False))
    facts = FactOptions(tuple(external_dirs), *fact_options)
    plugins = Plugins.synced(state.path("plugins"), catalog.environment, facts, _ignore)
    plugins.add_client_facts(node, noop=True)
    plugins.keep_state_in(state.path(""))
    files = Mounts({name: state.path(f"modules/{name}") for name in state.names("modules")})
    with Engine(folder) as engine:
        if bundle := parcel.get("bundle"):
            # With no server to ask, a search has the answer of the agent's last run.
            alone = Routes(Connection((), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)), node)
            Assigned(bundle, state, alone, secret_file).apply(run, engine, plugins.facts, watch=False)
        # Playbooks and recipes warn where noop keeps them from seeing further. A catalog does not need to.
        doubts = [entry.message for entry in run.report.logs if entry.level == "warning"]
        run.apply(engine, catalog, plugins, files)
    answer = json.dumps(noop_verdict(run.report, doubts, MAX_OUTPUT_CHARACTERS // 2).to_wire())
    # The folder's name would keep equal problems of two nodes apart.
    Path(folder, _ANSWER).write_text(answer.replace(state.path(""), ""))


def _unpack(files: Mapping[str, Json], state: AgentState, folder: str) -> None:
    for name, (mode, content) in files.items():
        if {"", ".", ".."} & set(name.split("/")):
            raise FormatError(f"{name!r} is not a plain relative path")
        if content is None:
            os.makedirs(state.path(f"{folder}/{name}"), exist_ok=True)
        else:
            state.write(f"{folder}/{name}", base64.b64decode(content), mode & 0o777)


def _ignore(_: object) -> None:
    """All that matters is in the report."""


if __name__ == "__main__":
    _rehearse(sys.argv[1])
