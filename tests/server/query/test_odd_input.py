"""What one node sends must not spoil the answers about all the others."""

import json

import pytest

from tools.server_rig import Node, report_document
from trueup.model.diagnostics import TrueupError
from trueup.model.refs import Ref
from trueup.model.report import Event, ResourceResult
from trueup.server.query.patterns import compile_pattern


def test_a_report_with_absurd_times_can_be_queried(site):
    node, changed = site.node(), ResourceResult(Ref("File", "/a"), events=[Event("success", "", "mode")])
    report = report_document(node.name, time=0, timings={"total": 1e300}, resources=[changed])
    report["resource_statuses"]["File[/a]"]["events"][0]["time"] = "0001-01-01T00:00:00+10:00"
    assert node.request("PUT", f"/puppet/v3/report/{node.name}", json.dumps(report)).status == 200
    for entity, field in [("reports", "end_time"), ("events", "timestamp")]:
        rows = site.server.api("POST", "query", query=f"{entity}[{field}] {{ certname = '{node.name}' }}")[
            "items"
        ]
        assert rows == [{field: "1970-01-01T00:00:00.000Z"}]


def test_numbers_too_large_are_refused_by_name(site):
    node = site.node()
    route = f"/puppet/v3/facts/{node.name}"
    assert node.request("PUT", route, '{"values": {"size": 1e999}}').status == 400
    assert node.request("PUT", route, json.dumps({"values": {"size": 10**400}})).status == 200
    with pytest.raises(TrueupError, match="too large"):
        site.server.api("POST", "query", query="inventory[avg(facts.size)] {}")


def test_an_endless_path_is_refused(server):
    token = server.api("PUT", "operators", "curious", role="viewer")["token"]
    path = "/pdb/query/v4/" + "nodes/a/" * 1000 + "facts"
    assert Node(server, "x").request("GET", path, headers={"X-Authentication": token}).status == 400


@pytest.mark.parametrize("pattern", ["(?x)a{1#\n000000}", "(?x)" + "(" * 20 + "a" + ")#\n+" * 20])
def test_a_comment_hides_no_repeat(pattern):
    with pytest.raises(TrueupError, match=r"may not hold a comment|too large"):
        compile_pattern(pattern)
