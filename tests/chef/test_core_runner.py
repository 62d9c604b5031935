"""Order, guards, notifications, failures, noop and drift."""

import os
import pwd

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from trueup.host import commands
from trueup.model.report import Report

STEP = """
provides :step
property :changes, [true, false], default: true
%i(run again).each do |name|
  action(name) { converge_by('stepped') { puts "#{new_resource.name}.#{name}" } if new_resource.changes }
end
"""


@pytest.fixture(autouse=True)
def step(kitchen):
    kitchen.add("resources/step.rb", STEP)


@st.composite
def recipes(draw):
    """Each step notifies only later ones, so that immediate notifications cannot circle."""
    count = draw(st.integers(1, 5))
    links = [
        draw(
            st.lists(
                st.tuples(st.integers(at + 1, count - 1), st.sampled_from(["run", "again"]), st.booleans()),
                max_size=3,
            )
        )
        if at < count - 1
        else []
        for at in range(count)
    ]
    return [(draw(st.booleans()), draw(st.booleans()), each) for each in links]


@pytest.mark.filterwarnings("ignore:The recursion limit")  # which the interpreter raises
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(recipes())
def test_notifications_follow_the_rules(kitchen, steps):
    expected, queue = [], []

    def act(at, action):
        _, changes, links = steps[at]
        if changes:
            expected.append(f"{at}.{action}")
            for target, wanted, _ in filter(lambda link: link[2], links):
                act(target, wanted)
            queue.extend(dict.fromkeys(link[:2] for link in links if not link[2] and link[:2] not in queue))

    lines = []
    for at, (acts, changes, links) in enumerate(steps):
        lines += [
            f"step '{at}' do",
            f"action :{'run' if acts else 'nothing'}",
            f"changes {str(changes).lower()}",
        ]
        lines += [
            f"notifies :{action}, 'step[{to}]', :{'immediately' if now else 'delayed'}"
            for to, action, now in links
        ]
        lines.append("end")
        if acts:
            act(at, "run")
    for target, action in queue:
        act(target, action)
    assert kitchen.printed("\n".join(lines)) == expected


@pytest.mark.parametrize(
    ("recipe", "order"),
    [
        (
            "step 'a'; puts 'ruby'; step('b') { compile_time true }; step('a') { action [:again, :run] }",
            "ruby b.run a.run a.again a.run",
        ),
        ("step('a') { notifies :again, 'step[b]', :before }; step 'b'", "b.again a.run b.run"),
        ("step('a') { changes false; notifies :again, 'step[b]', :before }; step 'b'", "b.run"),
        (
            "step('a') { subscribes :again, %w(step[b] step[gone]), :immediately }; step 'b'; step 'c'",
            "a.run b.run a.again c.run",
        ),
        ("step('a') { not_if { puts 'not'; 0 }; only_if { puts 'only'; '' } }", "only not"),
        (
            "step('a') { only_if 'test $A = 1', environment: {'A' => 1} }; step('b') { not_if 'true' }",
            "a.run",
        ),
        ("ENV['A'] = 'x'; step('a') { only_if '[[ $A == x ]]'; guard_interpreter :bash }", "a.run"),
        (
            "ruby_block('r') { block { node.run_state[:x] = false } }; "
            "step('a') { changes lazy { node.run_state[:x] } }",
            "",
        ),
        (
            "step('a') { delayed_action :again }; step 'b'; step 'c'; delete_resource(:step, 'c')",
            "a.run b.run a.again",
        ),
        (
            "step 'a'; edit_resource(:step, 'a') { action :again }; find_resource(:step, 'b') {}; "
            "resources(step: 'a').run_action(:run)",
            "a.run a.again b.run",
        ),
        ("ruby_block('r') { block { run_context.include_recipe 'site::late' } }; step 'b'", "late.run b.run"),
        (
            "n = 0; ruby_block('r') { retries 2; retry_delay 0; block { puts n += 1; raise 'no' if n < 3 } }",
            "1 2 3",
        ),
        ("execute('false') { ignore_failure true; notifies :again, 'step[a]' }; step 'a'", "a.run"),
        (
            "begin; execute('false') { action :nothing }.run_action(:run); "
            "rescue Mixlib::ShellOut::ShellCommandFailed; step 'a'; end",
            "a.run",
        ),
    ],
)
def test_order(kitchen, recipe, order):
    kitchen.add("recipes/late.rb", "step 'late'")
    assert kitchen.printed(recipe) == order.split()


def test_the_guards_of_execute_share_its_settings(kitchen):
    kitchen.converge("execute('touch a') { cwd DIR; environment 'F' => 'a'; not_if 'test -e $F' }")


def test_a_failure_ends_the_run_but_delayed_notifications_are_delivered(kitchen):
    recipe = "step('a') { notifies :again, 'step[a2]' }\nexecute 'false'\nstep 'b'\nstep 'a2'"
    assert kitchen.printed(recipe, status="failed") == ["a.run", "a2.again"]
    report = kitchen.run(recipe)
    results = {str(each.ref): each for each in report.resources}
    assert (report.detailed_exit_code, results["Execute[false]"].location.line) == (6, 2)
    assert (results["Step[b]"].skipped, results["Step[a2]"].refreshed) == (True, True)


def test_notifications_in_a_circle_end(kitchen):
    assert "nested more than" in kitchen.failure("step('a') { notifies :run, 'step[a]', :immediately }")


