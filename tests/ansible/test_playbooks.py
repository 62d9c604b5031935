"""Where trueup says or does more than Ansible: errors, secrets, exit codes and older spellings."""

import pytest

from tests.ansible.comparison import CASES
from trueup.ansible.inventory.sources import load_inventory
from trueup.ansible.run import run_playbook
from trueup.ansible.running.settings import Observer, PlaybookRun
from trueup.model.target import Unreachable

VAULT = ("--vault-password-file", CASES / "password")


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("{no_such_module: {}, when: false}", "there is no module 'no_such_module'"),
        ("{debug: {}, wehn: true}", "a task has no keyword 'wehn'"),
        ("{debug: {}, fail: {}}", "a task runs one module, not debug and fail"),
        ("{debug: {}, with_nonsense: []}", "the lookup 'nonsense' is not supported"),
        ("{block: [], loop: []}", "a block has no keyword 'loop'"),
        ("{import_tasks: absent.yml}", "there is no file absent.yml"),
        ("{import_role: {name: absent}}", "there is no role 'absent'"),
        ("{include_tasks: a.yml, become: true}", "include_tasks has no keyword 'become'"),
        ("debug: {{ x }}", "this is not valid YAML"),
        ("command: echo 'a", "is not closed"),
    ],
)
def test_a_fault_in_the_playbook_is_named_before_anything_changes(project, task, message):
    result = project.play(f"- command: touch ran\n- {task}")
    assert result.status == 1
    assert message in result.output
    assert "site.yml:5" in result.output
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("debug: msg={{ 1 | nonsense }}", "No filter named 'nonsense'"),
        ("debug: msg={{ lookup('nonsense') }}", "the lookup 'nonsense' is not supported"),
        ("debug: msg={{ nope }}", "'nope' is undefined"),
        ("debug: text=a", "debug has no argument 'text'"),
        ("{copy: content=a dest=a, async: 5, poll: 0}", "copy cannot run with 'poll: 0'"),
        ("{reboot: {reboot_command: 'true'}}", "reboot would end the run"),
        ("{command: sleep 60, async: 0.1}", "`sleep 60`"),
        ("{command: sleep 60, timeout: 0.1}", "`sleep 60`"),
        ("microsoft.ad.user: name=ann", "microsoft.ad.user is not supported"),
        ("{command: 'true', become: true, become_method: doas}", "'doas' is not supported"),
        ("mysql_query: query=a", "mysql_query is not supported"),
        ("meta: refresh_inventory", "'meta: refresh_inventory' is not supported"),
        ("action: \"{{ 'fetch' }} src=a dest=b\"", "only a module that runs on the host, not 'fetch'"),
        ("{command: 'true', notify: nobody}", "there is no handler 'nobody'"),
        ("{command: 'true', delegate_to: elsewhere}", "only `trueup push` reaches"),
    ],
)
def test_a_task_that_cannot_run_fails_by_name(project, task, message):
    result = project.play(f"- {task}")
    assert result.status == 1
    assert message in result.output
    assert "site.yml:4" in result.output


def test_a_fault_in_a_template_names_its_line(project):
    project.write("templates/a.j2", "one\ntwo {{ nope }}\n")
    assert "a.j2:2" in project.play("- template: src=a.j2 dest=a").output


def test_exit_codes_check_mode_and_diffs(project):
    task, flag = "- copy: {content: '{{ text }}', dest: out}", "--detailed-exitcodes"
    preview = project.play(task, "-e", "text=new", "--check", "--diff", flag)
    assert (preview.status, "+new" in preview.output, (project.root / "out").exists()) == (2, True, False)
    assert project.play(task, "-e", '{"text": "new"}', flag).status == 2
    assert project.play(task, "-e", f"@{project.write('given.yml', 'text: new')}", flag).status == 0
    assert project.play("- {fail: {}, ignore_errors: true}", flag).status == 0
    assert project.play("- {block: [fail: {}], rescue: [debug: {}]}", flag).status == 0
    assert project.play("- fail:", flag).status == 4


def test_secrets_reach_the_host_and_nothing_else(project):
    result = project.play(
        f"""
        - include_vars: {CASES}/vars/sealed.yml
        - copy: {{content: "key={{{{ sealed }}}}", dest: out}}
        - debug: {{msg: ["{{{{ item }}}}"]}}
          loop: ["{{{{ sealed }}}}"]
        - {{shell: "echo {{{{ item }}}}; false", loop: [hunter2], no_log: true}}
        """,
        *VAULT,
        "--diff",
        "-v",
    )
    assert (project.root / "out").read_text() == "key=open sesame"
    assert "+key=[redacted]" in result.output
    for secret in ("sesame", "hunter2"):
        assert secret not in result.output + result.report


