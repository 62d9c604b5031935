"""The same answers as Ansible's own modules gave. tests/system/test_ansible_modules.py confirms those."""

import json
from pathlib import Path

import pytest

from tests.ansible.modules import scenarios

HERE = Path(__file__).parent
SCENARIOS = scenarios.load(HERE / "files.yml")


@pytest.mark.parametrize("title", SCENARIOS)
def test_results_and_files_are_ansibles(title, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")  # for the order of `sort`
    recorded = json.loads((HERE / "files.json").read_text())[title]
    played = scenarios.play(SCENARIOS[title], scenarios.with_trueup, tmp_path)
    assert scenarios.disagreements(SCENARIOS[title], recorded, played) == []
