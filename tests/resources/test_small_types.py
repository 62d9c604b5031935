"""exec, notify, schedule, tidy and the line editors, beyond the recorded scenarios."""

import os
import time

import pytest

from tests.engine.harness import Node, declare, events, failures, messages
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Sensitive
from trueup.resources.types.schedule import Schedule


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path / "state")


@pytest.mark.parametrize("attribute", ["command", "unless", "onlyif", "refresh"])
def test_a_command_needs_an_absolute_path_or_a_search_path(node, attribute):
    with pytest.raises(TrueupError, match=f"'{attribute}' does not start with an absolute path"):
        node.apply(declare("exec", "/bin/true", **{attribute: "true"}))


@pytest.mark.parametrize(
    ("logoutput", "status", "logged"),
    [("on_failure", 0, False), ("on_failure", 1, True), (True, 0, True), (False, 1, False)],
)
def test_output_is_logged_as_asked(node, logoutput, status, logged):
    report = node.apply(declare("exec", f"/bin/echo said >&2; exit {status}", logoutput=logoutput))
    assert ("said" in [entry.message for entry in report.logs]) == logged


@pytest.mark.parametrize(
    "parameters",
    [
        {"command": Sensitive("/bin/echo hunter2; false")},
        {"command": Sensitive("/bin/sleep 9 # hunter2"), "timeout": 0.1},
        {"command": Sensitive("/no/hunter2 --flag")},
        {"command": Sensitive("hunter2 --flag"), "provider": "shell"},
        {"command": ["/bin/ls", Sensitive("/hunter2")]},
        {"command": "/bin/true", "unless": Sensitive("/bin/true && hunter2")},
        {"command": "/bin/echo $PW; false", "environment": [Sensitive("PW=hunter2")]},
    ],
)
def test_a_secret_command_that_fails_times_out_or_is_not_found_stays_secret(node, parameters):
    logs = []
    node.services = node.services._replace(on_log=logs.append)
    report = node.apply(declare("exec", "setup", logoutput=True, **parameters))
    assert report.status == "failed"
    assert "hunter2" not in repr((report, logs))


def test_a_notification_is_a_change_every_time_and_never_drift(node):
    resources = declare("notify", "hello"), declare("notify", "n", message=Sensitive("hunter2"))
    node.apply(*resources)
    report = node.apply(*resources)
    assert messages(report) == ["Notify[hello]: hello", "Notify[n]: message changed [redacted] to [redacted]"]
    assert not any(result.corrective for result in report.resources)


def moment(text):
    """In January 2024, which began on a Monday."""
    return time.mktime(time.strptime(f"2024-01-{text}", "%Y-%m-%d %H:%M"))


@pytest.mark.parametrize(
    ("parameters", "last", "now", "allowed"),
    [
        ({"range": "2 - 4"}, "01 00:00", "01 03:59", True),
        ({"range": ["2-4", "12:30 - 13"]}, "01 00:00", "01 12:29", False),
        ({"range": "22:00 - 02:00", "weekday": "Mon"}, "01 00:00", "02 01:00", True),
        ({"range": "22:00 - 02:00", "weekday": "Tues"}, "01 00:00", "02 01:00", False),
        ({"weekday": [0, "saturday"]}, "01 00:00", "07 09:00", True),
        ({"period": "daily"}, "01 23:00", "02 01:00", False),
        ({"period": "daily", "periodmatch": "number"}, "01 23:00", "02 01:00", True),
        ({"period": "weekly", "periodmatch": "number"}, "01 23:00", "06 01:00", False),
        ({"period": "hourly", "repeat": 2}, "01 10:00", "01 10:30", True),
    ],
)
def test_schedules(parameters, last, now, allowed):
    assert Schedule.build("s", parameters).allows(moment(last), moment(now)) == allowed


@pytest.mark.parametrize(
    "parameters", [{"range": "25 - 26"}, {"range": "2"}, {"weekday": "someday"}, {"repeat": 0}]
)
def test_a_wrong_schedule_is_refused(node, parameters):
    with pytest.raises(TrueupError, match=next(iter(parameters))):
        node.apply(declare("schedule", "s", **parameters))


def test_tidy_spares_what_arrives_in_a_folder_that_it_is_emptying(node, tmp_path):
    folder = tmp_path / "spool/job"
    folder.mkdir(parents=True)
    (folder / "old").touch()

    def arrive(result):
        if result.ref.title.endswith("/old"):
            (folder / "new").touch()

    node.services = node.services._replace(on_result=arrive)
    report = node.apply(declare("tidy", folder.parent, recurse=True, rmdirs=True, matches=["job", "old"]))
    assert os.listdir(folder) == ["new"]
    assert failures(report) == ["not removed: it is no longer empty"]


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        (b"a\r\n", "a\r", b"a\r\n"),
        (b"a\r\n", "b\r\n", b"a\r\nb\r\n"),
        (b"a\n", "b\r", b"a\nb\r\n"),
        (b"a\n", "b\r\nc\r\n", b"a\nb\r\nc\r\n"),
    ],
)
def test_a_line_with_a_carriage_return_is_added_once(node, tmp_path, before, line, after):
    path = tmp_path / "file"
    path.write_bytes(before)
    node.converge(declare("file_line", "a", path=str(path), line=line))
    assert path.read_bytes() == after


