"""Slips of the shell, and places that cannot be written."""

import os
import shlex
import subprocess
import sys

import pytest

from trueup.cli.main import main
from trueup.host.passwords import ask_password


@pytest.fixture
def trueup(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRUEUP_STATE_DIR", str(tmp_path / "state"))
    (tmp_path / "site.pp").write_text(f"file {{ '{tmp_path}/made': ensure => file }}")
    (tmp_path / "site.yml").write_text(
        "- hosts: all\n  gather_facts: false\n  tasks: [command: touch made]\n"
    )

    def run(line, status=1):
        assert main(shlex.split(line)) == status
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("apply ''", "FILE: it is empty"),
        ("apply site.pp --state-dir ''", "--state-dir: it is empty"),
        ("run 'touch made' -i a, -c local --health-check ''", "--health-check: it is empty"),
        ("run 'touch made' -i a, -c local --health-check-on 'a= '", "--health-check-on: it is empty"),
        ("apply site.pp --config ''", "--config: it is empty"),
        ("apply site.yml --tags ''", "--tags: it is empty"),
        ("ca sign a --fingerprint ''", "--fingerprint: it is empty"),
        ("nodes remove a --api ''", "--api: it is empty"),
        ("rollout start production ''", "COMMIT: it is empty"),
        ("rollout start production --waves ''", "--waves: it is empty"),
        ("groups set web --role web --names ''", "--names: it is empty"),
        ("run reboot --group staging --group web", "--group may be given only once"),
        ("apply site.pp --report missing/report.json", "cannot be written"),
        ("apply site.pp --state-dir site.pp", "name another folder with --state-dir"),
        ("--noop apply site.pp", "a command must come before --noop"),
        ("push site.pp", "name hosts with -i"),
        ("validate missing.yml", "missing.yml does not exist"),
    ],
)
def test_it_is_refused_before_anything_changes(trueup, line, message):
    assert message in trueup(line)
    assert not os.path.exists("made")


@pytest.mark.parametrize("line", ["apply site.yml", "run true -i a, -c local --after 'touch made'"])
def test_work_goes_on_when_its_reader_has_left(trueup, line):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        done = subprocess.run(
            [sys.executable, "-m", "trueup", *shlex.split(line.replace("made", f"{os.getcwd()}/made"))],
            stdout=pipe,
            stderr=subprocess.PIPE,
            check=False,
        )
    assert (done.stderr, os.path.exists("made")) == (b"", True)


def test_a_run_needs_no_streams(trueup):
    subprocess.run(["sh", "-c", '"$0" -m trueup apply site.pp <&- >&- 2>&-', sys.executable], check=True)
    assert os.path.exists("made")


def test_a_password_is_asked_for_once_and_needs_someone_to_type_it(trueup, monkeypatch):
    answers = [EOFError(), "secret"]

    def typed(prompt):
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    monkeypatch.setattr("getpass.getpass", typed)
    assert "no sudo password was typed" in trueup("apply site.yml -K")
    assert ask_password("sudo password") == ask_password("sudo password") == "secret"
    ask_password.cache_clear()


def test_a_server_that_is_down_does_not_pass_for_a_fleet_without_drift(trueup, tmp_path):
    assert trueup("drift", status=0) == "nothing has drifted on this host\n"
    (tmp_path / "state/server").mkdir(parents=True)
    assert "no server is running" in trueup("drift")


def test_validate_finds_the_playbooks_and_roles_of_a_repository(trueup, tmp_path):
    (tmp_path / "repository/roles/web/tasks").mkdir(parents=True)
    assert "no code was found" in trueup("validate repository", status=0)
    for name, text in {
        "roles/web/tasks/main.yml": "- no_first: a\n",
        "site.yml": "\ufeff---\r\n# all\r\n- name: all\r\n  hosts: all\r\n  tasks: [no_second: a]\r\n",
        "requirements.yml": "- src: a.role\n",
        "data.yaml": "ntp:\n  hosts: []\n",
    }.items():
        (tmp_path / "repository" / name).write_text(text)
    found = trueup("validate repository")
    assert all(part in found for part in ("'no_first'", "'no_second'", "2 files, 2 errors"))
