"""The index of resources, and the page that is made from it."""

import pytest

from tools import chef_reference
from trueup.chef.resources.index import IMPLEMENTED


def test_the_reference_is_current():
    assert chef_reference.PAGE.read_text() == chef_reference.render(), "python -m tools.chef_reference"


def test_every_resource_can_be_declared_and_says_what_its_actions_do(kitchen):
    names = [name for entry in IMPLEMENTED for name in entry.names]
    recipe = "\n".join(f"{name}('a') {{ compile_time false; action :nothing }}" for name in names)
    assert kitchen.run(recipe).status == "unchanged"
    assert all(action.__doc__ for entry in IMPLEMENTED for action in entry.load().actions().values())


@pytest.mark.parametrize("name", ["windows_service", "chef_handler", "subversion"])
def test_a_resource_that_we_lack_fails_by_name_only_when_it_is_to_act(kitchen, name):
    recipe = f"\n{name}('a') {{ anything 1; action :configure; only_if {{ GUARD }} }}"
    assert kitchen.run(recipe.replace("GUARD", "false")).status == "unchanged"
    assert f"{name} is not supported" in kitchen.failure(recipe.replace("GUARD", "true"))
    [result] = kitchen.run(f"\n{name} 'a'").resources
    assert (result.failed, result.location.line) == (True, 2)
