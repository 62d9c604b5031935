"""Values of the wrong type, input past a limit, and files as editors save them."""

import contextlib
from codecs import BOM_UTF8

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ansible.comparison import CASES
from trueup.ansible.connection import connection_of
from trueup.ansible.inventory import patterns
from trueup.ansible.inventory.sources import load_inventory
from trueup.ansible.words import split_arguments
from trueup.model.diagnostics import LimitError, TrueupError


@pytest.mark.parametrize(
    ("play", "message"),
    [
        ("serial: .inf", "'serial' should be a number"),
        ("order: [1]", "'order' should be one of"),
        ("vars_files: [1]", "there is no file of variables 1"),
        ("vars_prompt: [name: []]", "cannot be the name of a variable"),
        ("vars: {day: 2020-13-01}", "not a valid timestamp"),
        ("vars: {sure: !!bool maybe}", "not a valid bool"),
        (
            "tasks: [{debug: {}, loop: [1], loop_control: {index_var: [1]}}]",
            "cannot be the name of a variable",
        ),
        ("tasks: [import_role: {name: ., tasks_from: 5}]", "the role has no tasks/5"),
        ("tasks: [template: {src: site.yml, dest: a, output_encoding: x}]", "unknown encoding: x"),
        ('tasks: [copy: {src: "~a\\0b", dest: a}]', "holds a NUL character"),
        ("tasks: [{debug: {}, when: '{{ 1 }} == 2'}]", "write it without {{ }}"),
        ("tasks: [assert: {that: '{{ 1 }} == 2'}]", "write it without {{ }}"),
        ("tasks: [{debug: {}, with_sequence: start=3 end=1}]", "leads away from its end"),
        ("tasks: [action: \"{{ 'copy' }} src=site.yml dest=a\"]", "not 'copy'"),
    ],
)
def test_a_wrong_value_is_named_with_its_line(project, play, message):
    project.write("site.yml", f"\n- {{hosts: all, gather_facts: false, {play}}}")
    result = project.apply("site.yml")
    assert result.status == 1
    assert message in result.output
    assert "site.yml:1" in result.output


@pytest.mark.parametrize("hosts", ["h" + "[0:99999]" * 100, "h[1:" + "9" * 5000 + "]", "[" * 50_000])
def test_a_vast_range_is_refused(hosts):
    with pytest.raises(LimitError):
        patterns.hosts_and_port(hosts)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("web[3:1]", "ends before it begins"),
        ("web[f:a]", "ends before it begins"),
        ('web ansible_ssh_common_args="-o \'x"', "a quotation mark is not closed"),
    ],
)
def test_a_slip_in_an_inventory_is_named(project, line, message):
    with pytest.raises(TrueupError, match=message):
        connection_of(load_inventory([str(project.write("hosts", line))]), "web")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("ansible.cfg", b"[defaults]\ngathering = Explicit", "'gathering' should be implicit, explicit"),
        ("site.yml", b"- hosts: all\n  vars:\n\ta: 1", "indent with spaces, not tabs"),
    ],
)
def test_a_slip_of_typing_is_named(project, name, text, message):
    project.write("site.yml", "- hosts: all")
    project.write(name, text)
    assert message in project.apply("site.yml").output


def test_a_drift_check_of_no_hosts_fails(project):
    project.write("site.yml", "- {hosts: web, tasks: []}")
    result = project.command("push", "site.yml", "-i", project.write("hosts", ""), "--noop")
    assert result.status == 1
    assert "no play is for any host" in result.output


def test_ranges_count_together_towards_the_limit(project, monkeypatch):
    monkeypatch.setattr(patterns, "MAX_HOSTS", 10)
    with pytest.raises(LimitError, match="hosts:2: the inventory has more than 10 hosts"):
        load_inventory([str(project.write("hosts", "a[1:9]\nb[1:9]\n"))])


_PIECES = [*"[]:a1!&~*(-,= \\\"'\n", "{{", "}}", "{%", "~(?a)(?u)", "{99999999999}", "\\U99999999"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(_PIECES), max_size=8).map("".join))
def test_no_text_breaks_a_parser(text):
    for parse in (split_arguments, patterns.hosts_and_port, load_inventory(["a,a1"]).select):
        with contextlib.suppress(TrueupError):
            parse(text)


@pytest.mark.parametrize(("mark", "newline"), [(BOM_UTF8, b"\r\n"), (b"", b" \t\n")])
def test_files_may_be_saved_in_any_editor(project, mark, newline):
    sealed = next(path for path in sorted(CASES.glob("*/*")) if path.is_file() and _is_sealed(path))
    files = {
        "ansible.cfg": b'[defaults]\ninventory = "hosts"\nvault_password_file = password\n',
        "hosts": "[web]\nlocalhost ansible_connection=local\n[web:vars]\ntown=Zürich\n".encode(),
        "password": (CASES / "password").read_bytes(),
        "sealed": sealed.read_bytes(),
        "site.yml": b"- hosts: web\n  gather_facts: no\n  tasks:\n  - copy: src=sealed dest={{ town }}\n",
    }
    for name, content in files.items():
        project.write(name, mark + content.replace(b"\n", newline))
    result = project.apply("site.yml", "-i", "hosts")
    assert result.status == 0, result.output
    assert b"ANSIBLE_VAULT" not in (project.root / "Zürich").read_bytes()


def _is_sealed(path):
    return path.read_bytes().startswith(b"$ANSIBLE_VAULT")