@pytest.mark.parametrize(
    "deed",
    [
        "File.write(\"#{DIR}/a\", 'x')",
        'FileUtils.mkdir_p("#{DIR}/a/b")',
        'File.delete("#{DIR}/kept")',
        'system("touch #{DIR}/a")',
        "shell_out!('touch', \"#{DIR}/a\")",
        't = Tempfile.new; t.close; File.rename(t.path, "#{DIR}/a")',
    ],
)
@pytest.mark.parametrize("place", ["%s; step 'a'", "step('a') { not_if { %s; true } }"])
def test_noop_withholds_what_ruby_does(kitchen, deed, place):
    (kitchen.dir / "kept").touch()
    report = kitchen.run(place % deed, noop=True)
    assert [path.name for path in kitchen.dir.iterdir()] == ["kept"]
    assert report.resources[-1].pending
    assert "noop did not let the Ruby" in report.resources[-1].uncertain


def test_noop_says_which_results_rest_on_what_it_left_undone(kitchen):
    recipe = """
    step('first') { only_if { File.exist?(DIR) } }
    file "#{DIR}/a"
    step('looks') { only_if { File.exist?("#{DIR}/a") } }
    step('asks') { only_if 'true'; notifies :again, 'step[told]' }
    step('told') { action :nothing }
    ruby_block('sets') { block { node.run_state[:x] = 'x' } }
    file("#{DIR}/lazy") { content lazy { node.run_state[:x] + '!' } }
    file "#{DIR}/plain"
    """
    report = kitchen.run(recipe, noop=True)
    uncertain = [each.ref.title.rpartition("/")[2] for each in report.resources if each.uncertain]
    assert (uncertain, report.detailed_exit_code) == (["looks", "asks", "told", "lazy"], 2)
    assert not any(each.uncertain for each in kitchen.run(recipe).resources)


def test_noop_does_not_wait_for_what_it_withholds(kitchen):
    assert "noop does not allow" in kitchen.failure("sleep 1 until `date`.size > 0", noop=True)


def test_a_pause_holds_back_a_change_and_its_notifications(kitchen):
    recipe = "file(\"#{DIR}/a\") { notifies :again, 'step[b]' }; step 'b'"
    assert kitchen.printed(recipe, hold=lambda result: "paused" if result.ref.type == "File" else None) == [
        "b.run"
    ]
    assert not (kitchen.dir / "a").exists()


def test_what_is_sensitive_stays_out_of_the_report(kitchen):
    kitchen.add(
        "resources/login.rb",
        'property :word, sensitive: true\naction(:use) { execute "echo #{new_resource.word}; false" }',
    )
    (kitchen.dir / "a").write_text("old-secret")
    report = kitchen.run(
        "file(\"#{DIR}/a\") { content 'new-secret'; sensitive true }; site_login('x') { word 'my-secret' }"
    )
    assert report.detailed_exit_code == 6
    assert "-secret" not in repr(report)


def test_drift_is_repaired_with_its_notifications(kitchen):
    kitchen.add("resources/conf.rb", "action(:make) { file(\"#{DIR}/a\") { content 'wanted' } }")
    recipe = """
    site_conf('a') { notifies :run, 'execute[reload]' }
    execute('reload') { command 'echo >> reloads'; cwd DIR; action :nothing }
    file("#{DIR}/once") { content 'seed'; not_if { File.exist?("#{DIR}/once") } }
    file("#{DIR}/overruled") { content 'first' }
    execute('echo second > overruled') { cwd DIR }
    """
    kitchen.run(recipe, watch=True)
    for name in ("a", "once"):
        (kitchen.dir / name).write_text("tampered")
    standing, repair = kitchen.standing, Report("web.test", "")
    standing.recheck({step for step, _ in standing.triggers()}, repair, standing.options)
    assert [kitchen.read(name) for name in ("a", "reloads", "once", "overruled")] == [
        "wanted",
        "\n\n",
        "tampered",
        "second\n",
    ]
    assert repair.resources[0].corrective


def test_noop_clears_away_a_temporary_folder_with_a_link_out_of_it(kitchen):
    (kitchen.dir / "kept").touch()
    recipe = """require 'tmpdir'
    Dir.mktmpdir { |dir| File.symlink("#{DIR}/kept", "#{dir}/a"); File.write("#{dir}/a", 'new') }"""
    assert kitchen.run(recipe, noop=True).status != "failed"
    assert kitchen.read("kept") == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("umask 'rwx'", "'rwx' is not a umask"),
        ("only_if 'true', umask: '9'", "'9' is not a umask"),
        ("command []", "the command is an empty list"),
    ],
)
def test_a_command_that_cannot_start_says_why(kitchen, line, message):
    assert message in kitchen.failure(f"execute('true') {{ {line} }}")


def test_a_guard_logs_in_as_its_command_does(kitchen, monkeypatch):
    monkeypatch.setenv("HOME", str(kitchen.dir))
    account = pwd.getpwuid(os.getuid())
    recipe = f"execute('false') {{ user {account.pw_uid}; login true; not_if 'test ~ = {account.pw_dir}' }}"
    assert kitchen.run(recipe).status == "unchanged"


def test_a_guards_own_variables_replace_those_that_it_inherits(kitchen):
    recipe = "execute('false') { environment 'A' => '1'; not_if 'test $A = 2', env: {'A' => '2'} }"
    assert kitchen.run(recipe).status == "unchanged"


def test_a_guard_with_an_interpreter_has_as_long_as_a_command(kitchen, monkeypatch):
    limits, run = [], commands.run
    monkeypatch.setattr(commands, "run", lambda command: limits.append(command.timeout) or run(command))
    kitchen.run("log('a') { not_if 'true' }; execute('b') { not_if 'true' }")
    assert limits == [600, 3600]
