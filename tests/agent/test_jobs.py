"""Jobs through a real server, taken by real agents."""

import json
import signal

import pytest

NODES = ("a.auto", "b.auto", "c.auto")


@pytest.fixture(scope="module")
def fleet(site):
    site.write("manifests/site.pp", "exec { \"/bin/sh -c 'echo >> ${root}/runs'\": }")
    for node in NODES:
        start(site, node)
    site.fleet.wait_until(lambda: site.operate("nodes").count("connected") == len(NODES), "the lines")
    return site


def start(site, node):
    site.fleet.start(node, site.arguments(node), {"FACTER_root": str(site.folder(node))})


def run(site, *words, status=0):
    done = site.fleet.run("server", "run", "--json", *words)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout) if done.stdout else done.stderr


def endings(outcome):
    return [node["status"] for node in outcome["nodes"].values()]


def begin(site, gate, *options):
    """Starts a job and leaves it. Its command notes the node, and ends once there is a file named `gate`."""
    command = f"cd {site.root}; echo $TRUEUP_TARGET >> {gate}.log; until [ -e {gate} ]; do sleep .1; done"
    site.fleet.start("operator", ["run", command, *options, f"--state-dir={site.fleet.state_dir('server')}"])
    site.fleet.wait_until((site.root / f"{gate}.log").exists, "the first step")
    site.fleet.stop("operator")
    return json.loads(site.operate("jobs", "list", "--json"))[0]["id"]


def outcome_of(site, job):
    return json.loads(site.operate("jobs", "show", job, "--json"))


def test_steps_run_in_order_and_on_the_hosts_named(fleet):
    note = f"echo $TRUEUP_TARGET $(basename $FACTER_root) >> {fleet.root}/order"
    outcome = run(
        fleet, f"{note}; echo é", "--on", "b.*,a.*", "--batch", "1", "--before-on", f"c.auto={note}"
    )
    lines = (fleet.root / "order").read_text().replace(".auto", "").splitlines()
    assert lines == ["b c", "b b", "a c", "a a"]
    assert outcome["nodes"]["a.auto"]["steps"][1]["stdout"] == "é\n"


def test_the_failure_limit_stops_the_rest(fleet):
    outcome = run(fleet, "exit 3", "--on", "*", "--batch", "1", "--max-failures", "1", status=1)
    assert endings(outcome) == ["failed", "failed", "skipped"]
    assert outcome["stopped"] == "2 failed, and the limit is 1"


def test_nodes_are_chosen_by_group_and_query(fleet):
    fleet.operate("groups", "set", "front", "--names", "[ab].auto")
    query = 'nodes[certname] { certname != "a.auto" }'
    assert run(fleet, "true", "--group", "front", "--list-hosts") == [["a.auto", "b.auto"]]
    assert run(fleet, "true", "--group", "front", "--query", query, "--list-hosts") == [["b.auto"]]
    assert "no node matches typo" in run(fleet, "true", "--on", "a.auto,typo", status=1)


def test_a_convergence_is_a_run_of_the_agent(fleet):
    before = (fleet.folder("a.auto") / "runs").read_text()
    [step] = run(fleet, "--converge", "--on", "a.auto")["nodes"]["a.auto"]["steps"]
    assert "Exec[" in step["stdout"]
    assert len((fleet.folder("a.auto") / "runs").read_text()) > len(before)


def test_jobs_need_the_operator_role_and_are_audited(fleet):
    def credentials(name, role):
        token = fleet.operate("operators", "add", name, "--role", role).strip()
        authority = fleet.fleet.state_dir("server") / "server/ca.pem"
        return "--api", fleet.address, "--api-token", token, "--api-ca", str(authority)

    assert "needs the role operator" in run(fleet, "id", "--on", "*", *credentials("v", "viewer"), status=1)
    run(fleet, "id -u", "--on", "a.auto", *credentials("o", "operator"))
    [entry] = json.loads(fleet.operate("audit", "--operator", "o", "--json"))
    assert (entry["action"], entry["detail"]) == ("start job", "main on the node: id -u; nodes: a.auto")
    assert len(json.loads(fleet.operate("audit", "--subject", "v", "--json"))) == 1


def test_stopping_lets_a_turn_finish_and_skips_the_rest(fleet):
    job = begin(fleet, "stop", "--on", "*", "--batch", "1", "--after", "true")
    fleet.operate("jobs", "stop", job)
    (fleet.root / "stop").touch()
    assert endings(outcome_of(fleet, job)) == ["ok", "skipped", "skipped"]


def test_a_job_survives_its_server_and_runs_once_on_each_node(fleet):
    job = begin(fleet, "restart", "--on", "*", "--batch", "1")
    fleet.fleet.stop("server")
    (fleet.root / "restart").touch()
    fleet.fleet.start_server(fleet.code, "--autosign", "*.auto", listen=fleet.address)
    assert endings(outcome_of(fleet, job)) == ["ok", "ok", "ok"]
    assert tuple((fleet.root / "restart.log").read_text().split()) == NODES


def test_a_step_that_an_agent_died_in_is_not_taken_again(fleet):
    job = begin(fleet, "crash", "--on", "a.auto")
    fleet.fleet.send_signal("a.auto", signal.SIGKILL)
    fleet.fleet.stop("a.auto")
    (fleet.root / "crash").touch()
    start(fleet, "a.auto")
    assert endings(outcome_of(fleet, job)) == ["unknown"]
    assert (fleet.root / "crash.log").read_text() == "a.auto\n"


def test_an_absent_agent_is_unreachable_and_never_gets_the_step(fleet):
    fleet.fleet.stop("c.auto")
    outcome = run(fleet, f"touch {fleet.root}/late", "--on", "c.auto", "--wait-for-agent", "1", status=1)
    assert endings(outcome) == ["unreachable"]
    fleet.fleet.start("c.auto", [*fleet.arguments("c.auto"), "--no-jobs"])
    [step] = run(fleet, "true", "--on", "c.auto", status=1)["nodes"]["c.auto"]["steps"]
    assert "takes no commands" in step["message"]
    assert not (fleet.root / "late").exists()
