"""The results in tests/resources/scenarios.json are still real Puppet's."""

import json

from tests.resources.scenarios import RECORDED, ask_puppet


def test_real_puppet_gives_the_recorded_results():
    assert ask_puppet() == json.loads(RECORDED.read_text())
