import json

import pytest

from trueup.model.diagnostics import TrueupError
from trueup.server.classification.rules import Rule

KNOWN = {
    "trusted": {
        "certname": "web1.example.com",
        "extensions": {"pp_role": "web", "1.3.6.1.4.1.34380.1.2.1": "x"},
    },
    "facts": {"os": {"family": "Debian", "major": "13"}, "cores": 4, "virtual": True, "disks": ["sda"]},
}
SHOW = "class app($port = 80) { notify { 'app': message => [$port, getvar('tier')] } }"


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ("trusted.certname = web*.example.com", True),
        ("trusted.certname = web", False),
        ("trusted.extensions.pp_role=='web'", True),
        ("trusted.extensions.1.3.6.1.4.1.34380.1.2.1 = x", True),
        ("facts.os.family != Debian", False),
        ("facts.os.family ~ ^Deb", True),
        ("facts.os.family !~ ^Red", True),
        ("facts.os.major >= 9", True),
        ("facts.cores < 4", False),
        ("facts.virtual = true", True),
        ("facts.disks.0 = sda", True),
        ("facts.absent = *", False),
        ("facts.absent != a", True),
        ("facts.os.family > 1", False),
    ],
)
def test_rules(rule, holds):
    assert Rule.parse(rule).holds(KNOWN) is holds


@pytest.mark.parametrize("pattern", ["(a{1000}){1000}", "(" * 2000, "(?au)"], ids=["large", "deep", "flags"])
def test_a_pattern_that_cannot_be_compiled_cheaply_is_refused(pattern):
    with pytest.raises(TrueupError, match="the pattern in the rule"):
        Rule.parse(f"facts.a ~ {pattern}")


def test_an_index_of_any_length_is_past_the_end():
    assert not Rule.parse(f"facts.a.{'9' * 5000} = 1").holds({"facts": {"a": [1]}})


@pytest.mark.parametrize(
    "rule",
    ["os.family = Debian", "facts.os", "facts.a > many", "facts.a ~ (", "facts.a !== b", "facts.a =~ b"],
)
def test_a_wrong_rule_is_refused(rule):
    with pytest.raises(TrueupError, match="rule"):
        Rule.parse(rule)


def test_the_servers_choice_of_environment_beats_the_nodes_unless_its_group_allows(site, trueup):
    site.server.write("manifests/site.pp", "notify { 'staged': }", "staging")
    site.server.write("modules/m/files/f", "staged", "staging")
    node = site.node()
    assert node.catalog(environment="staging").json()["environment"] == site.name
    assert (
        node.request("GET", f"/puppet/v3/node/{node.name}?environment=staging").json()["environment"]
        == site.name
    )
    assert node.file("file_content", "modules/m/f", "staging").status == 403
    trueup("groups", "set", f"{site.name}-free", "--pin", node.name, "--agent-environment")
    assert list(node.resources(environment="staging")) == ["Notify[staged]"]
    assert node.file("file_content", "modules/m/f", "staging").body == b"staged"
    for missing in ("nowhere", ".."):
        reply = node.file("file_metadatas", "plugins", missing)
        assert (reply.status, reply.json()["issue_kind"]) == (404, "RUNTIME_ERROR")
    trueup("groups", "unpin", f"{site.name}-free", node.name)
    assert node.file("file_content", "modules/m/f", "staging").status == 403


def test_a_node_in_no_group_cannot_choose(server):
    server.write("manifests/site.pp", "", "staging")
    assert server.node("ungrouped").catalog(environment="staging").json()["environment"] == "production"


def test_groups_give_classes_and_parameters_by_priority(site, trueup):
    site.write("modules/app/manifests/init.pp", SHOW)
    member, outsider = site.node(role=site.name), site.node("outsider")
    role = ["--role", site.name, "--class", "app"]
    trueup("groups", "set", f"{site.name}-a", *role, "--param", "app::port=81", "--param", "tier=gold")
    assert member.resources()["Notify[app]"]["message"] == [81, "gold"]
    assert outsider.resources({"trusted": {"extensions": {"pp_role": site.name}}}) == {}
    trueup("groups", "set", f"{site.name}-b", *role, "--param", "app::port=82")
    assert "disagree on classes.app.port" in member.catalog().json()["message"]
    trueup("groups", "set", f"{site.name}-b", *role, "--param", "app::port=82", "--priority", "1")
    assert member.resources()["Notify[app]"]["message"] == [82, "gold"]
    shown = json.loads(trueup("nodes", "show", member.name, "--json"))["classification"]
    assert shown["groups"] == [site.name, f"{site.name}-a", f"{site.name}-b"]
    trueup("groups", "remove", f"{site.name}-b")
    assert member.resources()["Notify[app]"]["message"] == [81, "gold"]
    assert f"pp_role = {site.name}" in trueup("groups", "list")


def test_a_rule_on_facts_works_for_files_too_and_draws_a_warning(site, trueup):
    site.server.write("modules/m/files/f", "canary", "canary")
    rule = ["--rule", f"facts.canary = {site.name}", "--environment", "canary", "--priority", "1"]
    assert "forge" in trueup("groups", "set", f"{site.name}-canary", *rule)
    node = site.node()
    assert node.file("file_content", "modules/m/f", "canary").status == 403
    assert node.catalog({"canary": site.name}).json()["environment"] == "canary"
    assert node.file("file_content", "modules/m/f", "canary").body == b"canary"


@pytest.mark.parametrize(
    "arguments",
    [
        ["--environment", "../x"],
        ["--class", "not a class"],
        ["--param", "trusted=1"],
        ["--rule", "os = x"],
    ],
)
def test_a_wrong_group_is_not_stored(trueup, arguments):
    trueup("groups", "set", "wrong", *arguments, status=1)
    assert "no group wrong" in trueup("groups", "show", "wrong", status=1)


def test_an_external_classifier_has_the_last_word(site, plugged):
    site.server.write("modules/app/manifests/init.pp", SHOW, "outside")
    node = site.node()
    script = plugged / f"classifier.{node.name}"
    script.write_text("echo '{environment: outside, classes: {app: {port: 8080}}, parameters: {tier: iron}}'")
    assert node.resources()["Notify[app]"]["message"] == [8080, "iron"]
    script.write_text(r"printf -- '---\n:environment: outside\n:classes:\n- app\n'")
    assert node.resources()["Notify[app]"]["message"] == [80, None]
    site.write("manifests/site.pp", "notify { 'a': message => inline_template('<%= scope[%q(no-epel)] %>') }")
    script.write_text("echo 'parameters: {no-epel: so}'")
    assert node.resources()["Notify[a]"]["message"] == "so"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo down >&2; exit 3", "3: down"),
        ("echo '[a'", "its output"),
        ("echo false", "its output"),
        ("true", "printed nothing"),
        ("echo ---", "printed nothing"),
    ],
)
def test_a_failing_classifier_gives_no_catalog_rather_than_an_empty_one(site, plugged, script, cause):
    node = site.node()
    (plugged / f"classifier.{node.name}").write_text(script)
    reply = node.catalog()
    assert (reply.status, cause in reply.json()["message"]) == (500, True)
