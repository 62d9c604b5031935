import asyncio
import hmac
import json
import tempfile
import threading
from pathlib import Path

import pytest

from tests.git_repositories import Repository
from tools.server_rig import Node, Server
from trueup.model.diagnostics import TrueupError
from trueup.operations.local_fleet import LocalFleet
from trueup.puppet.deployment.git import GitError
from trueup.server.code import git_source
from trueup.server.code.checkouts import Checkouts
from trueup.server.settings import RepositorySettings
from trueup.server.store.database import Database, Storage
from trueup.server.store.engines import sqlite_url
from trueup.server.store.store import Store

SECRET = "shared with the git host"


def version(text):
    return {"manifests/site.pp": f"notify {{ '{text}': }}", "modules/m/files/f": text}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("git")


@pytest.fixture(scope="module")
def control(root):
    repository = Repository(root / "control", "production")
    repository.commit(version("first"))
    return repository


@pytest.fixture(scope="module")
def server(root, control):
    with LocalFleet(root) as fleet:
        yield Server(fleet, None, "--repository", str(control.folder), "--webhook-secret", SECRET)


def deploy(server, *names):
    return server.fleet.run("server", "deploy", *names)


def test_a_node_gets_catalog_and_files_from_one_commit(server, control):
    node = server.node("a")
    assert list(node.resources()) == ["Notify[first]"]
    commit = control.commit(version("second"))
    assert list(node.resources()) == ["Notify[first]"]
    assert commit in deploy(server).stdout
    assert node.file("file_content", "modules/m/f").text == "first"
    assert node.catalog().json()["code_id"] == commit
    assert node.file("file_content", "modules/m/f").text == "second"


def test_a_node_gets_cookbooks_from_the_commit_of_its_catalog(server, control):
    node, recipe = server.node("cook"), "cookbooks/c/recipes/default.rb"
    server.api("PUT", "groups", "cooks", pins=["cook"], run_list=["c"])
    control.commit({recipe: "first"})
    deploy(server)
    checksum = node.catalog(headers={"X-Trueup-Version": "0"}).json()["bundle"]["parts"]["cookbooks/c"]
    commit = control.commit({recipe: "second"})
    assert commit in deploy(server).stdout
    asked = json.dumps({"part": "cookbooks/c", "checksum": checksum, "files": ["recipes/default.rb"]})
    assert node.request("POST", "/internal/v1/bundle/cook/files", asked).text == "first"


def test_a_failed_deployment_changes_nothing(server, control, root):
    library = Repository(root / "library")
    library.commit({"manifests/init.pp": "class library { notify { 'from a module': } }"})
    puppetfile = f"mod 'library', git: '{library.folder}', tag: 'v1'"
    node = server.node("b")
    before = node.resources()
    control.commit({"Puppetfile": puppetfile, "manifests/site.pp": "include library"})
    done = deploy(server, "production")
    assert (done.returncode, "Puppetfile:1" in done.stderr) == (1, True)
    assert node.resources() == before
    library.git("tag", "v1")
    assert deploy(server).returncode == 0
    assert list(node.resources()) == ["Notify[from a module]"]


def test_branches_come_and_go(server, control):
    def environments():
        return [row["environment"] for row in server.items("deployments")]

    control.git("branch", "feature/x")
    deploy(server, "feature/x")
    assert environments() == ["feature_x", "production"]
    control.git("branch", "--delete", "feature/x")
    deploy(server)
    assert environments() == ["production"]


def test_a_branch_cannot_make_the_server_quote_its_own_files(server, control):
    control.git("switch", "--create", "nosy")
    (control.folder / "environment.conf").symlink_to(server.state_dir / "server/storage.json")
    control.commit({})
    control.git("switch", "production")
    assert "must be a regular file" in deploy(server, "nosy").stderr
    control.git("branch", "-D", "nosy")


def test_a_submodule_is_not_served_as_an_empty_folder(tmp_path):
    control = Repository(tmp_path / "control", "production")
    first = control.commit(version("first"))
    control.git("update-index", "--add", "--cacheinfo", f"160000,{first},modules/m/files/our app")
    control.git("commit", "--message", "a submodule")
    checkouts = Checkouts(str(control.folder), tmp_path, None)
    with pytest.raises(TrueupError, match=r"^modules/m/files/our app is a git submodule"):
        checkouts.build("production", "production", control.git("rev-parse", "HEAD"))


def test_a_branch_that_cannot_be_deployed_holds_up_no_other(server, control):
    branch = "a" * 240
    control.git("branch", branch)
    control.commit({})
    results = server.api("POST", "deployments")["items"]
    control.git("update-ref", "-d", f"refs/heads/{branch}")
    assert [result["action"] for result in results] == ["failed", "deployed"]
    assert "Traceback" not in server.log


@pytest.fixture
def new_source(tmp_path):
    """Each is a server's, in this process, for the repository `control` under tmp_path."""
    store = Store(Database(Storage(sqlite_url(tmp_path / "db"), tmp_path / "key")))
    yield lambda: git_source.GitSource(RepositorySettings(str(tmp_path / "control")), tmp_path, store)
    store.close()


