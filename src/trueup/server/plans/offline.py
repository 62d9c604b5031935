"""A plan with no server: from a git repository, and a folder with a file of facts for each node."""

from __future__ import annotations

import asyncio
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from trueup.model.bundles import COOKBOOKS, PLAYBOOKS
from trueup.model.diagnostics import TrueupError
from trueup.plan.document import Plan, Version
from trueup.puppet.compiler.standalone import read_node
from trueup.puppet.environment import Environment
from trueup.server.code.checkouts import Checkouts
from trueup.server.plans.crew import Crew, Site, Subject
from trueup.server.plans.request import PlanRequest
from trueup.server.plans.stillness import held_still
from trueup.server.settings import CompileSettings

_SUFFIXES = (".json", ".yaml", ".yml")


class Workspace(NamedTuple):
    repository: str
    facts: str
    base_modulepath: Sequence[str] = ()
    hiera_config: str | None = None
    strict: str = "error"


def plan_offline(request: PlanRequest, workspace: Workspace, on_progress: Callable[[int, int], None]) -> Plan:
    """The repository is only fetched from: its work tree, index and refs stay as they are."""
    subjects, name = _subjects(workspace.facts, request), request.environment or "production"
    with tempfile.TemporaryDirectory(prefix="trueup-plan-") as scratch:
        checkouts = Checkouts(workspace.repository, Path(scratch), None)
        laid_out = [_lay_out(ref, name, checkouts, workspace) for ref in (request.before, request.after)]
        versions, (before, after) = zip(*laid_out, strict=True)
        user = "root" if os.geteuid() == 0 else None  # whoever runs the command, as for `trueup compile`
        settings = CompileSettings(user=user, hiera_config=workspace.hiera_config, strict=workspace.strict)
        site = Site(settings, [str(checkouts.folder), *workspace.base_modulepath])
        done = iter(range(1, len(subjects) + 1))

        async def make() -> Plan:
            async with held_still(before, after), Crew.hired(site, before, after) as crew:
                verdicts = await crew.verdicts(subjects, lambda: on_progress(next(done), len(subjects)))
                return await crew.plan(name, versions, verdicts)

        plan = asyncio.run(make())
        if any(Path(after.root or "", folder).is_dir() for folder in (PLAYBOOKS, *COOKBOOKS)):
            return plan._replace(notes=[*plan.notes, "Only a server can plan for playbooks and cookbooks."])
        return plan


def _lay_out(ref: str, name: str, checkouts: Checkouts, workspace: Workspace) -> tuple[Version, Environment]:
    """No name in git starts with a dot or a slash, so such a one is a folder."""
    commit, root = None, ref
    if not ref.startswith((".", "/")):
        commit = checkouts.mirror.fetch_local(ref)
        root = str(checkouts.build(name, name, commit))
    modules = workspace.base_modulepath
    environment = Environment.from_directory(root, name=name, base_modulepath=modules, immutable=bool(commit))
    return Version(ref, commit), environment


def _subjects(folder: str, request: PlanRequest) -> list[Subject]:
    if not os.path.isdir(folder):
        raise TrueupError(f"there is no folder of facts at {folder}")
    files: dict[str, Path] = {}
    for path in sorted(Path(folder).iterdir()):
        name = path.stem.lower()  # as in a certificate
        wanted = path.suffix in _SUFFIXES and not name.startswith(".") and request.includes(name)
        if wanted and files.setdefault(name, path) != path:
            raise TrueupError(f"{folder} has two files of facts for {name}")
    if not files:
        raise TrueupError(
            f"{folder} has the facts of no node to plan for", hint="it needs NODE.json or NODE.yaml"
        )
    return [_subject(name, path) for name, path in files.items()]


def _subject(name: str, path: Path) -> Subject:
    node = read_node(name, str(path))
    facts = {**node.facts, "clientcert": name}
    # PuppetDB keeps what the certificate says among the facts.
    trusted = facts.pop("trusted") if isinstance(facts.get("trusted"), dict) else {}
    return Subject.of(node._replace(facts=facts, trusted={**(node.trusted or {}), **trusted}))