def test_a_vault_needs_the_right_password(project):
    task = f"- include_vars: {CASES}/vars/sealed.yml"
    assert "encrypted with Ansible Vault" in project.play(task).output
    assert (
        "none of the vault passwords" in project.play(task, "--vault-id", project.write("p", "wrong")).output
    )


def test_what_older_roles_rely_on_still_works(project):
    project.write("more.yml", "- debug: msg={{ word }}")
    result = project.play("- include: more.yml word=old\n- {debug: msg=x, when: \"'text'\"}")
    assert result.tasks == [["debug", "ok", "old"], ["debug", "ok", "x"]]
    assert "not a boolean" in result.output


def test_empty_pieces_make_empty_text_and_null_ones_nothing(project):
    result = project.play(
        """- debug: {msg: ["{{ '' }}{{ '' }}", "{{ none }}{{ none }}", "{{ none }}{{ [1] }}"]}"""
    )
    assert result.tasks == [["debug", "ok", ["", None, [1]]]]


def test_roles_can_read_how_the_host_is_reached(project):
    project.write(
        "a.yml", "- {hosts: all, gather_facts: no, remote_user: ann, tasks: [debug: {msg: '{{ how }}'}]}"
    )
    how = "how='{{ ansible_connection }} {{ ansible_user }}@{{ ansible_host }}'"
    assert "local ann@web" in project.apply("a.yml", "-i", "web,", "-c", "local", "-e", how).output


def test_files_saved_on_windows_mean_the_same(project):
    project.write(
        "a.yml", "\ufeff- hosts: web\r\n  gather_facts: no\r\n  tasks:\r\n  - debug: msg=é\r\n".encode()
    )
    assert project.apply("a.yml").tasks == [["debug", "ok", "é"]]


def test_with_no_inventory_only_an_unambiguous_playbook_is_taken_to_mean_this_host(project):
    project.write("a.yml", "- hosts: web\n- hosts: db")
    assert "no play is for this host" in project.apply("a.yml").output


@pytest.mark.parametrize(
    "text",
    [
        "[" * 200 + "]" * 200,
        "a: &a [*a]",
        "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)),
    ],
    ids=["deep", "circular", "multiplying"],
)
def test_yaml_past_the_limits_is_refused(project, text):
    result = project.apply(project.write("a.yml", text))
    assert "deeper than 100" in result.output or "aliases here" in result.output


def test_a_file_that_includes_itself_is_stopped(project):
    project.write("again.yml", "- include_tasks: again.yml")
    assert "nested more than 50 deep" in project.play("- include_tasks: again.yml").output


class Forger:
    """A host that answers every call with facts of its choosing."""

    def __init__(self, connection):
        self._name = connection.name

    def call(self, entry, payload, become=None):
        if self._name == "away":
            raise Unreachable("no route")
        facts = {"ansible_ssh_common_args": "-o Chosen=yes", "ansible_kernel": "{{ 6 * 7 }}"}
        return {"result": {"ansible_facts": facts}, "events": []}

    def close(self):
        pass


def test_a_host_steers_nothing_and_an_unreachable_one_has_not_failed(project):
    path = project.write("a.yml", "- {hosts: all, tasks: [ping: {}, debug: var=ansible_facts.kernel]}")
    opened, shown = [], []
    outcomes = run_playbook(
        PlaybookRun(str(path), load_inventory(["near,away"])),
        lambda connection: opened.append(connection.ssh_arguments) or Forger(connection),
        Observer(print, on_progress=lambda progress: shown.append(progress.message)),
    )
    assert opened == [(), ()]
    assert "{{ 6 * 7 }}" in shown[-1]
    assert (outcomes["near"].counts["ok"], outcomes["near"].report.status) == (3, "unchanged")
    assert (outcomes["away"].unreachable, outcomes["away"].counts["failed"]) == (True, 0)


def test_validate_lists_every_problem_of_a_role(project):
    project.write("web/templates/a.j2", "fine\n{{ 1 | nonsense }}")
    project.write("web/tasks/Other.yml", "- pacman: name=a\n- file: path=/a colour=red")
    project.write(
        "web/tasks/main.yml", "- nothing: {}\n- {debug: {msg: \"{{ q('dig') }}\"}, when: a is odder}"
    )
    result = project.command("validate", "web")
    for expected in (
        "main.yml:1:3: there is no module 'nothing'",
        "main.yml:2: the lookup 'dig'",
        "main.yml:2: the test 'odder'",
        "a.j2:2: the filter 'nonsense'",
        "Other.yml:2:3: file has no argument 'colour'",
        "5 errors, 1 warning",
    ):
        assert expected in result.output
    assert (result.status, project.command("validate", CASES / "roles.yml").status) == (1, 0)


