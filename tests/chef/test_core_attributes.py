"""Attributes, roles, environments and run lists."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.chef.node.merging import GROUPS, LEVELS, by_precedence
from trueup.chef.run_lists import Policy, expand
from trueup.ruby.conversion import to_python, to_ruby
from trueup.ruby.values import UNSET

quick = settings(max_examples=100)
KEYS = st.sampled_from("abc")
NUMBERS = st.integers(0, 5)
TREES = st.recursive(
    st.none() | NUMBERS | st.lists(NUMBERS, max_size=3),
    lambda inner: st.dictionaries(KEYS, inner),
    max_leaves=6,
)


def merge(levels):
    return to_python(by_precedence(lambda level: to_ruby(levels[level]) if level in levels else UNSET))


def leaves(tree, path=()):
    if not isinstance(tree, dict):
        yield path, tree
    for key, inner in tree.items() if isinstance(tree, dict) else ():
        yield from leaves(inner, (*path, key))


@quick
@given(st.dictionaries(st.sampled_from(LEVELS), TREES, min_size=1))
def test_the_highest_level_always_shows_and_nothing_is_invented(levels):
    result = dict(leaves(merge(levels)))
    for path, value in leaves(levels[max(levels, key=LEVELS.index)]):
        assert set(value) <= set(result[path]) if isinstance(value, list) else result[path] == value
    assert set(result) <= {path for tree in levels.values() for path, _ in leaves(tree)}


@quick
@given(st.dictionaries(st.sampled_from(LEVELS), st.lists(NUMBERS, unique=True), min_size=1))
def test_arrays_join_within_a_group_and_a_higher_group_replaces_them(levels):
    top = next(group for group in GROUPS[::-1] if levels.keys() & group)
    assert merge(levels) == list(dict.fromkeys(item for level in top for item in levels.get(level, ())))


@quick
@given(st.dictionaries(st.sampled_from(LEVELS), TREES, min_size=1))
def test_merging_changes_no_level(levels):
    held = {level: to_ruby(tree) for level, tree in levels.items()}
    by_precedence(lambda level: held.get(level, UNSET))
    assert {level: to_python(tree) for level, tree in held.items()} == levels


@pytest.mark.parametrize(
    ("code", "answer"),
    [
        ("node.default[:a][:b] = 1; p node['a']['b'], node[:a][:b], node.dig(:a, :x, :y)", ["1", "1", "nil"]),
        (
            "d = node.default['a']; node['a']; d['b'] = [1]; node['a']; d['b'] << 2; p node['a']",
            ['{"b"=>[1, 2]}'],
        ),
        (
            "node.default['a'] = 1; node.default_unless['a'] = 2; node.default_unless['b']['c'] = 3; "
            "p node['a'], node['b']['c']",
            ["1", "3"],
        ),
        (
            "node.force_default['a'] = 1; node.default['a'] = 2; p node['a']; node.normal['a'] = 3; "
            "p node['a']",
            ["1", "3"],
        ),
        ("p node['platform_version'] > '9', node[:platform_version].to_i", ["true", "24"]),
        ("node.force_override['platform'] = 'x'; p node['platform']", ['"ubuntu"']),
        ("node.role_default['a']['b'] = 1; node.force_default!['a'] = {c: 2}; p node['a']", ['{"c"=>2}']),
        (
            "node.default['a'] = 1; node.override['a'] = 2; "
            "p node.rm_override('a'), node['a'], node.rm('a'), node.attribute?('a')",
            ["2", "1", "1", "false"],
        ),
        (
            "node.default['a'] = {b: ['x']}; h = node['a'].to_hash; h['b'][0] << 'y'; "
            "p h, node['a'].merge(c: 1)[:c], node['a']",
            ['{"b"=>["xy"]}', "1", '{"b"=>["x"]}'],
        ),
        ("node.default['a'] = lazy { node['b'] }; node.default['b'] = 7; p node['a']", ["7"]),
        ("tag 'x', :y; untag 'x'; p node['tags'], tagged?('y'), tagged?('x')", ['["y"]', "true", "false"]),
        (
            "p node.run_list.include?('recipe[site]'), node.recipe?('site::default'), node.fetch(:nope, 1)",
            ["true", "true", "1"],
        ),
        (
            "m = Mash.new(a: {b: 1}); p m['a'][:b], m.key?(:a), Chef::Mixin::DeepMerge.merge(m, a: {c: 2})",
            ["1", "true", '{"a"=>{"b"=>1, "c"=>2}}'],
        ),
    ],
)
def test_the_node(kitchen, code, answer):
    assert "\n".join(kitchen.printed(code)).split("\n") == answer


@pytest.mark.parametrize("change", ["node['x'] = 1", "node['a']['b'] = 1", "node['a']['b'] << 1"])
def test_what_is_read_cannot_be_changed(kitchen, change):
    assert "name a level" in kitchen.failure(f"node.default['a']['b'] = []\n{change}")


def test_roles_and_environments_take_their_places(kitchen, tmp_path):
    kitchen.add(
        "attributes/default.rb",
        "%w(a b c d e).each { |k| default[k] = 'cookbook' }; override['f'] = 'cookbook'",
    )
    kitchen.add(
        "../../roles/base.json", "\ufeff" + json.dumps({"default_attributes": {"c": "base", "d": "base"}})
    )
    role = (
        "run_list 'nope'\r\nenv_run_lists 'live' => %w(role[base] site)\r\n"
        "default_attributes d: 'web', e: 'web'\r\n"
    )
    kitchen.add("../../roles/web.rb", role + "override_attributes f: 'web', g: 'web'")
    kitchen.add(
        "../../envs/live.rb", "default_attributes b: 'live', c: 'live'\noverride_attributes g: 'live'"
    )
    printed = kitchen.printed(
        "puts ('a'..'g').map { |key| node[key] }.join(' '), node['roles'].join(' ')",
        run_list=["role[web]"],
        attributes={"e": "node"},
        environment="live",
        role_paths=[str(tmp_path / "roles")],
        environment_paths=[str(tmp_path / "envs")],
    )
    assert "\n".join(printed) == "cookbook live base web node web live\nweb base"


def test_a_run_list_expands_depth_first_and_each_item_once():
    roles = {"a": ["x", "role[b]", "z"], "b": ["role[a]", "recipe[y@1.0]", "x"]}
    expansion = expand(["role[a]", "y"], "_default", lambda name: Policy(run_lists={"_default": roles[name]}))
    assert (list(expansion.recipes), expansion.roles) == (["x", "y", "z"], ["a", "b"])
    assert [(name, str(pin)) for name, pin in expansion.pins] == [("y", "= 1.0")]


def _role_says(kitchen, tmp_path, **more):
    return kitchen.printed(
        "puts node['from']", run_list=["role[web]", "site"], role_paths=[str(tmp_path / "roles")], **more
    )


def test_two_files_for_one_role_are_refused(kitchen, tmp_path):
    for name in ("live/web.rb", ".trash/web.rb"):
        kitchen.add(f"../../roles/{name}", f"default_attributes from: '{name}'")
    assert _role_says(kitchen, tmp_path) == ["live/web.rb"]
    kitchen.add("../../roles/old/web.rb", "default_attributes from: 'old'")
    message = kitchen.failure("", run_list=["role[web]"], role_paths=[str(tmp_path / "roles")])
    assert f"{tmp_path}/roles/live/web.rb and {tmp_path}/roles/old/web.rb" in message


def test_a_role_in_json_wins_over_one_in_ruby_at_any_depth(kitchen, tmp_path):
    kitchen.add("../../roles/web.rb", "default_attributes from: 'ruby'")
    kitchen.add("../../roles/made/web.json", '{"default_attributes": {"from": "json"}}')
    assert _role_says(kitchen, tmp_path) == ["json"]


def test_an_environment_at_the_top_wins_over_copies_below(kitchen, tmp_path):
    kitchen.add("../../envs/live.rb", "default_attributes from: 'top'")
    kitchen.add("../../envs/old/live.json", '{"default_attributes": {"from": "old"}}')
    places = {"environment": "live", "environment_paths": [str(tmp_path / "envs")]}
    assert kitchen.printed("puts node['from']", **places) == ["top"]


@pytest.mark.parametrize(
    "role",
    [
        {"env_run_lists": {"_default": ["site::wanted"]}, "run_list": []},
        {"run_list": ["site::wanted"], "recipes": []},
    ],
)
def test_the_order_of_keys_does_not_choose_a_roles_run_list(kitchen, tmp_path, role):
    kitchen.add("recipes/wanted.rb", "node.default['from'] = 'wanted'")
    kitchen.add("../../roles/web.json", json.dumps(role))
    assert _role_says(kitchen, tmp_path) == ["wanted"]


def test_a_search_passes_over_hidden_folders_of_roles(kitchen, tmp_path):
    for name in ("web.rb", ".trash/gone.rb"):
        kitchen.add(f"../../roles/{name}", "")
    assert kitchen.printed("puts search(:role).map(&:name)", role_paths=[str(tmp_path / "roles")]) == ["web"]
