"""Filters, tests, lookups and results, with the values that ansible-core 2.19 gives."""

import json

import pytest


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("[{}] | map(attribute='a') | list | default('none')", "none"),
        ("['ab', 'c'] | difference('abx')", ["ab", "c"]),
        ("['ab', 'x'] | intersect('abx')", ["x"]),
        ("{'a': [1]} | combine({'a': [1]}, list_merge='append')", {"a": [1]}),
        ("[{} is finished, {} is started, {'results': [1]} is changed]", [True, True, False]),
        ("query('lines', 'echo \"a \"; echo')", ["a ", ""]),
        ("query('subelements', [{'a': {'b': [1], 'c': 2}}], 'a.b')", [[{"a": {"c": 2}}, 1]]),
    ],
)
def test_expressions(project, expression, value):
    task = {"copy": {"dest": "out", "content": f"{{{{ ({expression}) | to_json }}}}"}}
    project.play(f"- {json.dumps(task)}")
    assert json.loads((project.root / "out").read_text()) == value


def test_a_misspelt_option_does_not_compare_versions_for_equality(project):
    assert "has no option 'op'" in project.play("- assert: {that: \"2 is version(1, op='>')\"}").output


def test_find_does_not_take_a_link_for_a_file_when_it_follows_links(project):
    (project.root / "tree/link").parent.mkdir()
    (project.root / "tree/link").symlink_to(project.write("tree/file", ""))
    tasks = """
        - {find: {paths: tree, follow: true}, register: found}
        - assert: {that: "found.files | map(attribute='path') == ['tree/file']"}
        """
    assert project.play(tasks).status == 0


@pytest.mark.parametrize(("module", "chosen"), [("package", "apt"), ("service", "systemd")])
def test_a_module_that_hands_over_takes_the_defaults_of_the_other(project, module, chosen):
    task = {module: {"name": "a", "use": chosen}, "module_defaults": {chosen: {"state": "sideways"}}}
    assert "sideways" in project.play(f"- {json.dumps(task)}", "--check").output
