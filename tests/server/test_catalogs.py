import json
from urllib.parse import quote_from_bytes, unquote_to_bytes

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.server_rig import FORM, TRUEUP_AGENT, catalog_form
from trueup.server.documents import MAX_DEPTH
from trueup.server.web.messages import unescape

COMPILED = 'trueup_catalogs_total{outcome="compiled"}'


def compiles(server, *requests):
    before = server.metric(COMPILED)
    for request in requests:
        assert request().status == 200
    return server.metric(COMPILED) - before


def test_facts_arrive_intact_and_identity_comes_from_the_certificate(site):
    site.write(
        "manifests/site.pp",
        """notify { 'n': message => [$facts['odd'], $clientcert, $trusted['certname'], $trusted['extensions'],
                                     $trusted['authenticated'], $server_facts['servername']] }""",
    )
    node, odd = site.node(role="web"), "a+b %2B=3D é\r\n&"
    message = node.resources({"odd": odd, "clientcert": "boss", "trusted": {"certname": "boss"}})["Notify[n]"]
    assert message == {"message": [odd, node.name, node.name, {"pp_role": "web"}, "remote", "config.auto"]}


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*(bytes([byte]) for byte in b"%%%=+ 3Dda\r\n_z\xff\t"), b"%3D", b"%0A"])).map(
        b"".join
    )
)
def test_unescaping_agrees_with_the_standard_library(text):
    assert unescape(text) == unquote_to_bytes(text.replace(b"+", b" "))
    assert unescape(quote_from_bytes(text).encode()) == text


def test_a_node_gets_nothing_of_another(site):
    node, other = site.node(), site.node("other")
    form = catalog_form(other.name, {})
    replies = [
        node.request("POST", f"/puppet/v3/catalog/{other.name}", form, FORM),
        node.request("POST", f"/puppet/v3/catalog/{node.name}", form, FORM),
        node.request("GET", f"/puppet/v3/node/{other.name}"),
        node.request("PUT", f"/puppet/v3/facts/{other.name}", json.dumps({"values": {}})),
        node.request("PUT", f"/puppet/v3/report/{other.name}", "{}"),
        node.report(host=other.name),
    ]
    assert [reply.status for reply in replies] == [403] * 6


def test_rich_data_travels_as_puppet_sends_it(site):
    site.write(
        "manifests/site.pp",
        "file { '/a': content => Binary('aGk=') } file { '/b': content => Sensitive('s') }",
    )
    reply = site.node().catalog(headers={"Accept": "application/vnd.puppet.rich+json, application/json"})
    binary, sensitive = reply.json()["resources"][-2:]
    assert reply.headers["Content-Type"] == "application/vnd.puppet.rich+json"
    assert binary["parameters"] == {"content": {"__ptype": "Binary", "__pvalue": "aGk="}}
    assert (sensitive["parameters"], sensitive["sensitive_parameters"]) == ({"content": "s"}, ["content"])


def test_broken_code_names_its_place(site):
    manifest, node = site.write("manifests/site.pp", "\nfail('no')"), site.node()
    reply = node.catalog({"kept": 1})
    assert (reply.status, reply.json()["issue_kind"]) == (500, "RUNTIME_ERROR")
    assert f"{manifest}:2" in reply.json()["message"]
    assert site.server.api("GET", "nodes", node.name, "facts")["kept"] == 1


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b'{"values": 1}', b'{"values": {"a": NaN}}', b'{"values": ' + b"[" * 100_000],
    ids=len,
)
def test_bad_facts_are_refused(site, body):
    node = site.node()
    reply = node.request(
        "POST", f"/puppet/v3/catalog/{node.name}", body, {"Content-Type": "application/json"}
    )
    assert reply.status == 400


def test_facts_may_be_nested_up_to_the_limit(site):
    site.write("manifests/site.pp", "notify { 'n': message => $facts['deep'] }")
    node, deepest = site.node(), json.loads("[" * (MAX_DEPTH - 2) + "]" * (MAX_DEPTH - 2))
    assert node.resources({"deep": deepest, "beside": []})["Notify[n]"]["message"] == deepest
    assert "levels deep" in node.catalog({"deep": [deepest]}).json()["message"]


def test_a_request_without_facts_uses_the_last_ones(site):
    site.write("manifests/site.pp", "notify { $facts['colour']: }")
    node = site.node()
    assert node.request("PUT", f"/puppet/v3/facts/{node.name}", '{"values": {"colour": "red"}}').status == 200
    assert node.request("GET", f"/puppet/v3/catalog/{node.name}").json()["resources"][-1]["title"] == "red"


