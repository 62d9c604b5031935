"""Loading cookbooks, and `trueup apply` for them."""

import json
import os

import pytest

from trueup.chef.cookbooks.versions import Constraint
from trueup.cli.main import main
from trueup.host.locations import open_cache_dir


def test_files_load_by_kind_and_dependencies_first(kitchen):
    kitchen.add("metadata.rb", "name 'site'\ndepends 'base', '~> 1.2'")
    kitchen.add(
        "../base-1.3/metadata.json",
        json.dumps({"name": "base", "version": "1.3.0", "dependencies": {"site": ">= 0.0"}}),
    )
    kitchen.add("../unused/libraries/a.rb", "raise 'not in the run list'")
    kitchen.add("chefignore", "# notes\r\n*/old_*\r\n")
    kitchen.add("libraries/old_one.rb", "raise 'ignored'")
    kitchen.add("resources/_partial.rb", "raise 'only by use'")
    order = [
        *(
            "../base-1.3/libraries/z.rb",
            "libraries/a.rb",
            "../base-1.3/attributes.rb",
            "attributes/default.rb",
        ),
        *(
            "attributes/a.rb",
            "providers/a.rb",
            "resources/a.rb",
            "../base-1.3/definitions/a.rb",
            "../base-1.3/recipe.rb",
        ),
    ]
    for name in order:
        kitchen.add(name, f"puts '{name}'")
    assert kitchen.printed("include_recipe 'base', 'base::default', '::default'") == order


