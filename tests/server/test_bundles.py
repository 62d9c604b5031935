"""Who gets which cookbooks and data bags, and what one node's search sees of another."""

import functools
import hashlib
import json

import pytest

from trueup.model.diagnostics import TrueupError

AGENT = {"X-Trueup-Version": "0"}


@pytest.fixture(scope="module")
def nodes(server):
    write = functools.partial(server.write, environment="chef")
    write("cookbooks/web/metadata.rb", f"File.write('{server.code}/evaluated', '')")
    write("cookbooks/web/files/.profile", "hidden, and needed")
    write("cookbooks/web/.kitchen.yml", "hidden, and not needed")
    write("roles/web.rb", f"File.write('{server.code}/evaluated', '')")
    for bag in ("users", "db_passwords"):
        write(f"data_bags/{bag}/one.json", json.dumps({"id": "one", "of": bag}))
    put = functools.partial(server.api, "PUT", "groups")
    put("chef", rules=["trusted.domain = chef"], environment="chef")
    put("base", rules=["trusted.certname = *.chef"], run_list=["base"], data_bags=["users"], priority=-1)
    put("db", rules=["trusted.extensions.pp_role = chef_db"], run_list=["role[db]"], data_bags=["db_*"])
    put("claims", rules=["facts.chef_role = db"], run_list=["role[db]"])
    names = {"web.chef": "web", "db.chef": "chef_db", "puppet.only": "web"}
    yield [server.node(name, role=role) for name, role in names.items()]
    server.api("DELETE", "groups", "claims")


def bundle(node, facts=None):
    reply = node.catalog(facts, headers=AGENT)
    assert reply.status == 200, reply.text
    return reply.json().get("bundle")


def ask(node, route, method="POST", about=None, **fields):
    return node.request(method, "/internal/v1/" + route.format(about or node.name), json.dumps(fields))


def test_groups_add_up_to_a_run_list_and_no_ruby_runs_here(server, nodes):
    assert bundle(nodes[1])["chef"]["run_list"] == ["recipe[base]", "role[db]"]
    assert bundle(nodes[2]) is None
    assert not (server.code / "evaluated").exists()


def test_attributes_merge_by_priority_and_a_tie_is_an_error(server, nodes):
    server.api("PUT", "groups", "low", pins=["web.chef"], attributes={"a": {"b": 1, "c": 1}, "d": {"e": 1}})
    server.api("PUT", "groups", "high", pins=["web.chef"], attributes={"a": {"b": 2}, "d": 2}, priority=1)
    assert bundle(nodes[0])["chef"]["attributes"] == {"a": {"b": 2, "c": 1}, "d": 2}
    server.api("PUT", "groups", "high", pins=["web.chef"], attributes={"a": {"b": 2}})
    assert "disagree on attributes.a.b" in nodes[0].catalog(headers=AGENT).text
    server.api("DELETE", "groups", "high")


def test_a_part_comes_by_content(nodes):
    part = {"part": "cookbooks/web", "checksum": bundle(nodes[0])["parts"]["cookbooks/web"]}
    listing = ask(nodes[0], "bundle/{}/listing", **part)
    assert hashlib.sha256(listing.body).hexdigest() == part["checksum"]
    assert [file[0] for file in listing.json()] == ["files/.profile", "metadata.rb"]
    assert ask(nodes[0], "bundle/{}/files", **part, files=["files/.profile"]).text == "hidden, and needed"
    outside = ask(nodes[0], "bundle/{}/files", **part, files=["../../data_bags/db_passwords/one.json"])
    assert outside.status == 404


def test_a_data_bag_is_only_for_the_nodes_that_are_given_it(nodes):
    web, db, other = nodes
    part = {"part": "data_bags/db_passwords", "checksum": bundle(db)["parts"]["data_bags/db_passwords"]}
    assert ask(db, "bundle/{}/files", **part, files=["one.json"]).json()["of"] == "db_passwords"
    claimed = bundle(web, {"chef_role": "db"})
    assert "role[db]" in claimed["chef"]["run_list"]
    assert [name for name in claimed["parts"] if name.startswith("data_bags")] == ["data_bags/users"]
    for node, about in ((web, None), (web, db.name), (other, None)):
        for route in ("bundle/{}/listing", "bundle/{}/files"):
            assert ask(node, route, about=about, **part, files=["one.json"]).status == 403


def test_a_group_that_facts_can_enter_gives_no_data_bags(server, nodes):
    with pytest.raises(TrueupError, match="cannot give data bags"):
        server.api("PUT", "groups", "bad", rules=["facts.role = db"], data_bags=["users"])


def test_a_cookbook_that_links_out_fails_only_those_who_fetch_it(server, nodes):
    link = server.write("cookbooks/other/metadata.rb", "", "chef").with_name("key")
    link.symlink_to(server.ca_file)
    checksum = bundle(nodes[0])["parts"]["cookbooks/other"]
    reply = ask(nodes[0], "bundle/{}/listing", part="cookbooks/other", checksum=checksum)
    assert "key leads out of the environment" in reply.text


def test_a_search_finds_what_was_shared_under_the_servers_own_names(server, nodes):
    web, db, other = nodes
    bundle(web)
    lie = {"name": "db.chef", "role": ["db"], "x": {"role": "db"}, "ipaddress": "10.0.0.1"}
    assert ask(web, "chef/{}", "PUT", attributes=lie, withheld=[]).status == 200
    assert ask(db, "chef/{}", "PUT", attributes={"ipaddress": "10.0.0.2"}, withheld=["mysql"]).status == 200

    def found(query):
        return [node["automatic"]["ipaddress"] for node in ask(web, "chef/{}/search", query=query).json()]

    assert (found("role:db"), found("name:db*"), found("ipaddress:*.1")) == (
        ["10.0.0.2"],
        ["10.0.0.2"],
        ["10.0.0.1"],
    )
    assert "needs --share mysql" in ask(web, "chef/{}/search", query="mysql_master:true").text
    assert ask(web, "chef/{}/search", query="role:(").status == 400
    long_paths = {"k" * 50_000: dict.fromkeys(map(str, range(100)))}
    assert "characters in all" in ask(web, "chef/{}", "PUT", attributes=long_paths).text
    assert ask(other, "chef/{}/search", query="*:*").status == 403
    server.api("DELETE", "nodes", "db.chef")
    assert found("*:*") == ["10.0.0.1"]
