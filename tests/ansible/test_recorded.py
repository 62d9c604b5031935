"""Each task's status and the files left behind, against what real Ansible gave."""

import json
import subprocess

import pytest

from tests.ansible.comparison import CASES, END_STATE, RECORDED, RUNS, arguments, statuses


@pytest.mark.parametrize("name", RUNS)
def test_a_playbook_goes_as_under_ansible(name, project, monkeypatch):
    work = project.root / "work"
    work.mkdir()
    monkeypatch.chdir(CASES)
    result = project.apply(*arguments(name, work))
    recorded = json.loads(RECORDED.read_text())[name]
    assert statuses(json.loads(result.report)) == recorded["tasks"], result.output
    assert (
        subprocess.check_output(END_STATE, shell=True, cwd=work, text=True).splitlines() == recorded["files"]
    )
