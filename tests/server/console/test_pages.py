import html
import re
import time
from urllib.parse import quote, urlsplit

import pytest

from tools import hostile_node, invented_site
from tools.invented_fleet import writing
from tools.server_rig import Node
from trueup.model.refs import Ref
from trueup.model.report import Event, ResourceResult
from trueup.server.console.sections import PAGES
from trueup.server.store import census, fact_index

NAMES = invented_site.names(60)


def words(reply):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", reply.text.partition("<main")[2])).split())


def listed(reply):
    return re.findall(r'<a class="name" href="/nodes/([^"]+)"', reply.text)


def search(viewer, text):
    """Among the invented nodes, of which there are two pages."""
    replies = [viewer.get(f"/nodes?q={quote(text)}")]
    if 'rel="next"' in replies[0].text:
        replies.append(viewer.get(f"/nodes?q={quote(text)}&page=2"))
    return {name for reply in replies for name in listed(reply)} & {*NAMES}


def result(status, *, drift=False):
    return ResourceResult(Ref("File", "/a"), events=[Event(status, "it differed", "mode", corrective=drift)])


def test_the_invented_fleet_has_every_kind_of_page(invented):
    paths = [urlsplit(address).path for address in invented.pages.values()]
    for page in PAGES:
        assert any(re.fullmatch(page.path.replace("{name}", "[^/]+"), path) for path in paths), page.path


def test_what_a_node_sends_stays_text_and_secrets_stay_hidden(invented, visitor):
    admin = visitor()
    for path in hostile_node.add(invented):
        reply = admin.get(path)
        assert reply.status == 200, path
        assert "&lt;/title&gt;&lt;/pre&gt;" in reply.text, path
        assert not re.search("<img src=x|<script>|\"'>", reply.text), path
    node = f"/nodes/{hostile_node.NAME}"
    assert r"a\x1b[2J\u202eb\udcff" in admin.get(f"{node}/facts").text
    shown = words(admin.get(f"{node}/catalog?focus=Notify[last]"))
    assert "redacted" in shown
    assert hostile_node.SECRET not in shown


def test_how_a_node_stands_follows_its_runs_and_repairs(invented, visitor):
    viewer, node = visitor("viewer"), invented.server.node("story.example.com")
    times = iter(range(int(time.time()) - 100, int(time.time())))
    for expected, fields in [
        ("compliant", {"resources": [result("success")]}),
        ("failed", {"resources": [result("failure")]}),
        ("failed", {"completed": False}),
        ("failed", {"cached_catalog_status": "on_failure"}),
        ("paused", {"resources": [result("noop")], "noop": True}),
        ("compliant", {}),
        ("paused", {"resources": [result("noop", drift=True)], "partial": True}),
        ("failed", {"resources": [result("failure", drift=True)], "partial": True}),
        ("corrected", {"resources": [result("success", drift=True)], "partial": True}),
        ("corrected", {}),
    ]:
        assert node.report(time=next(times), **fields).status == 200
        assert listed(viewer.get(f"/nodes?q=story&status={expected}")) == [node.name], fields
    assert "Silent It has stopped checking in" in words(viewer.get(f"/nodes/{NAMES[-1]}"))
    assert "Paused on-call: replacing a disk" in words(viewer.get(f"/nodes/{NAMES[-2]}"))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("", lambda name, facts: True),
        ("DB-0", lambda name, facts: "db-0" in name),
        ("*.fra.* web", lambda name, facts: ".fra." in name and "web" in name),
        ("os.family=RedHat", lambda name, facts: facts["os"]["family"] == "RedHat"),
        ("os.release.major != 12", lambda name, facts: facts["os"]["release"]["major"] != "12"),
        (
            "facts.processors.count>=8 api",
            lambda name, facts: facts["processors"]["count"] >= 8 and "api" in name,
        ),
        ('memory.system.total="16.00 GiB"', lambda name, facts: facts["processors"]["count"] == 4),
        (
            r"networking.interfaces.eth1.bindings.0.address~^10\.[0-3]\.",
            lambda name, facts: facts["networking"]["interfaces"]["eth1"]["ip"] < "10.4",
        ),
        ("absent!=1 is_virtual=true", lambda name, facts: True),
        ("trusted.extensions.pp_role=db", lambda name, facts: name.startswith("db")),
        ("group:large", lambda name, facts: facts["processors"]["count"] == 16),
        ("group:canary", lambda name, facts: name in NAMES[:2]),
    ],
)
def test_a_search_finds_exactly_the_nodes_that_match(viewer, text, holds):
    expected = {name for name in NAMES if holds(name, invented_site.facts(name))}
    assert expected
    assert search(viewer, text) == expected


def test_a_search_sees_new_facts_at_once_and_a_removed_nodes_are_erased(invented, visitor):
    viewer, node = visitor("viewer"), invented.server.node("mover.example.com")
    for facts, text in [
        ({"rack": "a [1]", "old": 1}, "old=1"),
        ({"rack": {"row": "b" * 500}}, "rack.row=b*"),
    ]:
        node.catalog(facts)
        assert listed(viewer.get(f"/nodes?q={quote(text)}")) == [node.name]
    assert listed(viewer.get("/nodes?q=old%3D1")) == listed(viewer.get("/nodes?q=rack%3Da*")) == []
    node.catalog({"rack": "a [1]"})
    (alike,) = re.findall(r'href="(/nodes\?q=rack[^"]*)"', viewer.get(f"/nodes/{node.name}/facts").text)
    assert listed(viewer.get(alike)) == [node.name]
    invented.server.api("DELETE", "nodes", node.name)
    with writing(invented.server) as transaction:
        assert not list(fact_index.holding(transaction, ["facts", "rack"]))


