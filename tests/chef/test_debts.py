"""Delayed notifications outlive a run that dies."""

import pytest

from trueup.host import commands

RECIPE = """
ruby_block('restart') { block { puts 'restarted' }; action :nothing }
file("#{DIR}/conf") { content 'new'; notifies :run, 'ruby_block[restart]' }
"""
SITE = """
action :create do
  file("#{DIR}/conf") { content 'new'; notifies :run, 'ruby_block[inner]' }
  execute 'true'
  ruby_block('inner') { block { puts 'inner' }; action :nothing }
end
"""


@pytest.fixture
def die(kitchen, monkeypatch):
    """Runs a recipe as far as its first command."""

    def killed(command):
        raise SystemExit

    def run(recipe):
        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(commands, "run", killed)
            kitchen.run(recipe)

    return run


def delivered(kitchen, recipe, **more):
    return [line for line in kitchen.printed(recipe, **more) if not line.startswith("an earlier run")]


def test_the_next_real_run_delivers_it_once(kitchen, die):
    die(RECIPE + "execute 'true'")
    assert kitchen.run(RECIPE, noop=True).detailed_exit_code == 2
    assert [delivered(kitchen, RECIPE) for _ in range(2)] == [["restarted"], []]


def test_also_within_and_from_a_custom_resource(kitchen, die):
    kitchen.add("resources/default.rb", SITE)
    recipe = RECIPE.splitlines()[1] + "\nsite('a') { notifies :run, 'ruby_block[restart]' }"
    die(recipe)
    kitchen.add("resources/default.rb", SITE.replace("execute 'true'", ""))
    assert [delivered(kitchen, recipe) for _ in range(2)] == [["inner", "restarted"], []]


def test_one_that_a_pause_holds_back_stays_owed(kitchen):
    assert delivered(kitchen, RECIPE, hold=lambda result: "paused" * (result.ref.title == "restart")) == []
    assert delivered(kitchen, RECIPE) == ["restarted"]


def test_one_whose_delivery_ends_the_process_does_not_come_round_again(kitchen, die):
    recipe = RECIPE.replace("ruby_block[restart]", "execute[true]") + "execute('true') { action :nothing }"
    die(recipe)
    assert kitchen.run(recipe).status == "unchanged"


def test_a_change_that_failed_owes_nothing(kitchen):
    kitchen.failure(RECIPE.replace("content 'new'", "content 'new'; verify { false }"))
    assert delivered(kitchen, RECIPE.replace("content 'new'", "action :nothing")) == []
