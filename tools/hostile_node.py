"""A node that puts markup in all that it sends, to show that the console keeps it text."""

from __future__ import annotations

import json
from urllib.parse import quote

from tools.invented_fleet import InventedFleet, writing
from trueup.model import jobs as job_model
from trueup.model.diagnostics import Location
from trueup.model.presence import Pause, Presence
from trueup.model.refs import Ref
from trueup.model.report import Culprit, Event, LogEntry, ResourceResult
from trueup.plan.document import OUTCOMES, Change, Detail, Group, Plan, Version
from trueup.server.store import jobs, plans, presence

NAME = "hostile.example.com"
TEXT = "\"'></title></pre></svg><img src=x onerror=alert(1) id=hostile><script>alert(1)</script>{{7*7}}"
SECRET = "correct-horse-battery"
_DIFF = f"@@ -1 +1 @@\n-{TEXT}\n+{TEXT}\n"
_MANIFEST = f"""
class tricks {{
  notify {{ $facts['trick']: message => $facts['trick'], notify => Notify['last'] }}
  notify {{ 'last': message => Sensitive('{SECRET}') }}
}}
include tricks
"""


def add(fleet: InventedFleet) -> list[str]:
    """Returns the pages on which `TEXT` then appears."""
    server, repository, _ = fleet
    repository.git("switch", "staging")
    repository.commit({"manifests/site.pp": _MANIFEST})
    server.api("POST", "deployments", environments=["staging"])
    server.api("PUT", "groups", "tricks", pins=[NAME, TEXT], environment="staging", parameters={"note": TEXT})
    node = server.node(NAME, role=TEXT)
    facts = {"trick": TEXT, TEXT: [{TEXT: TEXT}], "os": {"name": TEXT}, "odd": "a\x1b[2J\u202eb\udcff"}
    assert node.catalog(facts, "staging").status == 200
    event = Event("success", TEXT, "content", corrective=True, diff=_DIFF, time=4e10)
    culprit, place = Culprit(1, TEXT, TEXT, TEXT, TEXT), Location(TEXT, 1)
    result = ResourceResult(Ref("Notify", TEXT), place, events=[event], kept=TEXT, culprit=culprit)
    sent = node.report(environment=TEXT, code_id=TEXT, resources=[result], logs=[LogEntry(TEXT, TEXT, TEXT)])
    assert sent.status == 200, sent.text
    (report,) = server.items("reports", node=NAME)
    return [
        "/",
        "/drift",
        "/audit",
        "/certificates?q=hostile",
        "/groups/tricks",
        "/nodes?q=hostile+trick%3D*img*",
        f"/nodes?q={quote(json.dumps(TEXT))}",
        f"/nodes/{NAME}",
        f"/nodes/{NAME}/facts",
        f"/nodes/{NAME}/catalog?focus=Class[Tricks]",
        f"/nodes/{NAME}/catalog?focus={quote(f'Notify[{TEXT}]')}",
        f"/reports/{report['id']}",
        *_stored(fleet),
    ]


def _stored(fleet: InventedFleet) -> list[str]:
    version = Version(TEXT)
    found = Group("broken", [NAME], [Change(TEXT, "changed", (Detail(TEXT, diff=_DIFF),))], TEXT)
    plan = Plan("staging", version, version, dict.fromkeys(OUTCOMES, ()), [found], [TEXT])
    steps = [job_model.Step("main", job_model.Action("command", TEXT))]
    with writing(fleet.server) as transaction:
        paused = Presence(pauses=(Pause(TEXT, 1e300, TEXT, TEXT),))
        presence.record(transaction, [presence.Sighting(NAME, 0, 4e9, paused)])
        plan_id = plans.start(transaction, "on-call", "staging", version, version)
        plans.finish(transaction, plan_id, plan)
        job_id = jobs.start(transaction, "on-call", job_model.Plan(steps), [NAME])
        jobs.claim(transaction, NAME, "token")
        jobs.finish(transaction, NAME, job_id, NAME, 0, job_model.StepResult("failed", TEXT, 1, TEXT, TEXT))
    return [f"/plans/{plan_id}", "/jobs", f"/jobs/{job_id}"]