@pytest.mark.parametrize(
    ("path", "status", "reason"),
    [
        ("/nodes?q=os.name~(", 200, "pattern"),
        ("/nodes?q=os.name~(a{1000}){1000}", 200, "too large"),
        ("/nodes?q=count>many", 200, "should be a number"),
        ("/nodes?q=%3D1", 200, "needs a fact before it"),
        ("/nodes?q=group:none", 200, "no group none"),
        ("/nodes?q=" + "a+" * 13, 200, "at most 12 terms"),
        ("/nodes?q=%00%ff", 200, "No node matches"),
        ("/nodes?page=999999999999999999999999", 200, "Previous"),
        ("/nodes?page=x", 400, "whole number"),
        ("/?span=1y", 400, "should be one of"),
        ("/nodes/%00%ff", 404, "has checked in"),
        (f"/nodes/{NAMES[0]}/catalog?focus=File[/none]", 404, "has no File[/none]"),
        (f"/nodes/{NAMES[0]}/catalog?focus=x", 400, "not a resource reference"),
        ("/nowhere", 404, "no such page"),
        ("/static/..%2Fapp.py", 404, "no such file"),
    ],
)
def test_a_wrong_address_gets_a_reason(viewer, path, status, reason):
    reply = viewer.get(path)
    assert (reply.status, reason in words(reply)) == (status, True), words(reply)


def test_the_chart_shows_the_worst_of_each_period(invented, visitor):
    began = (time.time() - 3 * 86400) // 7200 * 7200
    with writing(invented.server) as transaction:
        for minute, (failed, silent) in enumerate([(37, 0), (0, 13)]):
            counts = {"compliant": 100 - failed - silent, "failed": failed, "silent": silent}
            census.record(transaction, began + 60 * minute, counts | {"corrected": 0, "paused": 0})
    viewer = visitor("viewer")
    assert "63% 37 13 – –" in words(viewer.get("/?span=7d"))
    assert "63%" not in words(viewer.get("/"))


def test_signing_takes_only_the_request_that_was_shown_and_is_audited(invented, visitor):
    server, operator, path = invented.server, visitor("operator", "signer"), "/certificates/joiner/sign"
    Node(server, "joiner").submit()
    stale = operator.hidden_fields(path)
    assert operator.submit("/certificates/joiner/reject").status == 303
    node = Node(server, "joiner")
    node.submit(alt_names=["other"])
    assert "another fingerprint" in operator.post(path, stale).text
    assert "Also asks to be other" in words(operator.get(path))
    assert not node.collect()
    assert operator.submit(path).headers["Location"] == "/certificates"
    assert ["certificate is signed." in operator.get("/certificates").text for _ in range(2)] == [True, False]
    assert node.collect()
    assert node.report().status == 200
    operator.submit("/certificates/joiner/revoke")
    assert node.report().status == 403
    operator.submit("/nodes/joiner/remove")
    assert operator.get("/nodes/joiner").status == 404
    done = [(entry["operator"], entry["action"]) for entry in server.items("audit", subject="joiner")]
    assert done == [
        ("signer", action)
        for action in ("remove node", "revoke certificate", "sign certificate", "reject request")
    ]


def test_rejecting_takes_only_the_request_that_was_shown(invented, visitor):
    server, operator, path = invented.server, visitor("operator"), "/certificates/contested/reject"
    Node(server, "contested").submit()
    first = operator.hidden_fields(path)
    assert operator.post(path, first).status == 303
    node = Node(server, "contested")
    node.submit()
    second = operator.hidden_fields(path)
    server.api("POST", "certificates", "contested", "sign")
    assert node.collect()
    late = operator.post(path, second)
    assert (node.report().status, late.status) == (200, 404)
    server.api("DELETE", "nodes", "contested")
    Node(server, "contested").submit()
    assert "another fingerprint" in operator.post(path, first).text
    assert operator.submit(path).status == 303


def test_groups_jobs_and_plans_are_changed_through_their_forms(invented, visitor):
    api, admin = invented.server.api, visitor()
    api("PUT", "groups", "spare")
    admin.submit("/groups/spare/pin", nodes=f"{NAMES[3]}, {NAMES[4].upper()}")
    admin.submit(f"/groups/spare/unpin?node={NAMES[3]}")
    assert listed(admin.get("/groups/spare")) == [NAMES[4]]
    admin.submit("/groups/spare/delete")
    assert admin.get("/groups/spare").status == 404
    (running,) = [job["id"] for job in api("GET", "jobs")["items"] if job["summary"] == "systemctl reboot"]
    admin.submit(f"/jobs/{running}/stop")
    assert api("GET", "jobs", running)["counts"] == {"skipped": 2}
    assert "no branch, tag or commit" in admin.submit("/plans/new", before="production", after="none").text


def test_a_freeze_shows_on_every_page_and_approval_needs_a_second_operator(invented, visitor):
    api, approve = invented.server.api, invented.pages["approve"]
    starter, second = visitor("operator", "release-manager"), visitor("operator", "second")
    second.submit("/freeze/begin", reason="the sale")
    assert "Code is frozen by second" in words(visitor("viewer").get("/groups"))
    assert "another must approve" in starter.submit(approve).text
    page = second.submit(approve).headers["Location"]
    assert "approved by second" in words(second.get(page))
    second.submit(f"{page}/abort", reason="too soon")
    assert api("GET", *page.split("/")[1:])["reason"] == "second aborted it: too soon"
    second.submit("/freeze/end")
    assert not api("GET", "freeze")["frozen"]
