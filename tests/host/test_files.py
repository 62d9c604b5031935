import errno
import os
import signal
import stat
import subprocess
import sys

import pytest

from tools.testbed import wait_until
from trueup.host import files
from trueup.host.backups import Backups
from trueup.host.files import Permissions, read_file, replace_file
from trueup.host.locks import LockBusy, locked
from trueup.host.paths import UnsafePath, locate
from trueup.model.diagnostics import FormatError, TrueupError


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "folder/file"
    path.parent.mkdir()
    path.write_bytes(b"old")
    return path


def assert_untouched(old):
    assert (old.read_bytes(), os.listdir(old.parent)) == (b"old", ["file"])


def python(code, *arguments, **options):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], **options)


def test_a_replacement_is_synced_before_it_is_renamed_and_its_folder_after(old, monkeypatch):
    calls = []
    for name in ("fsync", "rename"):
        real = getattr(os, name)
        monkeypatch.setattr(
            os, name, lambda *a, name=name, real=real, **k: (calls.append(name), real(*a, **k))
        )
    replace_file(str(old), b"new")
    assert (calls, old.read_bytes()) == (["fsync", "rename", "fsync"], b"new")


def test_a_replacement_keeps_the_mode_that_is_not_managed(old):
    old.chmod(0o4751)
    replace_file(str(old), b"new")
    assert stat.S_IMODE(old.stat().st_mode) == 0o4751
    replace_file(str(old), b"new", Permissions(mode=0o600))
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


@pytest.mark.parametrize("unnamed_files", [True, False])
def test_a_write_that_fails_leaves_the_old_bytes_and_no_litter(old, monkeypatch, unnamed_files):
    if not unnamed_files:
        monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY)  # as a kernel without them sees the flag

    def chunks():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match=f"No space left on device: '{old}'"), locate(str(old)) as entry:
        files.replace(entry, chunks())
    assert_untouched(old)


KILLED = """
import os, sys
from trueup.host import files, paths
def chunks():
    yield b"x" * 100_000
    if len(sys.argv) > 3:
        os.kill(os.getpid(), 9)
files.replace(paths.locate(sys.argv[1]), chunks(), **{sys.argv[2]: lambda *_: os.kill(os.getpid(), 9)})
"""


def test_a_kill_during_a_write_leaves_the_old_bytes_and_no_litter(old):
    assert python(KILLED, old, "make_way", "while writing").wait() == -signal.SIGKILL
    assert_untouched(old)


@pytest.mark.parametrize("moment", ["validate", "make_way"])
def test_nor_does_a_kill_just_before_the_rename(old, moment):
    assert python(KILLED, old, moment).wait() == -signal.SIGKILL
    wait_until(lambda: os.listdir(old.parent) == [old.name], "the litter to go")
    assert_untouched(old)


def test_what_a_power_cut_leaves_is_cleared_by_the_retry(old):
    old.with_name(f".{old.name}.trueup-new").touch()
    replace_file(str(old), b"old")
    assert_untouched(old)


def test_the_longest_name_can_be_replaced(tmp_path):
    path = str(tmp_path / ("é" * 127))
    replace_file(path, b"new")
    assert read_file(path) == b"new"


def test_a_folder_that_is_swapped_after_it_was_reached_does_not_redirect_the_write(old, tmp_path):
    (tmp_path / "victim").mkdir()
    with locate(str(old)) as entry:
        old.parent.rename(tmp_path / "moved")
        old.parent.symlink_to("victim")
        files.replace(entry, [b"new"])
    assert (os.listdir(tmp_path / "victim"), (tmp_path / "moved/file").read_bytes()) == ([], b"new")


def test_permissions_and_removal_never_pass_through_a_link(old, tmp_path):
    old.chmod(0o600)
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/to file").symlink_to(old)
    (tmp_path / "tree/to folder").symlink_to(old.parent)
    with locate(f"{tmp_path}/tree/to file") as entry:
        files.set_permissions(entry, Permissions(mode=0o666))
    with locate(f"{tmp_path}/tree") as entry:
        files.remove(entry)
    assert (stat.S_IMODE(old.stat().st_mode), os.listdir(tmp_path)) == (0o600, ["folder"])


