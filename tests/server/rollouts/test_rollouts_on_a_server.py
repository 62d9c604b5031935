"""Rollouts on a real server."""

import signal

import pytest

from tests.git_repositories import Repository
from tests.rollout_stage import Stage, result, standings, version
from tools.server_rig import Server
from trueup.model.diagnostics import TrueupError
from trueup.operations.local_fleet import LocalFleet


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("rollouts")
    control = Repository(root / "control", "production")
    control.commit(version("production"))
    with LocalFleet(root) as fleet:
        server = Server(fleet, None, "--repository", str(control.folder), "--workers", "1")
        yield server, control
        assert "Traceback" not in server.log


@pytest.fixture
def stage(site):
    return Stage(*site)


def test_a_commit_reaches_each_node_only_with_its_wave_also_across_a_crash(stage):
    new = stage.push("new")
    stage.start(health_check="true")
    assert [stage.gets(node) for node in (stage.a, stage.b, stage.c)] == [{"new"}, {"old"}, {"old"}]
    stage.server.fleet.send_signal("server", signal.SIGKILL)
    stage.server.stop()
    stage.server.start()
    for node in (stage.a, stage.b, stage.c):
        node.disconnect()
    newcomer = stage.enrol("d")
    assert stage.gets(stage.b) == {"old"}
    assert stage.run(stage.a) == new
    stage.until_all_are_reached()
    assert (stage.gets(stage.b), stage.gets(newcomer)) == ({"new"}, {"old"})
    stage.run(stage.b)
    stage.run(stage.c, resources=[])
    done = stage.until_it_is("done")
    assert standings(done) == {"a": "applied", "b": "applied", "c": "unchanged"}
    assert any("the health check was left out on a." in note for note in done["notes"])
    assert stage.gets(newcomer) == {"new"}
    actions = [entry["action"] for entry in stage.server.items("audit", subject=done["id"])]
    assert actions[::-1] == ["start rollout", "open wave", "open wave", "finish rollout"]


def test_a_failure_sends_the_canary_back_and_is_not_deployed_later(stage, trueup):
    stage.push("new")
    stage.start()
    stage.run(stage.a, resources=result("success", ref=("User", "app")) + result("failure", "no such owner"))
    assert "File[/f]: no such owner" in stage.until_it_is("returning")["reason"]
    assert stage.gets(stage.a) == {"old"}
    assert standings(stage.status())["a"] == "returning"
    stage.run(stage.a)
    assert standings(stage.until_it_is("halted")) == {"a": "returned", "b": "untouched", "c": "untouched"}
    said = trueup("rollout", "status", stage.name, "--wait", status=1, state_dir=stage.server.state_dir)
    assert "User[app]  it was changed, and the previous commit does not manage it" in said
    assert stage.deploy()["action"] == "held"
    stage.push("mended")
    assert stage.deploy()["action"] == "deployed"


def test_only_a_real_run_of_the_commit_counts(stage):
    new = stage.push("new")
    stage.report(stage.a, new)
    stage.start()
    stage.report(stage.a, stage.old)
    stage.report(stage.a, new, time=1.0)
    stage.until_it_says(stage.a, "waiting its report is dated before")
    stage.report(stage.a, new, cached_catalog_status="on_failure")
    stage.report(stage.a, new, partial=True)
    stage.run(stage.a, resources=result("failure", "in any words"), lost_server=True)
    stage.run(stage.a, resources=result("failure", "No more routes to fileserver"))
    stage.run(stage.a, resources=result("noop"), noop=True)
    stage.until_it_says(stage.a, "silent it runs in noop")
    stage.run(stage.a, resources=result("noop", held="paused"))
    stage.until_it_says(stage.a, "silent a pause")
    stage.run(stage.a, by_tags=True)
    stage.until_it_says(stage.a, "silent its run was limited by tags")
    stage.run(stage.a, resources=result("noop", held="paused"))
    stage.until_it_says(stage.a, "silent a pause")
    stage.run(stage.a, resources=result("audit", ref=("Filebucket", "puppet"), skipped=True))
    stage.until_it_says(stage.a, "silent its run was limited by tags")
    stage.run(stage.a, resources=result("noop"))  # as for a resource with `noop => true`
    assert standings(stage.until_all_are_reached())["b"] == "waiting"


@pytest.mark.parametrize(("kind", "lost_server"), [("Exec", True), ("Package", False)])
def test_a_programs_own_complaint_is_not_taken_for_the_loss_of_the_server(stage, kind, lost_server):
    message = "cannot reach db:5432: Connection refused"
    stage.push("new")
    stage.start()
    stage.run(stage.a, resources=result("failure", message, ref=(kind, "app")), lost_server=lost_server)
    assert message in stage.until_it_is("returning")["reason"]


def test_a_push_that_waited_for_a_rollout_goes_live_only_if_that_succeeds(stage):
    stage.push("bad")
    stage.start()
    stage.push("built on it")
    assert stage.deploy()["action"] == "held"
    stage.run(stage.a, resources=result("failure"))
    stage.until_it_is("returning")
    stage.run(stage.a)
    stage.until_it_is("halted")
    assert "was pushed during" in stage.deploy()["error"]
    assert stage.gets(stage.b) == {"old"}
    stage.start()
    stage.push("later")
    assert stage.deploy()["action"] == "held"
    stage.run(stage.a)
    stage.until_all_are_reached()
    stage.run(stage.b)
    stage.run(stage.c)
    stage.until_it_is("done")
    assert stage.deploy()["action"] == "deployed"


