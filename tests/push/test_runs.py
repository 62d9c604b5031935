"""`trueup run -i`, on hosts that are child processes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.cli.main import main
from trueup.model.batching import Batching, Share
from trueup.push.batches import in_batches


@pytest.fixture
def run(home, tmp_path, capsys):
    def run_words(*words, status=0, hosts="a"):
        inventory = tmp_path / "hosts"
        inventory.write_text("".join(f"{name} ansible_connection=local\n" for name in hosts))
        found = main(["run", "-i", str(inventory), "--json", *map(str, words)])
        output, errors = capsys.readouterr()
        assert found == status, output + errors
        return json.loads(output) if output else errors

    return run_words


def endings(outcome):
    return {name: node["status"] for name, node in outcome["nodes"].items()}


def step(outcome):
    return outcome["nodes"]["a"]["steps"][-1]


def test_steps_keep_their_order_and_batches_do_not_overlap(run, tmp_path):
    def note(word):
        return f"echo {word} $TRUEUP_TARGET >> {tmp_path}/log"

    around = ["--before-on", f"localhost={note('drain')}", "--before", note("stop"), "--after", note("fill")]
    run(note("work"), *around, "--health-check", note("check"), "--batch", "50%", hosts="ab")
    expected = [f"{word} {name}" for name in "ab" for word in ("drain", "stop", "work", "check", "fill")]
    assert (tmp_path / "log").read_text().splitlines() == expected


def test_a_health_check_is_repeated_until_it_passes(run, tmp_path):
    run("true", "--health-check", f"echo >> {tmp_path}/tries; test $(wc -l < {tmp_path}/tries) = 2")


def test_a_failed_health_check_stops_the_rest_whatever_the_limit(run, tmp_path):
    checks = ["--health-check", "false", "--health-timeout", 2, "--after", f"touch {tmp_path}/after"]
    outcome = run("true", *checks, "--batch", 1, "--max-failures", 9, status=1, hosts="ab")
    assert endings(outcome) == {"a": "unhealthy", "b": "skipped"}
    assert not (tmp_path / "after").exists()


def test_a_step_that_overruns_fails(run):
    assert "did not finish within 1 s" in step(run("sleep 60", "--timeout", 1, status=1))["message"]


def test_several_words_stay_words_and_a_script_gets_its_arguments(run, tmp_path):
    assert step(run("--", "echo", "a;  b", "$HOME"))["stdout"] == "a;  b $HOME\n"
    (tmp_path / "script").write_text('#!/bin/sh -e\necho "$2" >&2; exit 3\n')
    result = step(run("--script", tmp_path / "script", "one", "two words", status=1))
    assert (result["exit_code"], result["stderr"]) == (3, "two words\n")


@pytest.fixture
def task(run, tmp_path):
    def run_task(metadata, program, *parameters, status=0):
        for name, text in {
            "tasks/t.json": json.dumps(metadata),
            "tasks/t.sh": program,
            "files/f": "F",
        }.items():
            (tmp_path / "m" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "m" / name).write_text(text)
        given = [word for parameter in parameters for word in ("--param", parameter)]
        return run("--task", "m::t", "--modulepath", tmp_path, *given, status=status)

    return run_task


PARAMETERS = {
    "name": {"type": "String[1]"},
    "ports": {"type": "Optional[Array[Integer]]"},
    "mode": {"type": "Enum[a, b]", "default": "a"},
}


def test_a_task_gets_typed_parameters_and_its_files(task):
    choices = [{"name": "t.ps1", "requirements": ["powershell"]}, {"name": "t.sh", "requirements": ["shell"]}]
    metadata = {"parameters": PARAMETERS, "files": ["m/files/"], "implementations": choices}
    program = """env=$PT_ports$(cat $PT__installdir/m/files/f)
        printf '{"in": %s, "env": "%s", "_sensitive": 1}' "$(cat)" "$env" """
    value = json.loads(step(task(metadata, program, "name=1", "ports=[80, 443]"))["stdout"])
    del value["in"]["_installdir"]
    assert value["in"] == {"name": "1", "ports": [80, 443], "mode": "a", "_task": "m::t"}
    assert value["env"] == "[80,443]F"
    assert "redacted" in value["_sensitive"]


def test_a_task_fails_by_its_error(task):
    assert step(task({}, """echo '{"_error": {"msg": "no luck"}}'""", status=1))["message"] == "no luck"


@pytest.mark.parametrize(
    ("metadata", "parameters", "message"),
    [
        ({"parameters": PARAMETERS}, [], "name of m::t needs a value"),
        ({"parameters": PARAMETERS}, ["name=a", "mode=c"], "mode of m::t expects"),
        ({"parameters": PARAMETERS}, ["nam=a"], "has no parameter nam"),
        ({"files": ["m/files/../../x"]}, [], "the task needs m/files/../../x"),
        ({"implementations": [{"name": "t.sh", "requirements": ["puppet-agent"]}]}, [], "Puppet's agent"),
    ],
)
def test_a_task_is_checked_before_it_is_sent(task, metadata, parameters, message):
    assert message in task(metadata, "", *parameters, status=1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["true", "--batch", "0"], "cannot be empty"),
        (["true", "--batch", "150%"], "neither a number"),
        (["true", "--converge"], "give one of"),
        (["true", "--on", "a"], "give either"),
        (["true", "--before-on", "lb=true"], "has no host lb"),
        (["true", "--limit", "z*"], "no host matches"),
    ],
)
def test_mistakes_are_named(run, words, message):
    assert message in run(*words, status=1)


@settings(max_examples=50)
@given(st.lists(st.sampled_from(["ok", "failed", "unreachable"])), st.integers(1, 4), st.integers(0, 3))
def test_a_batch_begins_exactly_when_the_failures_before_it_are_within_the_limit(fates, size, limit):
    hosts = [str(number) for number in range(len(fates))]
    tally = in_batches(hosts, Batching(Share(size), Share(limit)), 2, lambda name: fates[int(name)])
    for number, fate in enumerate(fates):
        failures = sum(earlier != "ok" for earlier in fates[: number - number % size])
        assert tally.endings[str(number)] == (fate if failures <= limit else "skipped")