def test_only_what_the_compile_read_causes_a_miss(site):
    manifest = site.write("manifests/site.pp", "notify { $facts['memory']['total']: }")
    node = site.node()

    def asking(total, free):
        return lambda: node.catalog({"memory": {"total": total, "free": free}, "uptime": free})

    assert compiles(site.server, asking("8G", 1), asking("8G", 2), asking("8G", 3)) == 1
    assert site.server.api("GET", "nodes", node.name, "facts")["uptime"] == 3
    manifest.touch()
    site.write("README", "")
    assert compiles(site.server, asking("8G", 4), asking("8G", 5)) == 0
    assert compiles(site.server, asking("16G", 6), asking("16G", 7)) == 1


@pytest.mark.parametrize("expression", ["String(Timestamp())", "generate('/bin/echo', 'a')"])
def test_a_compile_that_read_the_clock_or_ran_a_program_is_not_reused(site, expression):
    site.write("manifests/site.pp", f"notify {{ 'n': message => {expression} }}")
    node = site.node()
    assert compiles(site.server, node.catalog, node.catalog) == 2


def test_a_trueup_agent_downloads_nothing_until_the_catalog_or_a_source_changes(site):
    site.write(
        "manifests/site.pp",
        """file { '/a': source => ['puppet:///modules/m/absent', 'puppet:///modules/m/a'] }
           file { '/d': source => 'puppet:///modules/m/d', recurse => true }
           file { '/k': source => 'puppet:///keys/file' }""",
    )
    site.write("modules/m/files/a", "one")
    site.write("modules/m/files/d/x", "x")
    node = site.node()

    def again(reply):
        return node.catalog(headers=TRUEUP_AGENT | {"If-None-Match": reply.headers["ETag"]})

    first = node.catalog(headers=TRUEUP_AGENT)
    assert {title: entry["source"] for title, entry in first.json()["metadata"].items()} == {
        "/a": "puppet:///modules/m/a",
        "/d": "puppet:///modules/m/d",
    }
    assert (again(first).status, again(first).body) == (304, b"")
    site.write("modules/m/files/a", "two")
    second = again(first)
    assert second.json()["metadata"]["/a"]["checksum"] != first.json()["metadata"]["/a"]["checksum"]
    site.write("modules/m/files/d/y", "y")
    tree = again(second).json()["recursive_metadata"]["/d"]["puppet:///modules/m/d"]
    assert [entry["relative_path"] for entry in tree] == [".", "x", "y"]
    assert "metadata" not in node.catalog().json()


def test_exports_reach_other_nodes_until_they_are_withdrawn(site, trueup):
    site.write(
        "manifests/site.pp",
        """node /^web/ {
             if $facts['port'] { @@notify { $trusted['hostname']: message => $facts['port'], tag => 'pool' } }
           }
           node /^proxy/ { Notify <<| tag == 'pool' |>> }""",
    )
    proxy, webs = site.node("proxy"), [site.node(f"web{index}") for index in range(3)]
    assert proxy.resources() == {}
    assert [web.resources({"port": 80}) for web in webs] == [{}, {}, {}]
    assert list(proxy.resources()) == ["Notify[web0]", "Notify[web1]", "Notify[web2]"]
    assert compiles(site.server, lambda: webs[0].catalog({"port": 80}), proxy.catalog) == 0
    webs[0].resources({"port": 81})
    assert proxy.resources()["Notify[web0]"]["message"] == 81
    webs[0].resources({"port": False})
    trueup("nodes", "remove", webs[1].name)
    trueup("ca", "clean", webs[2].name)
    assert proxy.resources() == {}


@pytest.mark.parametrize("closed", ["manifests", "manifests/nodes", "data", "data/roles"])
def test_a_folder_that_compiles_may_not_read_is_not_taken_for_empty(site, closed):
    site.write("manifests/nodes/web.pp", "notify { lookup('role', undef, undef, 'none'): }")
    site.write("data/roles/web.yaml", "role: web")
    root = site.write("hiera.yaml", "version: 5\nhierarchy: [{name: roles, glob: 'roles/*.yaml'}]").parent
    node = site.node()
    (root / closed).chmod(0)
    refused = node.catalog()
    (root / closed).chmod(0o755)
    assert (refused.status, f"{closed}: Permission denied" in refused.text) == (500, True)
    assert list(node.resources()) == ["Notify[web]"]