@pytest.mark.parametrize(
    ("constraint", "allowed", "refused"),
    [
        ("~> 1.2", "1.9.0", "2.0.0"),
        ("~> 1.2.3", "1.2.9", "1.3.0"),
        (">= 1.10", "1.10.0", "1.9.9"),
        ("1.2", "1.2.0", "1.2.1"),
    ],
)
def test_constraints(constraint, allowed, refused):
    assert Constraint.parse(constraint).allows(allowed)
    assert not Constraint.parse(constraint).allows(refused)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("metadata.rb", "name 'site'\ndepends 'gone'", "no cookbook named gone"),
        ("metadata.rb", "name 'site'\ndepends 'site', '> 3.0'", "site > 3.0 is needed"),
        ("attributes/default.rb", "\nnil.size", "undefined method `size'"),
        ("resources/a.rb", "\nproperty :a, String, defualt: 1", "no option `defualt`"),
        ("recipes/other.rb", "\npakage 'x'", "no resource, method or variable `pakage`"),
        ("recipes/other.rb", "file 'x' do\nmod 1\nend", "file has no property or method `mod`"),
        ("recipes/other.rb", "file 'x' do\naction :make\nend", "has no action :make"),
        (
            "recipes/other.rb",
            "file 'x' do\nnotifies :run, 'execute[x]'\nend",
            "no resource execute[x] to notify",
        ),
        ("recipes/other.rb", "\nChef::Application.fatal!('stop') rescue nil", "stop"),
        ("recipes/other.rb", "\nHelpers.go", "uninitialized constant Helpers"),
        ("recipes/other.rb", "\ninclude_recipe 'ntp'", "depends 'ntp'"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_nothing_changes(kitchen, file, text, message):
    kitchen.add("recipes/other.rb", "")
    kitchen.add(file, text)
    report = kitchen.run("file \"#{DIR}/a\"\ninclude_recipe 'site::other'")
    (error,) = [entry for entry in report.logs if entry.level == "err"]
    assert message in error.message
    assert (error.location.file.endswith(file), error.location.line) == (True, 2)
    assert (report.detailed_exit_code, list(kitchen.dir.iterdir())) == (1, [])


def test_a_recipe_can_ask_for_a_template(kitchen):
    kitchen.add("templates/ubuntu/a.erb", "")
    recipe = "puts %w(a.erb b.erb).select { |name| run_context.has_template_in_cookbook?('site', name) }"
    assert kitchen.printed(recipe) == ["a.erb"]


def test_a_gem_that_is_on_the_host_is_used(kitchen, tmp_path, monkeypatch):
    monkeypatch.setenv("GEM_PATH", str(tmp_path))
    for version in ("1.9.0", "1.10.0", "1.11.0.rc1", "2.0.0"):
        kitchen.add(f"../../gems/tool-{version}/lib/tool.rb", f"puts '{version}'")
    kitchen.add("metadata.rb", "name 'site'\ngem 'tool', '~> 1.2'\ngem 'absent'")
    logs = [entry.message for entry in kitchen.run("require 'tool'").logs]
    assert logs == ["the cookbook site needs the gem absent, which is not installed", "1.10.0"]


def test_chef_gem_takes_a_gem_from_the_host_or_fails(kitchen, tmp_path, monkeypatch):
    monkeypatch.setenv("GEM_PATH", str(tmp_path))
    for version in ("1.2.3.4", "1.3.0"):
        kitchen.add(f"../../gems/tool-{version}/lib/tool.rb", f"puts '{version}'")
    recipe = "chef_gem('tool') {{ version '{}'; compile_time true }}\nrequire 'tool'"
    assert kitchen.printed(recipe.format("!= 1.3")) == ["1.2.3.4"]
    assert "the gem tool ~> 2.0 is not on this host" in kitchen.failure(recipe.format("~> 2.0"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name 'site'\ndepends []", "`depends` needs a name"),
        ("name 'site'\nchef_version 'new'", "Illformed requirement"),
        ("# A comment\rname 'site'\rdepends 'other'\r", "bare CR"),
    ],
)
def test_bad_metadata_is_named(kitchen, text, words):
    kitchen.add("metadata.rb", text)
    [entry] = kitchen.run("").logs
    assert (words in entry.message, entry.location.file.endswith("metadata.rb")) == (True, True)


def test_a_misspelt_word_in_metadata_is_only_a_warning(kitchen):
    kitchen.add("metadata.rb", "name 'site'\nsuports 'debian'\nversion '1.2.3' if respond_to?(:version)")
    warning, version = kitchen.run("puts node['cookbooks']['site']['version']").logs
    assert warning.message.endswith("metadata.rb:2: `suports` has no meaning in this file")
    assert (warning.level, version.message) == ("warning", "1.2.3")


def test_a_definition_declares_resources_where_it_is_called(kitchen):
    kitchen.add(
        "definitions/note.rb",
        "define :note, text: 'none' do\nfile(\"#{DIR}/#{params[:name]}\") { content params[:text] }\nend",
    )
    kitchen.converge("note('a') { text node['os'] }\nnote 'b'")
    assert (kitchen.read("a"), kitchen.read("b")) == ("linux", "none")


@pytest.fixture
def apply(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda *words: main(
        ["apply", "--state-dir", str(tmp_path / "state"), "--detailed-exitcodes", *map(str, words)]
    )


def test_a_lone_recipe_finds_templates_beside_it(apply, tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates/out.erb").write_text("<%= 6 * 7 %>")
    (tmp_path / "r.rb").write_text(f"\ufefftemplate '{tmp_path}/out'\r\n")
    assert apply(tmp_path / "r.rb", "--why-run") == 2
    assert not (tmp_path / "out").exists()
    assert [apply(tmp_path / "r.rb"), apply(tmp_path / "r.rb")] == [2, 0]
    assert (tmp_path / "out").read_text() == "42"


def test_a_recipe_that_is_not_there_is_named(apply, capsys, tmp_path):
    assert apply(tmp_path / "r.rb") == 1
    assert f"Error: {tmp_path}/r.rb: No such file" in capsys.readouterr().err


def test_a_repository_is_run_as_its_node_file_says(apply, kitchen, tmp_path):
    kitchen.add("recipes/default.rb", "file(\"#{DIR}/a\") { content node['a'] + node['b'] }")
    kitchen.add("../../roles/web.rb", "run_list 'site'")
    kitchen.add("../../environments/live.json", '{"default_attributes": {"b": "2"}}')
    kitchen.add("../../node.json", '{"run_list": ["role[web]"], "a": "1"}')
    report = tmp_path / "report.json"
    assert (
        apply(
            "--cookbook-path",
            tmp_path / "cookbooks",
            "-j",
            tmp_path / "node.json",
            "-E",
            "live",
            "--report",
            report,
        )
        == 2
    )
    assert kitchen.read("a") == "12"
    (status,) = json.loads(report.read_text())["resource_statuses"].values()
    assert status["containment_path"] == ["Recipe[site::default]", f"File[{kitchen.dir}/a]"]


@pytest.mark.parametrize("words", [("r.rb", "--tags", "a"), ("site.pp", "--run-list", "a")])
def test_a_flag_of_another_dialect_is_refused(apply, capsys, words):
    assert apply(*words) == 1
    assert f"{words[1]} is for" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file", "text", "is_warned"),
    [
        ("metadata.rb", "name 'site'\nchef_version '>= 12', '< 13'", True),
        ("metadata.rb", "name 'site'\nchef_version '~> 12.1'\nchef_version '>= 15.3'", False),
        ("metadata.rb", "name 'site'\nchef_version '>= 19.0.0.rc1'", True),
        ("metadata.json", '{"name": "site", "chef_versions": [[">= 19"]]}', True),
    ],
)
def test_a_cookbook_for_another_chef_runs_with_a_warning(kitchen, file, text, is_warned):
    kitchen.add(file, text)
    report = kitchen.run('file "#{DIR}/a"')
    assert report.status == "changed"
    assert any("the cookbook site is for Chef" in entry.message for entry in report.logs) == is_warned


def test_the_file_cache_is_open_to_other_users_whatever_the_umask(kitchen):
    recipe = """ruby_block 'a' do
      umask '077'
      block { puts '%o' % ::File.stat(Chef::Config[:file_cache_path]).mode }
    end"""
    assert "40755" in [entry.message for entry in kitchen.run(recipe).logs]


def test_the_file_cache_is_outside_the_hosts_private_state(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert open_cache_dir("/var/lib/trueup") == "/var/cache/trueup"
    assert open_cache_dir("/srv/state") == "/srv/state"


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ("role[gone]", "no role named gone"),
        ("gone", "no cookbook named gone"),
        ("site::gone", "no recipe gone"),
        ("\\ud800", "half of a surrogate pair"),
    ],
)
def test_a_fault_in_a_role_names_its_file(kitchen, item, words):
    role = kitchen.dir / "web.json"
    role.write_bytes(f'\ufeff// Café\r\n{{"run_list": [" site ", "{item}"]}}\r\n'.encode())
    [entry] = kitchen.run("", run_list=["role[web]"], role_paths=[str(kitchen.dir)]).logs
    assert (words in entry.message, entry.location.file) == (True, str(role))


def test_a_recipe_can_ask_where_a_file_is(kitchen):
    kitchen.add("files/ubuntu/motd", "hello")
    recipe = """site = run_context.cookbook_collection['site']
        puts File.read(site.preferred_filename_on_disk_location(node, :files, 'motd'))"""
    assert kitchen.printed(recipe) == ["hello"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"policy_name": "web", "run_list": ["site"]}, "`policy_name` chooses a Policyfile"),
        ({"recipes": ["site"], "run_list": ["site"]}, "only one of them"),
    ],
)
def test_a_node_file_that_would_run_something_else_is_refused(
    apply, kitchen, tmp_path, capsys, fields, words
):
    kitchen.add("../../node.json", json.dumps(fields))
    assert apply("--cookbook-path", tmp_path / "cookbooks", "-j", tmp_path / "node.json") == 1
    assert words in capsys.readouterr().err


