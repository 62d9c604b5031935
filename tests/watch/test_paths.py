import errno
from contextlib import closing
from pathlib import Path

import pytest

from trueup.resources.triggers import PathChanged
from trueup.watch import kernel
from trueup.watch.paths import PathWatch


@pytest.fixture
def watch():
    warnings = []
    with closing(PathWatch(warnings.append)) as made:
        made.warnings = warnings
        yield made


def seen(watch):
    return {sighting.trigger.path for sighting in watch.sightings()}


def test_a_path_is_followed_into_directories_that_come_later(watch, tmp_path):
    file = tmp_path / "a/b/file"
    watch.watch([PathChanged(str(file))])
    (tmp_path / "other").touch()
    assert seen(watch) == set()
    file.parent.mkdir(parents=True)
    assert seen(watch) == {str(file)}
    file.touch()
    assert seen(watch) == {str(file)}


def test_writes_count_only_where_content_is_managed(watch, tmp_path):
    log = tmp_path / "log"
    log.touch()
    watch.watch([PathChanged(str(log), content=False), PathChanged(str(tmp_path / "conf"))])
    log.write_text("line")
    assert seen(watch) == set()
    log.chmod(0o600)
    assert seen(watch) == {str(log)}


def test_a_link_is_watched_at_both_ends(watch, tmp_path):
    (tmp_path / "link").symlink_to("target")
    watch.watch([PathChanged(str(tmp_path / "link"))])
    (tmp_path / "target").touch()
    assert seen(watch) == {str(tmp_path / "link")}


def test_after_an_overflow_everything_is_suspect(watch, tmp_path):
    quiet = str(tmp_path / "quiet")
    watch.watch([PathChanged(quiet)])
    noisy = [tmp_path / "one", tmp_path / "two"]
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 10):
        noisy[number % 2].touch()
    assert seen(watch) | seen(watch) == {quiet}


def test_running_out_of_watches_is_said_once(watch, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "no space")

    monkeypatch.setattr(kernel.Inotify, "add", refuse)
    watch.watch([PathChanged(str(tmp_path / name)) for name in "ab"])
    assert ["max_user_watches" in warning for warning in watch.warnings] == [True]


def test_many_writes_are_one_sighting_of_each_file(watch, tmp_path):
    names = [str(tmp_path / name) for name in "ab"]
    with open(names[0], "wb", buffering=0) as one, open(names[1], "wb", buffering=0) as two:
        watch.watch(map(PathChanged, names))
        for file in [one, two] * 100:
            file.write(b"x")
        assert [sighting.path for sighting in watch.sightings()] == names