def test_our_own_links_are_followed_however_they_are_written(old, tmp_path):
    (tmp_path / "absolute").symlink_to(old.parent)
    (old.parent / "relative").symlink_to("../absolute/./file")
    assert read_file(f"{tmp_path}/absolute/relative") == b"old"
    assert read_file(f"{old}/below") is read_file(f"{tmp_path}/no/such") is None


def test_a_loop_a_pipe_and_a_folder_are_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="levels of symbolic links"):
        read_file(f"{tmp_path}/loop/x")
    for name in ("pipe", "."):
        with pytest.raises(TrueupError, match="not a regular file"):
            read_file(f"{tmp_path}/{name}")


def test_another_user_s_link_is_followed_only_to_what_they_own(old, tmp_path, monkeypatch):
    (tmp_path / "theirs").symlink_to(old.parent)
    (tmp_path / "escape").symlink_to("/etc")
    if os.geteuid() == 0:
        for name in ("theirs", "escape", "folder"):
            os.lchown(tmp_path / name, 4242, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert read_file(f"{tmp_path}/theirs/file") == b"old"
    with pytest.raises(UnsafePath, match=r"escape: the link belongs to .*, but /etc does not"):
        read_file(f"{tmp_path}/escape/passwd")


def test_no_descriptor_leaks(old, tmp_path):
    (tmp_path / "link").symlink_to("folder")
    before = os.listdir("/proc/self/fd")
    for path in ("link/file", "link/no/such", "link/file/x", "link/new"):
        read_file(f"{tmp_path}/{path}")
    replace_file(f"{tmp_path}/link/file", b"new")
    assert os.listdir("/proc/self/fd") == before


HOLDER = """
import sys
from trueup.host.locks import locked
with locked(sys.argv[1]):
    print(flush=True)
    input()
"""


def test_a_lock_excludes_others_until_its_holder_is_killed(tmp_path):
    lock = str(tmp_path / "lock")
    with python(HOLDER, lock, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(LockBusy, match=f"pid {holder.pid}"), locked(lock, wait=0.1):
            pass
        holder.kill()
    with locked(lock):
        assert (tmp_path / "lock").read_text().strip() == str(os.getpid())


def keep(backups, path, content):
    path.write_bytes(content)
    with locate(str(path)) as entry:
        return backups.keep(entry)


def test_a_kept_version_is_private_and_is_restored_with_its_mode(old, tmp_path):
    backups = Backups(str(tmp_path))
    old.chmod(0o640)
    version = keep(backups, old, b"\xff\n{}\n")
    assert stat.S_IMODE((tmp_path / "backups" / version).stat().st_mode) == 0o600
    old.write_bytes(b"newer")
    old.chmod(0o666)
    backups.restore(backups.find(str(old)), str(old))
    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"\xff\n{}\n", 0o640)
    assert {backups.content(each) for each in backups.versions(str(old))} == {b"\xff\n{}\n", b"newer"}


def test_backups_stay_within_their_limits(old, tmp_path):
    backups = Backups(str(tmp_path), file_limit=10, total_limit=3 * 4096)
    assert keep(backups, old, b"more than ten bytes") is None
    for content in (b"1", b"2", b"3", b"1", b"4"):
        keep(backups, old, content)
    assert {backups.content(each) for each in backups.versions()} == {b"3", b"1", b"4"}


def test_a_damaged_backup_is_not_restored_and_hides_no_other(old, tmp_path):
    backups = Backups(str(tmp_path))
    cut = tmp_path / "backups" / keep(backups, old, b"the whole of it")
    cut.write_bytes(cut.read_bytes()[:-3])
    (tmp_path / "backups/0123").write_text('{"format": 1, "qath": "/"}\n')
    with pytest.raises(FormatError, match="is damaged"):
        backups.restore(backups.find(str(old)), str(old))
    assert old.read_bytes() == b"the whole of it"


def test_a_full_disk_stops_a_write_in_place_before_it_begins(old, monkeypatch):
    def fill(descriptor, offset, size):
        os.ftruncate(descriptor, size - 1)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "posix_fallocate", fill)
    with pytest.raises(OSError, match=str(old)), locate(str(old)) as entry:
        files.overwrite(entry, [b"much longer"], 11)
    assert_untouched(old)


def test_a_backup_of_a_newer_format_is_refused(tmp_path):
    (tmp_path / "backups").mkdir()
    (tmp_path / "backups/0123").write_text('{"format": 2}\n')
    with pytest.raises(FormatError, match="newer trueup"):
        Backups(str(tmp_path)).versions()
