"""Which hosts run which tasks, in the corners of includes, roles, handlers and failures."""

import json
import textwrap

import pytest

from tests.ansible.comparison import statuses


@pytest.fixture
def ran(project):
    """Runs a play on the hosts a and b, and gives the titles of the tasks that each did not skip."""
    project.write("hosts", "a ansible_connection=local\nb ansible_connection=local\n")
    project.write("roles/r/tasks/main.yml", "- {name: work, debug: {}}")

    def run(play):
        body = textwrap.indent(textwrap.dedent(play), "  ")
        project.write("site.yml", f"- hosts: all\n  gather_facts: false\n{body}")
        report = statuses(json.loads(project.apply("site.yml", "-i", "hosts").report))
        return [[title for title, status, *_ in report.get(host, ()) if status != "skipped"] for host in "ab"]

    return run


def test_an_include_that_runs_once_is_for_the_first_host(ran):
    assert ran("tasks: [{include_role: {name: r}, run_once: true}]") == [["include_role", "r : work"], []]


def test_what_runs_once_in_an_include_is_known_to_the_whole_batch(ran, project):
    project.write("set.yml", "- set_fact: {known: true}")
    play = "tasks: [{block: [include_tasks: set.yml], run_once: true}, {debug: {}, when: known is defined}]"
    assert ran(play) == [["include_tasks", "set_fact", "debug"], ["debug"]]


@pytest.mark.parametrize(("host", "rest"), [("a", []), ("b", ["debug"])])
def test_the_first_host_decides_whether_the_play_ends(ran, host, rest):
    play = f"tasks: [ping: , {{meta: end_play, when: inventory_hostname == '{host}'}}, debug: ]"
    assert ran(play) == [["ping", *rest]] * 2


@pytest.mark.parametrize(
    ("play", "times"),
    [
        ("roles: [r, {role: r, become: false}]", 1),
        ("roles: [r, {role: r, size: 1}, {role: r, vars: {size: 1}}]", 3),
        ("tasks: [{include_role: {name: r, allow_duplicates: false}, loop: [1, 2]}]", 2),
        ("tasks: [&same {include_role: {name: r, allow_duplicates: false}}, *same]", 1),
    ],
)
def test_a_role_runs_again_only_with_other_values(ran, play, times):
    assert ran(play)[0].count("r : work") == times


def test_one_changed_item_notifies_the_handlers_of_all_that_ran(ran):
    play = """
        handlers: [{name: x, debug: {}}, {name: y, debug: {}}, {name: z, debug: {}}]
        tasks:
          - {debug: {}, loop: [x, y, z], when: item != 'z', changed_when: item == 'x', notify: "{{ item }}"}
    """
    assert ran(play)[0] == ["debug", "x", "y"]


def test_a_forced_handler_does_not_follow_one_that_failed(ran):
    play = """
        force_handlers: true
        handlers: [{name: check, fail: {}}, {name: restart, debug: {}}]
        tasks: [{debug: {}, changed_when: true, notify: [check, restart]}]
    """
    assert ran(play)[0] == ["debug", "check"]


def test_too_many_failures_leave_time_to_clean_up(ran):
    play = """
        max_fail_percentage: 10
        tasks:
          - block: [{fail: {}, when: inventory_hostname == 'a'}, {name: rest, debug: {}}]
            always: [{name: clean up, debug: {}}]
          - {name: after, debug: {}}
    """
    assert ran(play) == [["fail", "clean up"], ["clean up"]]


def test_an_omitted_keyword_is_inherited(project):
    result = project.play("""
        - check_mode: true
          no_log: true
          block:
            - {command: touch ran, check_mode: "{{ omit }}"}
            - {debug: msg=hunter2, no_log: "{{ omit }}"}
    """)
    assert result.status == 0
    assert "hunter2" not in result.output + result.report
    assert not (project.root / "ran").exists()


def test_a_broken_verdict_keeps_the_result(project):
    result = project.play("""
        - {command: echo said, register: r, changed_when: r.nope, ignore_errors: true}
        - debug: msg="{{ r.stdout }} {{ r.changed }}"
    """)
    assert result.tasks == [["command", "failed"], ["debug", "ok", "said True"]]


def test_defaults_for_a_group_of_modules_are_refused(project):
    result = project.play("- {command: touch ran, module_defaults: {group/community.mysql.all: {}}}")
    assert "group/community.mysql.all is not supported" in result.output
    assert not (project.root / "ran").exists()
