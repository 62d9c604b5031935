"""What a task does not name stays as it is, and secrets stay out of diffs."""

import errno
import os
import pwd

import pytest

from trueup.ansible.modules.task import Task
from trueup.host.accounts import user_name


@pytest.fixture
def deployed(tmp_path):
    """`current/..` is `releases`, though it reads as the folder that holds `current`."""
    (tmp_path / "releases/v1").mkdir(parents=True)
    (tmp_path / "current").symlink_to("releases/v1")
    (tmp_path / "releases/f").write_text("meant\n")
    (tmp_path / "f").write_text("other\n")
    return tmp_path


@pytest.mark.parametrize(
    ("module", "arguments", "left"),
    [
        ("file", {"state": "absent"}, []),
        ("lineinfile", {"line": "new"}, ["meant\nnew\n"]),
        ("copy", {}, ["sent"]),
    ],
)
@pytest.mark.parametrize("relative", [False, True])
def test_two_dots_after_a_link_lead_above_its_target(
    call, deployed, monkeypatch, module, arguments, left, relative
):
    monkeypatch.chdir(deployed)
    path = os.path.join("" if relative else deployed, "current/../f")
    assert call(module, {**arguments, "dest": path}, data=b"sent").result["changed"]
    assert [each.read_text() for each in deployed.glob("releases/f")] == left
    assert (deployed / "f").read_text() == "other\n"


@pytest.mark.parametrize("path", ["missing/../f", "f/"])
def test_a_path_that_leads_nowhere_removes_nothing(call, deployed, path):
    assert not call("file", {"path": f"{deployed}/{path}", "state": "absent"}).result["changed"]
    assert (deployed / "f").exists()


def test_a_hard_link_does_not_replace_a_folder(call, deployed):
    (deployed / "v1").touch()
    result = call("file", {"path": deployed / "releases", "src": deployed / "v1", "state": "hard"}).result
    assert "is a directory" in result["msg"]
    assert (deployed / "releases/v1").is_dir()


def test_a_hard_link_that_fails_leaves_the_file(call, deployed, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", refuse)
    arguments = {"path": deployed / "f", "src": deployed / "releases/f", "state": "hard", "force": True}
    assert call("file", arguments).result["failed"]
    assert (deployed / "f").read_text() == "other\n"


def test_a_sudo_rule_without_a_name_is_not_the_whole_folder(call, deployed):
    assert call("sudoers", {"name": "", "state": "absent", "sudoers_path": deployed}).result["failed"]
    assert (deployed / "f").exists()


def test_a_mount_without_a_path_is_not_the_root(call, tmp_path):
    (table := tmp_path / "fstab").write_text("/dev/a / ext4 defaults 0 1\n")
    assert call("mount", {"path": "", "state": "absent_from_fstab", "fstab": table}).result["failed"]
    assert table.read_text()


@pytest.mark.parametrize(
    ("table", "more"),
    [("//a/b /b cifs ro,password=hunter2 0 0\n", {}), ("", {"opts": "key=hunter2", "opts_no_log": True})],
)
def test_a_diff_of_fstab_shows_no_password(call, tmp_path, table, more):
    (path := tmp_path / "fstab").write_text(table)
    arguments = {"path": "/m", "src": "a", "fstype": "cifs", "state": "present", "fstab": path, **more}
    outcome = call("mount", arguments, diff=True)
    assert outcome.result["changed"]
    assert "hunter2" not in str(outcome.to_wire())


def test_find_takes_a_mode_of_zero_for_a_condition(call, deployed):
    assert call("find", {"paths": deployed, "mode": "0000"}).result["matched"] == 0


def test_a_key_file_without_a_folder_does_not_give_away_the_working_one(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = {"user": user_name(os.geteuid()), "key": "ssh-rsa AAAA", "path": "keys"}
    assert "names no directory" in call("authorized_key", arguments).result["msg"]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a file of root's and another user")
@pytest.mark.parametrize(
    ("text", "link", "accepted"),
    [
        ("# staff\nssh-rsa BBBB\n", os.rename, True),
        ("", os.rename, True),
        ("a secret\n", os.rename, False),
        ("ssh-rsa BBBB\n", os.link, False),
        ("ssh-rsa BBBB\n", os.symlink, False),
    ],
)
def test_roots_file_in_a_home_is_taken_over_only_if_it_is_plainly_keys(call, tmp_path, text, link, accepted):
    keys = tmp_path / "home/keys"
    keys.parent.mkdir()
    os.chown(keys.parent, pwd.getpwnam("nobody").pw_uid, -1)
    (tmp_path / "roots").write_text(text)
    (tmp_path / "roots").chmod(0o600)
    link(tmp_path / "roots", keys)
    result = call("authorized_key", {"user": "nobody", "key": "ssh-rsa AAAA", "path": keys}).result
    assert bool(result.get("failed")) != accepted
    assert keys.read_text() == text + "ssh-rsa AAAA\n" * accepted


def test_an_empty_home_is_not_the_working_folder(call, monkeypatch):
    monkeypatch.setattr(Task, "read", lambda _, user: user.but(home="", uid=1, gid=1))
    monkeypatch.setattr(Task, "converge", lambda *_: False)
    assert call("user", {"name": "ann"}, check=True).result["msg"] == "the home of ann is empty"


@pytest.mark.parametrize("minute", ["", "1\n"])
def test_a_broken_time_does_not_spoil_a_cron_file(call, tmp_path, minute):
    arguments = {"name": "a", "job": "true", "user": "ann", "cron_file": tmp_path / "f", "minute": minute}
    assert call("cron", arguments).result["failed"]
    assert not (tmp_path / "f").exists()
