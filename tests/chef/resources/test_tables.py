"""mount and cron, with programs and tables of the test's own."""

import pytest

from trueup.model.report import Report
from trueup.resources.types.mount.parsed import Fstab


@pytest.fixture
def fstab(tmp_path, monkeypatch):
    path = tmp_path / "fstab"
    (tmp_path / "mounts").write_text("/dev/new /no/data ext4 rw 0 0\n")
    monkeypatch.setattr(Fstab, "mount_table", str(tmp_path / "mounts"))
    monkeypatch.setattr(Fstab, "load", lambda self, mount: path.read_bytes())
    monkeypatch.setattr(Fstab, "store", lambda self, mount, content: path.write_bytes(content))
    return path


@pytest.fixture
def crontab(tmp_path, fake_programs):
    fake_programs({"crontab": 'case "$*" in *-l) cat table;; *) cat >table;; esac'})
    return tmp_path / "table"


def test_only_the_named_device_is_unmounted_and_disabled(kitchen, fstab, fake_programs):
    calls = fake_programs({"mount": "", "umount": "", "findmnt": 'case "$*" in */new*) ;; *) false;; esac'})
    fstab.write_text("/dev/new /no/data ext4 defaults 0 2\n")
    recipe = "mount('/no/data') { device '%s'; action [:remount, :umount, :disable] }"
    assert kitchen.run(recipe % "/dev/old").status == "unchanged"
    assert kitchen.run(recipe % "/dev/new").status == "changed"
    programs = [call.split()[0] for call in calls() if "findmnt" not in call]
    assert (programs, fstab.read_text()) == (["umount", "mount", "umount"], "")


def test_swap_areas_are_told_apart_by_their_devices(kitchen, fstab, fake_programs):
    fake_programs({"mount": "", "umount": ""})
    fstab.write_text("/dev/a none swap sw 0 0\n")
    recipe = "mount('none') { device '/dev/b'; fstype 'swap'; action :%s }"
    kitchen.converge(recipe % "enable")
    assert [line.split()[0] for line in fstab.read_text().splitlines()] == ["/dev/a", "/dev/b"]
    kitchen.converge(recipe % "disable")
    assert fstab.read_text() == "/dev/a none swap sw 0 0\n"


@pytest.mark.parametrize("rest", ["# Chef Name: a\n#1 * * * * old\n", "## Chef Name: a\n"])
def test_the_name_of_a_job_that_was_commented_out_does_not_claim_the_next(kitchen, crontab, rest):
    table = f"{rest}2 * * * * backup\n"
    crontab.write_text(table)
    assert kitchen.run("cron('a') { action :delete }").status == "unchanged"
    kitchen.converge("cron('a') { command 'new' }")
    assert crontab.read_text() == f"{table}# Chef Name: a\n* * * * * new\n"


def test_an_empty_field_is_not_every_minute(kitchen, crontab):
    crontab.touch()
    assert "'minute'" in kitchen.failure("cron('a') { command 'reboot'; minute '' }")


def test_the_repair_of_a_sensitive_job_does_not_show_it(kitchen, crontab):
    crontab.touch()
    kitchen.run("cron('a') { command 'x hunter2'; environment 'A' => 'hunter2'; sensitive true }", watch=True)
    crontab.write_text("# Chef Name: a\n* * * * * other\n")
    standing, repair = kitchen.standing, Report("web.test", "")
    standing.recheck({step for step, _ in standing.triggers()}, repair, standing.options)
    assert "hunter2" in crontab.read_text()
    assert "hunter2" not in str([(each.message, each.desired) for each in repair.resources[0].events])