def test_recipes_in_a_node_file_are_its_run_list(apply, kitchen, tmp_path):
    kitchen.add("recipes/default.rb", 'file("#{DIR}/a") { content "1" }')
    kitchen.add("../../node.json", '{"recipes": ["site"]}')
    assert apply("--cookbook-path", tmp_path / "cookbooks", "-j", tmp_path / "node.json") == 2
    assert kitchen.read("a") == "1"


def test_a_misspelt_key_in_a_role_is_a_warning(kitchen, tmp_path):
    kitchen.add("../../roles/web.json", '{"json_class": "Chef::Role", "//": "note", "default_attribute": {}}')
    report = kitchen.run("", run_list=["role[web]"], role_paths=[str(tmp_path / "roles")])
    assert [each.message for each in report.logs if each.level == "warning"] == [
        f"{tmp_path}/roles/web.json: `default_attribute` has no meaning in this file"
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Chef::Config[:why_run] = true", "changing Chef::Config[:why_run]"),
        ("Chef::Config.diff_disabled true", "changing Chef::Config[:diff_disabled]"),
        ("Chef::Config.from_file('client.rb')", "Chef::Config.from_file"),
    ],
)
def test_a_setting_that_would_not_be_heeded_is_refused(kitchen, line, words):
    (entry,) = kitchen.run(f'file "#{{DIR}}/a"\n{line}').logs
    assert (entry.message, entry.location.line) == (f"{words} is not supported", 2)
    assert not (kitchen.dir / "a").exists()


def test_other_settings_are_kept(kitchen):
    recipe = "Chef::Config[:why_run] = false; Chef::Config[:mine] = 1; puts Chef::Config.mine"
    assert kitchen.printed(recipe) == ["1"]
