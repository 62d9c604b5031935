"""How variables and ansible.cfg decide the way to a host. The precedence is that of ansible-core 2.19."""

import pytest

from trueup.ansible.config import load_config
from trueup.ansible.connection import connection_of
from trueup.ansible.inventory.sources import load_inventory
from trueup.ansible.run import run_playbook
from trueup.ansible.running.settings import Observer, PlaybookRun
from trueup.host.local_target import LocalTarget
from trueup.model.diagnostics import UnsupportedError


def connection(project, variables):
    inventory = load_inventory([str(project.write("hosts", f"web {variables}"))])
    return connection_of(inventory, "web", load_config().keywords)


def test_arguments_for_ssh_come_from_the_settings_unless_the_host_has_its_own(project, monkeypatch):
    project.write(
        "ansible.cfg",
        "[defaults]\ntimeout = 7\n[ssh_connection]\nssh_args = -F config\nssh_common_args = -J gate\n",
    )
    monkeypatch.setenv("ANSIBLE_SSH_EXTRA_ARGS", "-4")
    assert load_config().warnings == ()
    assert " ".join(connection(project, "").ssh_arguments) == "-F config -J gate -4 -o ConnectTimeout=7"
    own = connection(project, "ansible_ssh_args=-C ansible_ssh_timeout=3")
    assert " ".join(own.ssh_arguments) == "-C -J gate -4 -o ConnectTimeout=3"


@pytest.mark.parametrize(
    ("variables", "user"),
    [
        ("ansible_sudo_user=ann", "ann"),
        ("ansible_su_user=ann", "bob"),
        ("ansible_su_user=ann ansible_sudo_user=cy ansible_become_method=su", "ann"),
    ],
)
def test_the_user_of_the_chosen_method_wins(project, variables, user):
    assert connection(project, f"ansible_become=true ansible_become_user=bob {variables}").become.user == user


@pytest.mark.parametrize(
    ("variable", "setting"),
    [
        ("ansible_ssh_executable", "ssh_executable"),
        ("ansible_private_key", "private_key"),
        ("ansible_ssh_pkcs11_provider", "pkcs11_provider"),
        ("ansible_connection=paramiko ansible_paramiko_host", r"ansible_paramiko_\*"),
        ("ansible_sudo_flags", "become_flags"),
        ("ansible_sudo_exe", "become_exe"),
        ("ansible_sudo_chdir", "sudo_chdir"),
    ],
)
def test_a_way_that_is_not_supported_is_refused_where_it_is_written(project, variable, setting):
    with pytest.raises(UnsupportedError, match=f"hosts:1: '{setting}' is not supported"):
        connection(project, f"ansible_become=true {variable}=other")


def test_a_host_chooses_the_shell_of_tasks_that_name_none(project):
    result = project.play("""
        - vars: {ansible_shell_executable: /bin/bash}
          block:
            - {shell: echo $0, register: usual}
            - {shell: echo $0, args: {executable: /bin/sh}, register: named}
        - assert:
            that: [usual.stdout == '/bin/bash', named.stdout == '/bin/sh']
        """)
    assert result.status == 0, result.output


def test_a_setting_counts_only_in_its_own_section(project):
    project.write(
        "ansible.cfg",
        "[ssh_connection]\ntimeout = 3\n[defaults]\ntimeout = 7\nbecome = true\nssh_args = -C\n",
    )
    config = load_config()
    assert config.keywords == {"connect_timeout": "3"}
    assert config.warnings[0].message.endswith(": become under [defaults], ssh_args under [defaults]")


def test_an_empty_variable_takes_a_setting_away(project, monkeypatch):
    project.write("ansible.cfg", "[ssh_connection]\nssh_args = -o ControlPersist=1h\n")
    monkeypatch.setenv("ANSIBLE_SSH_ARGS", "")
    assert connection(project, "").ssh_arguments == ()


def logins(project, tasks):
    """The sessions that are opened, and those that log out."""
    seen = []

    class Noting(LocalTarget):
        def log_out(self):
            seen.append("out")

    playbook = project.write("site.yml", f"- {{hosts: web, gather_facts: no, tasks: {tasks}}}")
    run = PlaybookRun(str(playbook), load_inventory(["web,"]))
    assert run_playbook(run, lambda _: seen.append("open") or Noting(), Observer(print))["web"].counts["ok"]
    return seen


def test_a_reset_before_any_task_ends_the_login_of_an_earlier_run(project):
    assert logins(project, "[meta: reset_connection, ping: {}]") == ["open", "out"]


def test_another_shell_needs_no_other_session(project):
    assert logins(project, "[ping: {}, {ping: {}, vars: {ansible_shell_executable: /bin/bash}}]") == ["open"]
