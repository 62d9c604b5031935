"""The shipped example of exported resources, and the real pypuppetdb client, against a real server."""

import json
import shutil

import pypuppetdb
import pytest

from tools.server_rig import Server
from tools.testbed import PROJECT
from trueup.model.refs import Ref
from trueup.model.report import Event, ResourceResult
from trueup.operations.local_fleet import LocalFleet

EXTRA = """
node 'db1' { file { '/etc/secret': content => Sensitive('hunter2'), mode => '0600' } }
node 'asker' {
  $found = puppetdb_query('resources[parameters] { title = "/etc/secret" }')
  $webs = puppetdb_query(['from', 'inventory', ['~', 'certname', '^web']]).map |$row| { $row['certname'] }
  notify { "${found} ${webs}": }
}
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("queries")
    with LocalFleet(root) as fleet:
        started = Server(fleet, shutil.copytree(PROJECT / "examples/exports", root / "code"))
        started.write("manifests/extra.pp", EXTRA)
        for number, name in enumerate(["web1", "web2", "db1"], 1):
            node = started.node(name)
            node.resources({"networking": {"ip": f"192.0.2.{number}"}, "trusted": {"certname": "forged"}})
            events = [Event("failure" if name == "db1" else "success", "said", "mode", "0644", "0600")]
            node.report(resources=[ResourceResult(Ref("File", "/a"), containers=["Main"], events=events)])
        yield started


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    token = server.api("PUT", "operators", "dashboard", role="viewer")["token"]
    port = int(server.address.rpartition(":")[2])
    with pypuppetdb.connect("127.0.0.1", port, ssl_verify=str(server.ca_file), token=token) as connected:
        yield connected


def test_nodes_and_facts(client):
    assert {node.name: node.status for node in client.nodes(with_status=True)}["db1"] == "failed"
    assert client.node("web2").fact("networking").value == {"ip": "192.0.2.2"}
    assert client.fact_names() == ["clientcert", "networking", "trusted"]
    assert [row.node for row in client.inventory(query='["=", "facts.trusted.certname", "web1"]')] == ["web1"]
    assert len(client.fact_contents(query='["~>", "path", ["net.*", "ip"]]')) == 3


def test_paging(client):
    page = client.nodes(
        order_by='[{"field": "certname", "order": "desc"}]', limit=1, offset=1, include_total=True
    )
    assert ([node.name for node in page], client.total) == (["web1"], 3)


def test_resources_and_catalogs(client):
    exported = client.pql('resources { exported = true and tag = "monitored" }')
    assert [resource.node for resource in exported] == ["web1", "web2"]
    assert "File[/etc/secret]" in client.catalog("db1").resources
    [secret] = client.resources("file", "/etc/secret")
    assert secret.parameters == {"content": "[redacted]", "mode": "0600"}
    assert list(client.pql('resources { parameters.content ~ "^hun" }')) == []


def test_reports_and_events(client):
    [report] = client.node("web1").reports()
    assert (report.status, [event.item["new"] for event in report.events()]) == ("changed", ["0600"])
    assert [
        event.node for event in client.pql('events { status = "failure" and latest_report? = true }')
    ] == ["db1"]
    [counts] = client.aggregate_event_counts("certname")
    assert (counts["successes"], counts["failures"], counts["total"]) == (2, 1, 3)


def test_the_command(server):
    done = server.fleet.run("server", "query", "nodes[count()] { certname ~ 'web' }", "--json")
    assert json.loads(done.stdout) == [{"count": 2}]


def test_a_node_may_not_query(server):
    assert server.node("curious").request("GET", "/pdb/query/v4/nodes").status == 401


def test_exports_and_query_results_follow_the_fleet(server):
    balancer, monitor, asker = map(server.node, ["balancer", "monitor", "asker"])
    assert (
        balancer.resources()["Concat_fragment[backend web2]"]["content"]
        == "  server web2 192.0.2.2:80 check\n"
    )
    assert "File[/etc/monitoring/hosts.d/web2.cfg]" in monitor.resources()
    assert list(asker.resources()) == ["Notify[[{parameters => {mode => 0600}}] [web1, web2]]"]
    server.api("DELETE", "nodes", "web2")
    assert "Concat_fragment[backend web2]" not in balancer.resources()
    assert list(asker.resources()) == ["Notify[[{parameters => {mode => 0600}}] [web1]]"]