def test_a_slow_branch_keeps_no_other_environment_waiting(tmp_path, monkeypatch, new_source):
    control = Repository(tmp_path / "control", "production")
    commit = control.commit(version("first"))
    started, released, build = threading.Event(), threading.Event(), Checkouts.build

    def slowly(self, environment, *rest):
        if environment == "slow":
            started.set()
            released.wait()
        return build(self, environment, *rest)

    async def scenario():
        await new_source().start()
        restarted = new_source()
        await restarted.start()
        control.git("branch", "slow")
        deploying = asyncio.create_task(restarted.deploy())
        try:
            assert await asyncio.to_thread(started.wait, 120)
            assert (await asyncio.wait_for(restarted.checkout("production"), 120)).code_id == commit
        finally:
            released.set()
            await deploying

    monkeypatch.setattr(Checkouts, "build", slowly)
    asyncio.run(scenario())


def test_a_plans_checkout_stays_however_long_it_takes(tmp_path, monkeypatch, new_source):
    monkeypatch.setattr(git_source, "KEEP_UNUSED_SECONDS", -1)
    control, source = Repository(tmp_path / "control", "production"), new_source()
    former = control.commit(version("first"))
    control.commit(version("second"))

    async def scenario():
        await source.start()
        async with source.borrowed("production", former) as checkout:
            await source.tidy()
            assert Path(checkout.environment.root, "modules/m/files/f").read_text() == "first"
        await source.tidy()
        assert not Path(checkout.environment.root).exists()

    asyncio.run(scenario())


def test_a_webhook_is_not_forgotten_while_the_repository_is_down(tmp_path, monkeypatch, new_source):
    monkeypatch.setattr(git_source, "RETRY_SECONDS", 0.01)
    source = new_source()

    async def scenario():
        source.deploy_soon()
        with pytest.raises(GitError):
            await source.deploy_when_due()
        Repository(tmp_path / "control", "production").commit(version("late"))
        await asyncio.wait_for(source.deploy_when_due(), 120)
        return await source.deploy()

    assert [result.action for result in asyncio.run(scenario())] == ["unchanged"]


def test_a_webhook_is_not_forgotten_while_a_module_cannot_be_fetched(tmp_path, monkeypatch, new_source):
    monkeypatch.setattr(git_source, "RETRY_SECONDS", 0.01)
    puppetfile = f"mod 'library', git: '{tmp_path / 'library'}', branch: 'main'"
    Repository(tmp_path / "control", "production").commit({"Puppetfile": puppetfile})
    source = new_source()

    async def scenario():
        source.deploy_soon()
        await source.deploy_when_due()
        Repository(tmp_path / "library", "main").commit({"README": ""})
        await asyncio.wait_for(source.deploy_when_due(), 120)
        return await source.deploy()

    assert [result.action for result in asyncio.run(scenario())] == ["unchanged"]


@pytest.mark.parametrize(("flag", "hint"), [("--repository", "is a branch"), ("--code", "environments/NAME")])
def test_a_server_without_the_default_environment_says_so(fleet, tmp_path, flag, hint):
    Repository(tmp_path / "control", "main").commit(version("first"))
    started = Server(fleet, None, flag, str(tmp_path / "control"), "--workers", "1")
    fleet.wait_until(lambda: "there is no environment 'production'" in started.log, "the warning")
    assert hint in started.log
    assert hint in started.node("a").catalog().text


def test_data_behind_a_link_out_of_the_repository_is_read_afresh(server, control):
    node = server.node("linked")
    with tempfile.NamedTemporaryFile() as outside:  # where a worker can reach it
        data = Path(outside.name)
        data.chmod(0o644)
        (control.folder / "modules/m/files/link").symlink_to(data)
        control.commit({"manifests/site.pp": "notify { file('m/link'): }"})
        (control.folder / "modules/m/files/link").unlink()
        deploy(server)
        for text in ("before", "after"):
            data.write_text(text)
            assert list(node.resources()) == [f"Notify[{text}]"]


def test_only_a_signed_webhook_deploys(server, control):
    commit = control.commit(version("third"))

    def call(key):
        signature = "sha256=" + hmac.new(key.encode(), b"{}", "sha256").hexdigest()
        return (
            Node(server, "host")
            .request("POST", "/hooks/git", b"{}", {"X-Hub-Signature-256": signature})
            .status
        )

    def live():
        return server.items("deployments")[0]["commit_id"]

    assert (call("a guess"), live() == commit) == (403, False)
    assert call(SECRET) == 202
    server.fleet.wait_until(lambda: live() == commit, "the deployment")


def test_a_server_polls(server, control):
    poller = Server(server.fleet, None, "--repository", str(control.folder), "--poll", "0.1", name="poller")
    commit = control.commit(version("fourth"))
    server.fleet.wait_until(lambda: poller.items("deployments")[0]["commit_id"] == commit, "a poll")
