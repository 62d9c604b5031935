import re

import pytest

from tests.puppet.site_builder import Site
from tools.testbed import PROJECT
from trueup.model.diagnostics import TrueupError
from trueup.puppet.environment import Environment
from trueup.puppet.node import Node


def messages(result):
    return [each.parameters["message"] for each in result.catalog.resources if each.ref.type == "Notify"]


def test_a_node_inherits_resources_and_variables_and_may_override(tmp_path):
    result = Site(tmp_path).compile("""
        class shown { notify { shown: message => [$zone, $tier] } }
        node default { $zone = 'eu' notify { motd: message => 'plain' } }
        node base inherits default { $tier = 'base' notify { base: message => $tier } }
        node web1 inherits base { $tier = 'web' include shown Notify[motd] { message => 'web' } }
    """)
    assert messages(result) == ["web", "base", ["eu", "web"]]


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("node web1 inherits absent { }", "could not find node absent"),
        ("node web1 inherits a { } node a inherits web1 { }", "inherits from itself"),
        ("class a inherits b { } class b inherits a { } include a", "inherits from itself"),
    ],
)
def test_broken_inheritance_is_named(tmp_path, code, problem):
    with pytest.raises(TrueupError, match=problem):
        Site(tmp_path).compile(code)


def test_a_classifier_adds_classes_and_variables(tmp_path):
    code = """
        class a($x = 0) { notify { a: message => [$x, $tier, $facts['tier'], $local, $servername] }
          include b }
        class b($y = 0) { notify { b: message => $y } }
        node default { $local = 'node' }
    """
    classes = {"a": {}, "b": {"y": 2}}
    node = Node("n", {"tier": "claimed"}, None, {"servername": "s"}, classes, {"tier": "assigned"})
    result = Site(tmp_path, {"manifests/site.pp": code}).compiler.compile(node)
    assert messages(result) == [2, [0, "assigned", "claimed", "node", "s"]]
    assert set(result.catalog.classes) == {"a", "b", "default", "settings"}


def test_facts_cannot_stand_in_for_what_is_trusted(tmp_path):
    forged = {"trusted": {"certname": "db1"}, "environment": "test", "server_facts": {"environment": "test"}}
    expression = "[$trusted['certname'], $environment, $server_facts['environment']]"
    assert Site(tmp_path).evaluate(expression, **forged) == ["web1", "production", "production"]


@pytest.mark.parametrize(("strict", "warnings"), [("warning", 3), ("off", 0)])
def test_older_code_runs_when_not_strict(tmp_path, strict, warnings):
    site = Site(tmp_path, strict=strict)
    assert site.evaluate("[$nothing, $nothing, '1' + 1, { a => 1, a => 2 }]") == [None, None, 2, {"a": 2}]
    assert [message.severity for message in site.last.messages] == ["warning"] * warnings


def test_environment_conf_sets_the_layout(tmp_path):
    root = tmp_path / "environments" / "test"
    root.mkdir(parents=True)
    text = "#\r\nmodulepath = site:$basemodulepath\r\nmanifest = $environment.pp\r\nrich_data = true\r\n"
    (root / "environment.conf").write_bytes(text.encode("utf-8-sig"))
    environment = Environment.from_code_directory(str(tmp_path), "test")
    assert environment.modulepath == (f"{root}/site", f"{tmp_path}/modules")
    assert environment.manifest == f"{root}/test.pp"


@pytest.mark.parametrize("line", ["modulpath = site", "modulepath = $nothing", "modulepath"])
def test_a_mistake_in_environment_conf_names_its_line(tmp_path, line):
    (tmp_path / "environment.conf").write_text(f"\n{line}\n")
    with pytest.raises(TrueupError, match=r"environment\.conf:2"):
        Environment.from_directory(str(tmp_path))


@pytest.mark.parametrize(
    ("provider", "version", "is_refused"),
    [
        ("hiera", None, True),
        ("function", None, True),
        ("none", None, False),
        ("hiera", 4, False),
        ("none", 4, True),
        ("function", 5, False),
    ],
)
def test_a_data_provider_that_would_change_lookups_is_refused(tmp_path, provider, version, is_refused):
    (tmp_path / "environment.conf").write_text(f"\nenvironment_data_provider = {provider}\n")
    if version:
        (tmp_path / "hiera.yaml").write_text(f"---\n# version: 5\nversion: {version}\n")
    if is_refused:
        with pytest.raises(
            TrueupError, match=rf"environment\.conf:2.*environment_data_provider = {provider}"
        ):
            Environment.from_directory(str(tmp_path))
    else:
        assert Environment.from_directory(str(tmp_path)).root == str(tmp_path)


def module_with_data_provider(tmp_path, provider, version):
    files = {
        "modules/a/metadata.json": f'{{"data_provider": "{provider}"}}',
        "modules/a/hiera.yaml": f"version: {version}",
        "modules/a/data/common.yaml": "a::key: hiera",
        "modules/a/functions/data.pp": "function a::data() { $data = {'a::key' => 'function'}; $data }",
    }
    return Site(tmp_path, files)


@pytest.mark.parametrize(
    ("provider", "version", "found"),
    [("function", 4, "function"), ("none", 4, "default"), ("hiera", 4, "hiera"), ("none", 5, "hiera")],
)
def test_only_version_5_overrules_a_modules_data_provider(tmp_path, provider, version, found):
    site = module_with_data_provider(tmp_path, provider, version)
    assert site.evaluate("lookup('a::key', undef, undef, 'default')") == found


def test_an_unknown_data_provider_is_named(tmp_path):
    with pytest.raises(TrueupError, match=r"metadata\.json.*not 'ldap'"):
        module_with_data_provider(tmp_path, "ldap", 4).evaluate("lookup('a::key', undef, undef, 1)")


def test_the_first_module_of_a_name_wins_and_manifests_run_in_order(tmp_path):
    files = {
        "environment.conf": "modulepath = bin:site:modules",
        "bin/a": "a plain file is no module",
        "site/a/manifests/init.pp": "class a { notify { a: message => site } }",
        "modules/a/manifests/init.pp": "class a { notify { a: message => modules } }",
        "manifests/a/first.pp": "notify { first: message => first }",
    }
    assert messages(Site(tmp_path, files).compile("include a")) == ["first", "site"]


def test_the_manuals_example_of_inheritance(tmp_path):
    (code,) = re.findall(r"```puppet\n(.*?)```", (PROJECT / "docs/puppet.md").read_text(), re.DOTALL)
    catalog = Site(tmp_path, {"manifests/site.pp": code}).compiler.compile(Node("web1.example.com")).catalog
    assert catalog.resources[-1].parameters == {"content": "Web server, with time from ntp.example.com\n"}
