import asyncio
import json
import time
from contextlib import closing

import pytest

from tests.git_repositories import Repository
from tests.puppet.hiera.test_eyaml import Keys
from tools.server_rig import Node, Server
from trueup.model.diagnostics import TrueupError
from trueup.operations.local_fleet import LocalFleet
from trueup.plan.document import Version
from trueup.puppet.environment import Environment
from trueup.server.plans.stillness import held_still
from trueup.server.store import plans
from trueup.server.store.database import Database, Storage
from trueup.server.store.engines import sqlite_url

SECRET = "correct horse"
HIERA = """
version: 5
hierarchy:
  - {name: node, path: "%%{trusted.certname}.yaml"}
  - {name: secrets, lookup_key: eyaml_lookup_key, path: secrets.eyaml, options: {pkcs7_private_key: %s}}
"""
WEB = """
class web ($port = 80, $address = '192.0.2.1') {
  file { '/etc/web': content => "port ${port}\\npassword ${lookup('password')}\\n" } ~> service { 'web': }
  @@host { $trusted['certname']: ip => $address }
  @@notify { "from ${trusted['certname']}": message => lookup('password') }
}
"""
PLAYBOOK = """
- hosts: all
  gather_facts: false
  tasks:
    - {name: Greet, copy: {dest: %s, content: "%s"}, check_mode: false}
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    (folder / "etc").mkdir()
    (folder / "etc/hiera.yaml").write_text("version: 5\nhierarchy: []")
    return folder


@pytest.fixture(scope="module")
def control(root):
    """The key lies beside the global hiera.yaml, as it often does, and so in a folder that plans may read."""
    keys, repository = Keys(), Repository(root / "control", "production")
    (root / "etc/key.pem").write_bytes(keys.pem)
    files = {
        "manifests/site.pp": "",
        "hiera.yaml": HIERA % (root / "etc/key.pem"),
        "data/secrets.eyaml": f"password: {keys.encrypt(SECRET)}",
        "modules/web/manifests/init.pp": WEB,
        "modules/proxy/manifests/init.pp": "class proxy { Host <<| |>> }",
        "playbooks/site.yml": PLAYBOOK % (root / "greeting", "hello"),
        "cookbooks/cook/metadata.rb": "name 'cook'",
        "cookbooks/cook/recipes/default.rb": "",
    }
    repository.commit(files)
    return repository


@pytest.fixture(scope="module")
def server(root, control):
    options = ["--repository", str(control.folder), "--hiera-config", str(root / "etc/hiera.yaml")]
    with LocalFleet(root) as fleet:
        started = Server(fleet, None, *options, "--workers", "1", "--autosign", "agent*")
        for role in ("web", "proxy"):
            started.api("PUT", "groups", role, rules=[f"trusted.certname ~ ^{role}"], classes={role: {}})
        assert SECRET in started.node("web1").resources()["File[/etc/web]"]["content"]
        for name in ("web2", "proxy"):
            started.node(name).resources()
        started.stop()  # so that all that a plan knows of past compiles comes from the database
        started.start()
        yield started
        assert "Traceback" not in started.log


def propose(control, files):
    """As a pull request from a fork: on no branch."""
    control.git("checkout", "--quiet", "--detach", "production")
    control.git("update-ref", "refs/pull/1/head", control.commit(files))
    return "refs/pull/1/head"


def plan(server, after, *options, status=2):
    done = server.fleet.run("server", "plan", "production", after, "--json", "--detailed-exitcodes", *options)
    assert done.returncode == status, done.stdout + done.stderr
    assert SECRET not in done.stdout
    return json.loads(done.stdout)


def subjects(found):
    return {
        " ".join(group["nodes"]): [each["subject"] for each in group["changes"]] for group in found["groups"]
    }


def test_only_touched_nodes_are_compiled_and_nothing_is_changed(server, control):
    def state():
        return [
            server.api("GET", *path) for path in (["nodes"], ["deployments"], ["nodes", "web1", "catalog"])
        ]

    before, ref = state(), propose(control, {"data/web1.yaml": "web::port: 81"})
    found, thorough = plan(server, ref), plan(server, ref, "--compile-all")
    assert subjects(found) == {"web1": ["File[/etc/web]", "Service[web]"]}
    assert (found.pop("compiles"), thorough.pop("compiles")) == (2, 6)
    assert found == thorough
    assert state() == before
    latest = server.items("plans")[0]
    assert (latest["state"], latest["counts"]["unaffected"]) == ("done", 2)
    assert "Service[web] restarts" in server.fleet.run("server", "plan", "--show", latest["id"]).stdout


def test_a_changed_export_reaches_its_collector(server, control):
    found = plan(server, propose(control, {"data/web2.yaml": "web::address: 192.0.2.2"}))
    assert subjects(found) == {"proxy": ["Host[web2]"], "web2": ["exported Host[web2]"]}


def test_new_code_has_neither_the_key_nor_what_it_decrypted(server, control, root):
    files = {
        "modules/proxy/manifests/init.pp": "class proxy { Notify <<| |>> }",
        "modules/web/manifests/init.pp": f"class web {{ notify {{ file('{root}/etc/key.pem'): }} }}",
    }
    found = plan(server, propose(control, files), status=6)
    assert found["nodes"]["broken"] == ["web1", "web2"]
    assert "key.pem: Permission denied" in found["groups"][0]["problem"]
    assert "Notify[from web1]" in subjects(found)["proxy"]


def test_a_plan_whose_server_died_has_failed_and_old_plans_go(tmp_path, monkeypatch):
    storage = Storage(sqlite_url(tmp_path / "db"), tmp_path / "key")
    with closing(Database(storage)) as database, database.writing() as transaction:
        plan_id = plans.start(transaction, "ada", "production", Version("a"), Version("b"))
        plans.put_parcel(transaction, plan_id, "web1", {"catalog": {}})
        assert plans.parcel(transaction, plan_id, "web1") == {"catalog": {}}
        assert plans.parcel(transaction, plan_id, "web2") is None
        monkeypatch.setattr(plans, "ABANDONED_SECONDS", -1)
        assert plans.latest(transaction, 1)[0].state == "interrupted"
        assert plans.parcel(transaction, plan_id, "web1") is None
        plans.expire(transaction, time.time() + 1)
        assert plans.latest(transaction, 1) == []


def test_folders_are_compared_under_one_name(fleet, tmp_path):
    server = Server(fleet, tmp_path / "code", "--workers", "1")
    for name, text in {"production": "old", "staging": "new"}.items():
        server.write(
            "manifests/site.pp", "file { \"/${environment}\": source => 'puppet:///modules/m/f' }", name
        )
        server.write("modules/m/files/f", text, name)
    server.node("a").resources()
    assert subjects(plan(server, "staging")) == {"a": ["File[/production]"]}


def test_a_folder_that_is_edited_meanwhile_fails_the_plan(tmp_path):
    async def edit():
        async with held_still(Environment(root=str(tmp_path))):
            (tmp_path / "hiera.yaml").touch()

    with pytest.raises(TrueupError, match=r"hiera\.yaml changed while"):
        asyncio.run(edit())


def test_a_viewer_may_read_plans_and_not_start_one(server):
    token = server.api("PUT", "operators", "reader", role="viewer")["token"]
    visitor, headers = Node(server, "visitor"), {"Authorization": f"Bearer {token}"}
    body = json.dumps({"before": "production", "after": "production"})
    assert visitor.request("POST", "/api/v1/plans", body, headers).status == 403
    assert visitor.request("GET", "/api/v1/plans", None, headers).status == 200
    with pytest.raises(TrueupError, match="no branch, tag or commit nowhere"):
        server.api("POST", "plans", before="production", after="nowhere")


def test_a_playbook_that_is_missing_today_is_not_blamed_on_the_change(server, control):
    server.node("lost").resources()
    server.api("PUT", "groups", "lost", pins=["lost"], playbook="lost.yml")
    found = plan(server, propose(control, {"README": ""}), "--on", "lost", status=8)
    assert found["groups"][0]["problem"].startswith("It fails before and after")
    ref = propose(control, {"playbooks/lost.yml": "[]"})
    assert plan(server, ref, "--on", "lost", "--live", "none")["nodes"]["mended"] == ["lost"]
    server.api("DELETE", "nodes", "lost")


def test_agents_make_a_noop_run_and_silence_is_unknown(server, control, root):
    fleet = server.fleet
    server.api(
        "PUT", "groups", "played", rules=["trusted.certname ~ ^agent"], playbook="site.yml", run_list=["cook"]
    )
    server.node("agent-away").resources()
    fleet.start("agent", ["agent", "--server", server.address, "--certname", "agent"])
    fleet.wait_until(lambda: server.items("reports"), "the agent's first run")

    def state():
        kept = {
            path: path.read_bytes()
            for path in (fleet.state_dir("agent") / "agent").rglob("*.*")
            if path.is_file()
        }
        return kept, server.items("reports"), (root / "greeting").read_text()

    before = state()
    files = {
        "playbooks/site.yml": PLAYBOOK % (root / "greeting", "goodbye"),
        "cookbooks/cook/recipes/default.rb": f"file '{root}/cooked'",
        "modules/m/files/f": "served",
        "manifests/site.pp": f"file {{ '{root}/new': source => 'puppet:///modules/m/f', noop => false }}",
    }
    ref = propose(control, files)
    assert plan(server, ref, "--on", "agent-away", "--wait-for-agent", "1s", status=8)["nodes"]["unknown"]
    found = plan(server, ref, "--on", "agent", "--live", "all", "--wait-for-agent", "5m")
    assert [subject for subject in subjects(found)["agent"] if "by a noop run" in subject] == [
        "Task[Greet], by a noop run,",
        f"File[{root}/cooked], by a noop run,",
        f"File[{root}/new], by a noop run,",
    ]
    assert "hello" not in json.dumps(found)
    assert state() == before
    assert not (root / "new").exists()
    assert not (root / "cooked").exists()
    assert {"start plan", "start job"} <= {entry["action"] for entry in server.items("audit")}

    ref = propose(control, {"playbooks/site.yml": "- hosts: all\n  tasks: [{no_such_module: }]"})
    assert "no_such_module" in plan(server, ref, "--on", "agent", status=4)["groups"][0]["problem"]
    assert subjects(plan(server, ref, "--on", "agent", "--live", "none")) == {"agent": ["its playbook"]}