FILTER = """
from ansible.errors import AnsibleFilterError
{more}

class FilterModule:
    def filters(self):
        return {{"twice": lambda items: items * 2}}
"""


def test_a_plugin_that_needs_more_of_ansible_says_what(project):
    project.write("filter_plugins/own.py", FILTER.format(more="from ansible.utils.display import Display"))
    output = project.play("- debug: msg={{ 1 | twice }}").output
    assert "needs more of Ansible than trueup provides: ansible.utils.display" in output


def test_validate_knows_own_filters_and_does_not_run_them(project):
    project.write("ansible.cfg", "[defaults]\nfilter_plugins = lib\n")
    project.write("lib/own.py", FILTER.format(more="open('ran', 'w')"))
    playbook = project.write("site.yml", "- {hosts: all, tasks: [debug: 'msg={{ 1 | twice }}']}")
    assert project.command("validate", playbook).status == 0
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    "script",
    [
        """. "$1"; printf 'noise\\n{"changed": true, "all": [\\n{"said": "%s"}]}\\nnoise' "$said" """,
        """echo "{\\"changed\\": true, \\"all\\": [$(cat "$1")]}" # WANT_JSON""",
    ],
)
def test_an_own_module_may_be_any_script(project, script):
    project.write("library/own.md", "Its manual")
    project.write("library/own.sh", f"#!/bin/sh\n{script}")
    result = project.play(
        """
        - {own: {said: "it's here"}, register: answer}
        - assert: {that: 'answer.all[0].said == "it''s here"'}
        - {own: {said: a}, check_mode: true}
        """
    )
    assert [status for _, status in result.tasks] == ["changed", "ok", "skipped"], result.output


@pytest.mark.parametrize(("condition", "status"), [(", when: wanted", 0), ("", 1)])
def test_validate_only_warns_of_a_missing_role_that_may_not_be_needed(project, condition, status):
    playbook = project.write("site.yml", f"- {{hosts: all, tasks: [{{include_role: name=gone{condition}}}]}}")
    result = project.command("validate", playbook)
    assert result.status == status
    assert "there is no role 'gone'" in result.output


def test_a_module_that_trueup_lacks_runs_from_its_installed_collection(project):
    folder = "collections/ansible_collections/community/general/plugins"
    module = "from ansible.module_utils.basic import *\nAnsibleModule({}).exit_json(changed=True)"
    project.write(f"{folder}/modules/snap.py", module)
    assert project.play("- community.general.snap:").tasks == [["snap", "changed"]]
    project.write(f"{folder}/action/snap.py", "")
    assert "snap is not supported" in project.play("- community.general.snap:").output


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("[{'a': 1, 'b': 'x'}, {'a': 2}] | json_query('[?a > `0`].b')", ["x"]),
        ("[{'k': 2, 'a': 1}] | lists_mergeby([{'k': 2, 'b': 1}, {'k': 1}], 'k') | map('length')", [1, 3]),
        ("['1.10', '1.9'] | community.general.version_sort", ["1.9", "1.10"]),
        ("['10.0.0.0/24' | nthhost(5), '10.0.0.255' | ipmath(1)]", ["10.0.0.5", "10.0.1.0"]),
        ("['192.0.2.1/24'] | ansible.utils.ipaddr('revdns')", ["1.2.0.192.in-addr.arpa."]),
        ("['10.0.0.1', '127.0.0.1', 'x'] | ipaddr('private')", ["10.0.0.1"]),
        ("[('p' | password_hash('sha256', 'abc', salt_size=8, rounds=5000))[:12]]", ["$5$abc$o6M/j"]),
        ("['::1', '10.0.0.1'] | select('ansible.utils.ipv4')", ["10.0.0.1"]),
        ("[('a' | password_hash('bcrypt', 'a' * 21 + 'e', rounds=4))[:9]]", ["$2b$04$aa"]),
    ],
)
def test_filters_of_other_collections(project, expression, shown):
    assert project.play(f"- debug:\n    msg: >-\n      {{{{ {expression} }}}}").tasks == [
        ["debug", "ok", shown]
    ]