def test_a_line_with_a_carriage_return_can_be_removed(node, tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"a\r\nb\r\n")
    node.converge(declare("file_line", "a", path=str(path), line="a\r\n", ensure="absent"))
    assert path.read_bytes() == b"b\r\n"


@pytest.mark.parametrize(
    ("type_name", "parameters"),
    [("file_line", {"line": "port = 2", "match": "^port"}), ("ini_setting", {"setting": "port", "value": 2})],
)
def test_the_diff_of_one_line_does_not_show_its_neighbours(node, tmp_path, type_name, parameters):
    path = tmp_path / "file"
    path.write_text("password = hunter2\nport = 1\n")
    (event,) = events(node.converge(declare(type_name, "a", path=str(path), **parameters), diff=True))
    assert event.diff.splitlines()[2:] == ["@@ -2 +2 @@", "-port = 1", "+port = 2"]


def test_an_ini_value_of_several_lines_is_refused(node, tmp_path):
    path = tmp_path / "file"
    path.write_text("a = 1\n")
    report = node.apply(declare("ini_setting", "a", path=str(path), setting="a", value="2\n3"))
    assert failures(report) == ["its value cannot be written as one line of the file"]
    assert path.read_text() == "a = 1\n"


def test_tidy_leaves_a_folder_that_still_holds_something(node, tmp_path):
    (tmp_path / "logs/old").mkdir(parents=True)
    (tmp_path / "logs/old/new").touch()
    os.utime(tmp_path / "logs/old", (0, 0))
    report = node.apply(declare("tidy", tmp_path / "logs", recurse=True, rmdirs=True, age="1d", type="mtime"))
    assert messages(report) == []


@pytest.mark.parametrize(("mark", "newline"), [(b"", b"\n"), (b"", b"\r\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_line_editors_keep_a_file_s_mark_endings_and_odd_bytes(node, tmp_path, mark, newline):
    path = tmp_path / "file"
    path.write_bytes(mark + b"[s]\nk = 1\n; caf\xe9\nport 1".replace(b"\n", newline))
    node.converge(
        declare("file_line", "a", path=str(path), line="port 2", match=r"^port \d$"),
        declare("file_line", "b", path=str(path), line="[s]"),
        declare("ini_setting", "c", path=str(path), section="s", setting="k", value=2),
        declare("ini_setting", "d", path=str(path), section="s", setting="é", value=""),
    )
    assert path.read_bytes() == mark + b"[s]\nk = 2\n; caf\xe9\nport 2\n\xc3\xa9 = \n".replace(b"\n", newline)


def test_file_line_in_another_encoding_with_several_lines_or_all_matches(node, tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"x 1\nx 2\nx 3\n")
    every = {"match": "^x", "multiple": True, "replace_all_matches_not_matching_line": True}
    node.converge(
        declare("file_line", "a", path=str(path), line="x 1", **every),
        declare("file_line", "b", path=str(path), line="é\nè", encoding="iso-8859-1"),
    )
    assert path.read_bytes() == b"x 1\nx 1\nx 1\n\xe9\n\xe8\n"
    assert (
        "encoding 'klingon'"
        in failures(node.apply(declare("file_line", "c", path=str(path), line="", encoding="klingon")))[0]
    )


@pytest.mark.parametrize(
    ("diff", "show_diff", "shown"), [(False, True, False), (True, False, False), (True, True, True)]
)
def test_an_ini_value_appears_only_in_a_diff(node, tmp_path, diff, show_diff, shown):
    path = tmp_path / "file"
    path.write_text("password = old\n")
    setting = declare(
        "ini_setting", "a", path=str(path), setting="password", value="hunter2", show_diff=show_diff
    )
    assert ("hunter2" in repr(events(node.converge(setting, diff=diff)))) == shown


def test_a_binary_serves_as_text_and_a_umask_must_be_quoted(node, tmp_path):
    (tmp_path / "file").touch()
    node.converge(declare("file_line", "a", path=f"{tmp_path}/file", line=b"caf\xe9"))
    assert (tmp_path / "file").read_bytes() == b"caf\xe9\n"
    with pytest.raises(TrueupError, match="'umask' must be a string"):
        node.apply(declare("exec", "/bin/true", umask=0o077))
