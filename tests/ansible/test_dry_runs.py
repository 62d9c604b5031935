"""What may happen under --check, and that nothing does on an agent that is paused or has --noop."""

import pytest

from trueup.ansible.loader import Loader
from trueup.ansible.local import apply_here, inventory_of_one
from trueup.ansible.running.settings import Observer, PlaybookRun
from trueup.engine.settings import Options

INSISTENT = """
    - {command: touch ran, check_mode: false}
    - {copy: content=text dest=copied, check_mode: false}
    - own:
    - debug: msg={{ lookup('pipe', 'touch piped', errors='ignore') }}
    - debug: msg={{ 1 | own }}
    - copy: content={{ lookup('password', 'secret') }} dest=used
"""


def unattended(project, tasks, options):
    """The report, and the files that the run has left."""
    project.write("library/own.py", "import ansible.module_utils.basic\nopen('own', 'w')\nprint('{}')")
    plugin = "open('filtered', 'w')\nclass FilterModule:\n  def filters(self): return {'own': str}"
    project.write("filter_plugins/own.py", plugin)
    path = project.write("site.yml", f"- hosts: all\n  gather_facts: false\n  tasks:{tasks}")
    before = set(project.root.iterdir())
    run = PlaybookRun(
        str(path), inventory_of_one("here", (), Loader()), state_dir=str(project.root / "library")
    )
    report = apply_here(run.unattended(options), Observer(print))["here"].report
    return report, sorted(path.name for path in set(project.root.iterdir()) - before)


def test_an_agent_that_nothing_holds_runs_it_all(project):
    _, files = unattended(project, INSISTENT, Options(hold=lambda _: None))
    assert files == ["copied", "filtered", "own", "piped", "ran", "secret", "used"]


@pytest.mark.parametrize("options", [Options(noop=True), Options(hold=lambda _: "paused")])
def test_no_task_can_opt_out_of_an_agents_noop_or_pause(project, options):
    report, files = unattended(project, INSISTENT, options)
    assert (files, report.status) == ([], "unchanged")
    assert [bool(each.uncertain) for each in report.resources] == [True, False, True, True, True, False]
    assert [each.pending for each in report.resources] == [False, True, False, False, False, True]


def test_a_task_that_lacks_a_withheld_result_is_uncertain_and_no_failure(project):
    tasks = """
    - {name: Ask, command: echo 1, check_mode: false, register: answer, until: answer.stdout == '1'}
    - debug: msg={{ answer.stdout_lines[0] }}
    - fail:
    """
    report, _ = unattended(project, tasks, Options(noop=True))
    assert report.status == "unchanged"
    assert "may need the result of 'Ask'" in report.resources[-1].uncertain


def test_a_pause_of_one_task_holds_it_and_its_handlers_alone(project):
    tasks = """
    - {name: Held, copy: content=text dest=held, notify: Follow, check_mode: false}
    - {name: Free, copy: content=text dest=free}
  handlers: [{name: Follow, command: touch followed}]
    """
    options = Options(hold=lambda entry: "paused" if str(entry.ref) == "Task[Held]" else None)
    assert unattended(project, tasks, options)[1] == ["free"]


@pytest.mark.parametrize("really", [False, True])
def test_check_mode_keeps_a_new_password_only_if_it_may_have_been_used(project, really):
    result = project.play(
        f"""
        - set_fact: first={{{{ lookup('password', 'secret') }}}}
        - assert: {{that: "first == lookup('password', 'secret')"}}
        - copy: {{content: "{{{{ first }}}}\\n", dest: used}}
          check_mode: {not really}
        """,
        "--check",
    )
    assert result.status == 0
    kept = [path.read_text() for name in ("secret", "used") for path in project.root.glob(name)]
    assert kept == (kept[:1] * 2 if really else [])
    assert bool(kept) == really
