"""`trueup apply --watch`, as a real process, on a temporary folder."""

import json
import os
import shutil
import signal
import time

import pytest

from trueup.engine.run import Engine
from trueup.operations.local_fleet import LocalFleet

BASE = """
file { "${root}/etc": ensure => directory }
file { "${root}/etc/app.conf": content => "right\\n", mode => '0640', notify => Exec[reload] }
exec { 'reload': command => "/bin/sh -c 'echo >> ${root}/reloads'", refreshonly => true }
exec { 'always': command => "/bin/sh -c 'echo >> ${root}/always'" }
file { "${root}/canary": content => 'alive', mode => '0644' }
"""


class Watched:
    def __init__(self, fleet, root):
        self.fleet, self.root = fleet, root
        self.conf = root / "etc/app.conf"

    def start(self, *options, code=""):
        arguments = ["apply", "--watch", "--external-dir", "/nonexistent", "-e", BASE + code, *options]
        self.fleet.start("node", arguments, {"FACTER_root": str(self.root)})
        self.until(lambda: "corrected" in self.output)
        self.settle()

    @property
    def output(self):
        return self.fleet.output("node")

    def until(self, condition):
        self.fleet.wait_until(condition, "the watcher")

    def until_right(self):
        self.until(lambda: self.conf.exists() and self.conf.read_text() == "right\n")

    def settle(self):
        """Returns once the watcher has dealt with all that came before, since it takes events in order."""
        seen = self.output.count("canary] mode")
        (self.root / "canary").chmod(0o600 + seen % 2 * 0o40)
        self.until(lambda: self.output.count("canary] mode") > seen)

    def count(self, name):
        return (self.root / name).read_text().count("\n")

    def command(self, *arguments):
        done = self.fleet.run("node", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def journal(self):
        entries = json.loads(self.command("drift", "--json", "--last", "99"))
        return [entry for entry in entries if "canary" not in entry["resource"]]


@pytest.fixture
def node(tmp_path):
    (tmp_path / "root").mkdir()
    with LocalFleet(tmp_path) as fleet:
        yield Watched(fleet, tmp_path / "root")


def save_by_rename(path):
    path.with_name("new").write_text("wrong\n")
    path.with_name("new").rename(path)


def test_every_kind_of_tampering_is_repaired_with_one_refresh_and_no_replay(node):
    node.start()
    tamperings = [
        lambda: node.conf.write_text("wrong\n"),
        lambda: save_by_rename(node.conf),
        lambda: node.conf.chmod(0o666),
        lambda: node.conf.parent.rename(node.root / "moved"),
    ]
    for done, tamper in enumerate(tamperings, 2):
        tamper()
        node.until(lambda reloads=done: node.count("reloads") == reloads)
        assert (node.conf.read_text(), node.conf.stat().st_mode & 0o777) == ("right\n", 0o640)
    node.settle()
    assert (node.count("reloads"), node.count("always")) == (5, 1)


def test_a_removed_parent_comes_back_and_is_watched_again(node):
    node.start()
    shutil.rmtree(node.conf.parent)
    node.until_right()
    node.conf.unlink()
    node.until_right()


def test_a_writer_is_waited_for_and_its_version_can_be_recovered(node):
    node.start()
    with node.conf.open("w") as file:
        file.write("an emergency ")
        file.flush()
        node.settle()
        assert node.conf.read_text() == "an emergency "
        file.write("fix\n")
    node.until_right()
    node.settle()
    [entry] = node.journal()
    assert (entry["action"], "-an emergency fix" in entry["diff"]) == ("repaired", True)
    assert node.command("drift", "--recover", entry["id"][:8]) == "an emergency fix\n"
    assert (entry["culprit"] or {}).get("pid") == (os.getpid() if os.geteuid() == 0 else None)


def test_trees_and_lines_are_watched(node):
    (node.root / "shared").write_text("theirs\n")
    (node.root / "source/deep").mkdir(parents=True)
    node.start(
        code="""
        file { "${root}/tree": source => "${root}/source", recurse => true, purge => true }
        host { 'db': ip => '192.0.2.1', target => "${root}/shared" }
        """
    )
    (node.root / "tree/deep/stray").touch()
    (node.root / "shared").write_text("only theirs\n")
    node.until(lambda: not (node.root / "tree/deep/stray").exists())
    node.until(lambda: (node.root / "shared").read_text() == "only theirs\n192.0.2.1\tdb\n")


def test_resources_that_undo_each_other_do_not_start_a_loop(node):
    node.start(code="""host { 'db': ip => '192.0.2.1', target => "${root}/etc/app.conf" }""")
    node.settle()
    assert node.count("reloads") == 1


def test_a_fight_is_reported_and_refreshes_stop(node):
    node.start()
    while "(fight)" not in node.output:
        seen = len(node.output)
        save_by_rename(node.conf)
        node.until(lambda before=seen: "corrected" in node.output[before:])
    node.conf.write_text("again\n")
    node.settle()
    assert (node.count("reloads"), node.conf.read_text()) == (1 + 5, "again\n")
    assert [entry["action"] for entry in node.journal()] == ["fight", *["repaired"] * 5]


def test_report_mode_changes_nothing_until_the_next_run(node):
    node.start("--drift", "report")
    node.conf.write_text("wrong\n")
    node.until(node.journal)
    node.conf.touch()
    node.settle()
    assert ([entry["action"] for entry in node.journal()], node.conf.read_text()) == (["reported"], "wrong\n")
    node.fleet.send_signal("node", signal.SIGUSR1)
    node.until_right()


def test_a_pause_holds_one_resource_and_expires(node):
    node.start()
    node.command("pause", "--for", "1h", "--reason", "incident", f"File['{node.conf}']")
    node.conf.write_text("by hand\n")
    node.settle()
    node.fleet.send_signal("node", signal.SIGUSR1)
    node.until(lambda: node.count("always") == 2)
    node.settle()
    assert (node.journal()[0]["action"], node.conf.read_text()) == ("paused", "by hand\n")
    started = time.time()
    node.command("pause", "--for", "1s", "--reason", "nearly done", f"File[{node.conf}]")
    node.until_right()
    assert time.time() > started + 1


def test_resume_ends_a_pause_of_everything(node):
    node.start()
    assert "everything is paused" in node.command("pause", "--for", "1h", "--reason", "incident")
    node.conf.write_text("by hand\n")
    node.until(node.journal)
    node.command("resume")
    node.until_right()


def test_a_mistyped_pause_is_refused(node):
    node.start(code="class app::config { exec { 'broken': command => '/bin/false' } } include app::config")
    done = node.fleet.run("node", "pause", "--for", "1h", "--reason", "x", f"File[{node.conf}x]")
    assert (done.returncode, f"did you mean File[{node.conf}]" in done.stderr) == (1, True)
    subjects = ["Class[app::config]", "Exec[broken]", "Class[app::confg]", "Exce[reload]"]
    attempts = [node.fleet.run("node", "pause", "--for", "1h", "--reason", "x", each) for each in subjects]
    assert [attempt.returncode for attempt in attempts] == [0, 0, 1, 1]


def test_secrets_stay_out_of_the_journal(node):
    node.start(code="""file { "${root}/key": content => Sensitive("hunter2") }""")
    os.system(f"sleep 0.1 > {node.root}/key; echo hunter3 > {node.root}/key")
    node.until(lambda: (node.root / "key").read_text() == "hunter2")
    node.settle()
    assert node.journal()
    assert "hunter" not in node.output + (node.fleet.state_dir("node") / "drift.jsonl").read_text()


def test_a_repair_that_keeps_failing_is_not_tried_in_a_loop(node):
    """Each try stages a file in the watched tree, which is an event."""
    (node.root / "tree").mkdir()
    (node.root / "tree/f").write_text("right")
    (node.root / "source").mkdir()
    (node.root / "source/f").write_text("right")
    node.start(
        code="""
        file { "${root}/tree":
          source => "${root}/source", recurse => true, validate_cmd => "echo >> ${root}/tries; false %",
        }
        """
    )
    (node.root / "tree/f").write_text("wrong")
    node.until(lambda: "(fight)" in node.output)
    assert node.count("tries") == 10


def test_a_resource_that_never_settles_is_left_to_the_interval_run(node):
    (node.root / "restless").write_text("theirs\n")
    node.start(
        code="""
        file { "${root}/restless": content => 'ours' }
        ~> exec { "/bin/echo theirs | /usr/bin/tee ${root}/restless >> ${root}/undone": refreshonly => true }
        """
    )
    assert (node.count("undone"), "restless] is out of sync again at once" in node.output) == (1, True)


def test_broken_code_leaves_the_last_good_catalog_watched(node):
    manifest = node.root / "site.pp"
    manifest.write_text(BASE)
    node.fleet.start("node", ["apply", "--watch", str(manifest)], {"FACTER_root": str(node.root)})
    node.until(lambda: "corrected" in node.output)
    manifest.write_text("file {")
    node.fleet.send_signal("node", signal.SIGUSR1)
    node.until(lambda: "the run failed" in node.output)
    node.conf.unlink()
    node.until_right()


def test_a_run_by_hand_is_waited_for(node):
    node.start()
    with Engine(node.fleet.state_dir("node"), lock_wait=30):
        node.fleet.send_signal("node", signal.SIGUSR1)
        node.until(lambda: "waiting: another run" in node.output)
    node.until(lambda: node.count("always") == 2)
    assert "Error" not in node.output


def test_a_pause_that_ends_during_a_run_is_followed_by_another(node):
    node.start(
        code="""
        exec { "/bin/rm ${root}/../state/node/pauses.json":
          onlyif => "/usr/bin/test -e ${root}/../state/node/pauses.json", require => Exec[always],
        }
        """
    )
    node.command("pause", "--for", "1h", "--reason", "incident", "Exec[always]")
    node.fleet.send_signal("node", signal.SIGUSR1)
    node.until(lambda: node.count("always") == 2)


def test_the_command_that_changed_a_file_without_diffs_is_not_shown(node):
    node.start(code="""file { "${root}/key": content => 'right', show_diff => false }""")
    os.system(f"exec 3> {node.root}/key; echo hunter3 >&3; sleep 0.1")
    node.until(node.journal)
    assert "hunter" not in node.output + json.dumps(node.journal())


def test_damaged_state_is_survived(node):
    state = node.fleet.state_dir("node")
    state.mkdir(parents=True)
    for name in ("history", "refreshes", "pauses"):
        entries = {f"File[{node.conf}]": ["nonsense"]}
        (state / f"{name}.json").write_text(json.dumps({"format": 1, "entries": entries}))
    (state / "drift.jsonl").write_text('{"format": 1}\n7\n{"form')
    node.start()
    node.conf.unlink()
    node.until(node.journal)
    assert node.conf.read_text() == "right\n"
