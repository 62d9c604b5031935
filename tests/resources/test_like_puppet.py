import json
import os

import pytest

from tests.engine.harness import Node, messages
from tests.resources.scenarios import RECORDED, SCENARIOS, outcome, prepare

PUPPET = json.loads(RECORDED.read_text())


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_folder_ends_as_with_puppet_and_then_stays(name, tmp_path):
    folder, node = tmp_path / "folder", Node(tmp_path / "state")
    resources = prepare(name, folder)
    untouched = outcome(folder, failed=False)
    node.apply(*resources, noop=True, diff=True)
    assert outcome(folder, failed=False) == untouched

    report = node.apply(*resources, diff=True)
    assert outcome(folder, failed=report.status == "failed") == PUPPET[name], messages(report)
    if report.status != "failed":
        assert messages(node.apply(*resources)) == []
