"""A node group assigns a run list."""

import json

import pytest

from tests.chef.encrypted_items import encrypted

PASSWORD = "correct horse battery"
RECIPE = """
root = "#{node['top']}/#{node.name}"
node.normal_unless['site']['token'] = SecureRandom.hex
node.default['site']['password'] = data_bag_item('keys', 'db')['password']
file("#{root}/token") { content node['site']['token'] }
file("#{root}/password") { content "password=#{node['site']['password']}" }
template "#{root}/page" do
  source 'page.erb'
  notifies :run, 'execute[count]'
end
execute('count') { command "echo ran >> #{root}/handled"; action :nothing }
"""
PEERS = """
peers = search(:node, 'roles:web AND site_port:80').map { |peer| [peer.name, peer['site'].keys] }
file("#{node['top']}/#{node.name}/peers") { content peers.to_json }
"""


@pytest.fixture(scope="module")
def chef(site):
    site.write("cookbooks/site/metadata.rb", "name 'site'\ndepends 'base'")
    site.write("cookbooks/site/recipes/default.rb", RECIPE)
    site.write("cookbooks/site/templates/page.erb", "<%= node['greeting'] %> on <%= node['site']['port'] %>")
    site.write("cookbooks/base/attributes/default.rb", "default['greeting'] = 'hello'")
    site.write("cookbooks/peers/recipes/default.rb", PEERS)
    site.write("roles/web.rb", "run_list 'site'")
    site.write("environments/live.json", json.dumps({"default_attributes": {"site": {"port": 80}}}))
    site.write("data_bags/keys/db.json", json.dumps({"id": "db", "password": encrypted(PASSWORD, "key", 3)}))
    (site.root / "secret").write_text("key\n")
    site.operate("groups", "set", "all", "--names", "*", "--attribute", f"top={site.root}")
    web = ("--run-list", "role[web]", "--chef-environment", "live", "--data-bag", "keys", "--share", "site")
    site.operate("groups", "set", "web", "--names", "web*", *web)
    site.operate("groups", "set", "lb", "--pin", "lb.auto", "--run-list", "peers")
    site.secret = ("--secret-file", str(site.root / "secret"))
    return site


def test_a_pull_fetches_what_it_needs_and_then_needs_no_server(chef, nobody_home):
    folder, tree = chef.folder("web1.auto"), chef.fleet.state_dir("web1.auto") / "agent/bundle/tree"
    said = chef.pull("web1.auto", *chef.secret, "--diff", status=2)
    assert (folder / "password").read_text() == f"password={PASSWORD}"
    assert PASSWORD not in said + json.dumps(chef.reports("web1.auto"))
    assert sorted(path.name for path in (tree / "cookbooks").iterdir()) == ["base", "site"]
    token = (folder / "token").read_text()

    chef.write("cookbooks/base/attributes/default.rb", "default['greeting'] = 'only previewed'")
    chef.pull("web1.auto", *chef.secret, "--noop", status=2)
    chef.write("cookbooks/base/attributes/default.rb", "default['greeting'] = 'hello'")
    (folder / "page").unlink()
    chef.pull("web1.auto", *chef.secret, server=nobody_home, status=2)
    assert ((folder / "page").read_text(), (folder / "token").read_text()) == ("hello on 80", token)


def test_a_paused_node_changes_nothing_and_keeps_no_attributes(chef):
    chef.fleet.run("web3.auto", "pause", "--for", "1h", "--reason", "a test")
    chef.pull("web3.auto", *chef.secret, status=2)
    assert list(chef.folder("web3.auto").iterdir()) == []
    assert not (chef.fleet.state_dir("web3.auto") / "agent/chef_node.json").exists()


def test_a_search_sees_what_is_shared_without_its_secrets_also_with_no_server(chef, nobody_home):
    chef.pull("lb.auto", status=2)
    [[name, keys]] = json.loads((chef.folder("lb.auto") / "peers").read_text())
    assert (name, sorted(keys)) == ("web1.auto", ["port", "token"])
    assert "the answer of the last run" in chef.pull("lb.auto", server=nobody_home, status=0)


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("search(:keys, '*:*')", "none of this node's groups has --data-bag"),
        ("search(:node, 'name:web1*')[0]['greeting']", "needs --share greeting"),
    ],
)
def test_what_a_node_may_not_see_is_an_error_at_the_cookbooks_line(chef, code, complaint):
    chef.write("cookbooks/peers/recipes/default.rb", f"\n{code}")
    said = chef.pull("lb.auto", status=4)
    assert complaint in said
    assert "peers/recipes/default.rb:2" in said


def test_the_daemon_repairs_both_dialects_and_follows_the_code(chef):
    fleet, folder = chef.fleet, chef.folder("web2.auto")
    manifest = f"if $trusted[hostname] == web2 {{ file {{ '{folder}/motd': content => puppet }} }}"
    chef.write("manifests/site.pp", manifest)
    fleet.start("web2.auto", [*chef.arguments("web2.auto"), *chef.secret], {})
    fleet.wait_until(lambda: "corrected 5 of" in fleet.output("web2.auto"), "the first run")
    (folder / "page").write_text("tampered")
    fleet.wait_until(lambda: (folder / "handled").read_text() == "ran\nran\n", "the repair's notification")
    assert (folder / "page").read_text() == "hello on 80"
    (folder / "motd").write_text("tampered")
    fleet.wait_until(lambda: (folder / "motd").read_text() == "puppet", "the repair of the catalog's file")
    chef.write("cookbooks/base/attributes/default.rb", "default['greeting'] = 'welcome'")
    fleet.wait_until(lambda: (folder / "page").read_text() == "welcome on 80", "the new code")
    fleet.stop("web2.auto")


def test_a_node_that_loses_its_run_list_keeps_no_data_bag(chef):
    chef.operate("groups", "remove", "web")
    chef.pull("web1.auto", status=0)
    assert not (chef.fleet.state_dir("web1.auto") / "agent/bundle").exists()
