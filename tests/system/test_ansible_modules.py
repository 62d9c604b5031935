"""trueup's modules beside Ansible's own, on twin hosts."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.ansible.modules import scenarios

FOLDER = Path(scenarios.__file__).parent
PYTHONS = {"ansible": "python3", "trueup": "/opt/trueup/bin/python"}


@pytest.fixture(scope="module")
def twins(network):
    def boot(tool):
        host = network.up(tool, peers=True, binds=[f"{FOLDER}:/scenarios"])
        host.sh("apt-get -qq update; apt-get -qqy install cron")
        return host

    with ThreadPoolExecutor() as pool:
        return list(pool.map(boot, PYTHONS))


def play(host, file):
    return json.loads(
        host.run(PYTHONS[host.name], "/scenarios/scenarios.py", host.name, f"/scenarios/{file}").stdout
    )


def test_the_recorded_answers_are_ansibles(twins):
    assert play(twins[0], "files.yml") == json.loads((FOLDER / "files.json").read_text())


def test_accounts_packages_and_services_end_alike(twins):
    with ThreadPoolExecutor() as pool:
        theirs, ours = pool.map(lambda host: play(host, "host.yml"), twins)
    for title, steps in scenarios.load(FOLDER / "host.yml").items():
        assert scenarios.disagreements(steps, theirs[title], ours[title]) == []
