"""The groups, plans, rollouts and jobs of the invented fleet."""

from __future__ import annotations

import itertools
import time
from collections.abc import Sequence

from tools import invented_site
from trueup.model import jobs as job_model
from trueup.model.batching import Batching, Share
from trueup.model.jobs import Action, StepResult
from trueup.plan.document import OUTCOMES, Change, Detail, Group, Plan, Version
from trueup.server.rollouts import machine
from trueup.server.rollouts.policy import Policy
from trueup.server.rollouts.rollout import Leftover, Proposal, Standing, Wave
from trueup.server.store import deployments, groups, jobs, plans, rollouts
from trueup.server.store.database import Transaction

_HOUR = 3600


def add(transaction: Transaction, waves: Sequence[Sequence[str]], commits: Sequence[str]) -> dict[str, str]:
    """Returns the ids of a plan, a job, and a rollout in each state. Commit 4 is live, and 5 is rolling."""
    names = list(itertools.chain(*waves))
    for role in dict.fromkeys(invented_site.ROLES):
        definition = {"rules": [f"trusted.extensions.pp_role = {role}"], "classes": {f"role::{role}": {}}}
        groups.put(transaction, role, definition | {"pins": names[:1] if role == "web" else []})
    groups.put(transaction, "canary", {"pins": list(waves[0]), "priority": 10})
    groups.put(
        transaction, "large", {"rules": ["facts.processors.count >= 16"], "parameters": {"size": "large"}}
    )
    rollouts.protect(transaction, "platform-lead", "production", Policy("canary", soak=_HOUR, approval=True))
    ids = {"job": _job(transaction, names[:12])}
    _plan(
        transaction,
        "release-manager",
        names,
        [Version("production", commits[4]), Version("tuning", commits[3])],
    )
    ids["done"] = _rollout(transaction, waves, commits[2], "done", 4, 26 * _HOUR)
    ids["halted"] = _rollout(transaction, waves, commits[3], "halted", 1, 6 * _HOUR)
    ids["rolling"] = _rollout(transaction, waves, commits[5], "rolling", 2, 900)
    waiting = rollouts.start(transaction, "release-manager", "production", Proposal(commits[6], None), None)
    versions = [Version(commit, commit) for commit in (commits[4], commits[6])]
    return ids | {"waiting": waiting.id, "plan": _plan(transaction, waiting.actor, names, versions, broken=2)}


def _plan(
    transaction: Transaction,
    operator: str,
    names: Sequence[str],
    versions: Sequence[Version],
    broken: int = 0,
) -> str:
    web = [name for name in names if name.startswith("web")]
    failing = [name for name in names if name.startswith("db")][:broken]
    text = "http {{\n  sendfile on;\n  keepalive_timeout {};\n  gzip on;\n}}\n"
    content = Detail("content", diff=invented_site.diff(text.format(65), text.format(30)))
    changes = [
        Change("File[/etc/nginx/nginx.conf]", "changed", (content, Detail("mode", "0644", "0640"))),
        Change("Package[brotli]", "added", (Detail("ensure", None, "installed"),)),
        Change("Service[nginx]", "restarted"),
    ]
    problem = "modules/profile/manifests/db.pp:14: Class[Postgresql] has no parameter 'max_conections'"
    found = [Group("broken", failing, problem=problem)] * bool(failing) + [Group("changed", web, changes)]
    outcomes = {"broken": failing, "changed": web, "unaffected": sorted({*names} - {*web, *failing})}
    plan_id = plans.start(transaction, operator, "production", *versions)
    plans.finish(
        transaction, plan_id, Plan("production", *versions, dict.fromkeys(OUTCOMES, ()) | outcomes, found)
    )
    return plan_id


def _rollout(
    transaction: Transaction, waves: Sequence[Sequence[str]], commit: str, state: str, opened: int, age: float
) -> str:
    live, began = deployments.live(transaction, "production"), time.time() - age
    before = rollouts.start(transaction, "release-manager", "production", Proposal(commit, None), None)
    reached = Standing("returned" if state == "halted" else "applied")
    laid_out = [
        Wave(
            name, dict.fromkeys(nodes, reached if at < opened else Standing()), began if at < opened else None
        )
        for at, (name, nodes) in enumerate(zip(("canary", "10%", "50%", "100%"), waves, strict=True))
    ]
    after = before._replace(state=state, waves=laid_out, started_at=began, approved_by="platform-lead")
    after = after._replace(passed=1, gate_since=began, ended_at=None if state == "rolling" else began + 600)
    if state == "halted":
        leftover = Leftover("Package[brotli]", "the previous commit does not manage it", waves[0])
        after = after._replace(
            reason=f"{waves[0][0]} failed: Service[nginx] did not restart", leftovers=[leftover]
        )
    seen = machine.Seen(time.time(), 0, live.commit_id, frozen=False)
    rollouts.advance(transaction, before, seen, machine.Step(after))
    deployments.put(transaction, live)
    return after.id


def _job(transaction: Transaction, names: Sequence[str]) -> str:
    """One that has ended with a failure. Another is left running."""
    steps = [
        job_model.Step("main", Action("command", "apt-get install --only-upgrade -y openssl")),
        job_model.Step("health check", Action("command", "curl -fsS http://localhost/health")),
    ]
    job_id = jobs.start(transaction, "on-call", job_model.Plan(steps, Batching(Share(4))), names)
    fine = StepResult("ok", "", 0, "Setting up openssl (3.0.15-1~deb12u1) ...\n")
    locked = StepResult("failed", "it exited with 100", 100, "", "E: Could not get lock /var/lib/dpkg/lock\n")
    while due := sorted(jobs.runners_due(transaction)):
        for turn in jobs.claim(transaction, due[0], "token"):
            jobs.finish(
                transaction, due[0], job_id, turn.node, turn.step, locked if due[0] == names[5] else fine
            )
    reboot = job_model.Plan([job_model.Step("main", Action("command", "systemctl reboot"))], agent_wait=_HOUR)
    jobs.start(transaction, "platform-lead", reboot, names[-2:])
    return job_id