def test_silence_halts(stage):
    stage.push("new")
    stage.start(timeout=1)
    halted = stage.until_it_is("halted")
    assert halted["reason"] == f"{stage.a.name} showed no success within 1s"
    assert set(standings(halted).values()) == {"untouched"}


def test_code_that_does_not_compile_fails_its_wave(stage):
    stage.push("new", "node /^c/ { fail('not on c') } node default {}")
    stage.server.api("PUT", "groups", "first", pins=[stage.a.name])
    stage.start(canary="first")
    stage.run(stage.a)
    assert "does not compile" in stage.until_it_is("returning")["reason"]
    stage.server.api("POST", "rollouts", stage.name, "abort")
    assert standings(stage.until_it_is("halted"))["a"].startswith("stuck")


def test_a_canarys_exports_reach_only_nodes_on_its_commit(site):
    exporting = "if $trusted['hostname'] == 'a' {{ @@host {{ '{}': }} }} else {{ Host <<| |>> }}".format
    stage = Stage(*site, exporting("before"))

    def collected(node):
        return [ref for ref in node.resources(environment=stage.name) if ref.startswith("Host")]

    stage.push("new", exporting("after"))
    stage.start()
    stage.gets(stage.a)
    assert collected(stage.b) == ["Host[before]"]
    newcomer = stage.enrol("d")
    stage.run(stage.a)
    stage.until_all_are_reached()
    assert (collected(stage.b), collected(newcomer)) == (["Host[after]"], ["Host[before]"])
    for node in (stage.b, stage.c):
        stage.run(node)
    stage.until_it_is("done")
    stage.push("later", exporting("after"))
    stage.deploy()
    assert collected(newcomer) == ["Host[after]"]


def test_a_protected_environment_moves_only_by_an_approved_rollout(stage, trueup):
    ada, bob = stage.operator("ada"), stage.operator("bob")
    stage.control.git("commit", "--allow-empty", "--author=Bob <bob@example.com>", "--message=live before")
    stage.deploy()
    trueup("rollout", "protect", stage.name, "--soak=0", "--approval", state_dir=stage.server.state_dir)
    stage.push("overtaken")
    overtaken = stage.deploy()["rollout_id"]
    stage.control.git("commit", "--allow-empty", "--author=Eve <eve@example.com>", "--message=not the tip")
    stage.push("new")
    second = ada("POST", "deployments", environments=[stage.name])["items"][0]["rollout_id"]
    assert (stage.status(overtaken)["state"], stage.deploy()["rollout_id"]) == ("dropped", second)
    with pytest.raises(TrueupError, match="follow its own policy"):
        ada("POST", "rollouts", environment=stage.name, soak=0)
    with pytest.raises(TrueupError, match="another must approve"):
        ada("POST", "rollouts", second, "approve")
    for author in ("test@example.com", "eve"):
        with pytest.raises(TrueupError, match="made a commit"):
            stage.operator(author)("POST", "rollouts", second, "approve")
    assert stage.until(lambda it: it["plan_id"])["needs_approval"]
    assert stage.gets(stage.a) == {"old"}
    bob("POST", "rollouts", second, "approve")
    stage.until_it_is("rolling")
    stage.push("newer")
    third = stage.deploy()["rollout_id"]
    bob("POST", "rollouts", third, "approve")
    assert stage.gets(stage.a) == {"new"}
    bob("POST", "rollouts", second, "abort", reason="too slow")
    stage.run(stage.a)
    stage.until(lambda it: it["state"] == "rolling", third)
    assert stage.status(second)["reason"] == "bob aborted it: too slow"
    assert stage.gets(stage.a) == {"newer"}
    stage.control.git("switch", "production")
    stage.control.git("branch", "-D", stage.name)
    assert "never removed" in stage.deploy()["error"]


def test_a_freeze_stops_all_but_going_back(stage, trueup):
    def command(*words, **options):
        return trueup(*words, state_dir=stage.server.state_dir, **options)

    stage.push("new")
    stage.start()
    command("rollout", "freeze", "--reason", "year end")
    try:
        stage.run(stage.a)
        assert "passed" in stage.until(lambda it: it["gate"] is None)["progress"]
        assert stage.gets(stage.b) == {"old"}
        command("rollout", "abort", stage.name)
        assert stage.run(stage.a) == stage.old
        stage.until_it_is("halted")
        stage.push("other")
        assert "froze the fleet: year end" in command("deploy", stage.name, status=1)
        assert "year end" in command("rollout", "status")
    finally:
        command("rollout", "unfreeze")
    assert stage.deploy()["action"] == "deployed"


@pytest.mark.parametrize("words", [["start", "x"], ["protect", "x"], ["freeze", "--reason=x"]])
def test_a_server_with_a_code_folder_refuses(trueup, words):
    assert "does not take its code from git" in trueup("rollout", *words, status=1)
