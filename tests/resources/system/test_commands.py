"""Providers whose real systems the system tests lack, and corners that those do not reach."""

import pytest

from tests.engine.harness import declare, failures, messages
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.augeas.language import parse_changes, parse_condition
from trueup.resources.types.service.systemd import Systemd


@pytest.fixture
def systemctl(monkeypatch, fake_programs):
    monkeypatch.setattr(Systemd, "unsuitable", classmethod(lambda cls, context: None))
    return lambda script: fake_programs({"systemctl": script})


def services(*names):
    return [declare("service", name, ensure="running", enable=True, provider="systemd") for name in names]


def test_all_units_are_read_with_two_commands(node, systemctl):
    calls = systemctl("[ $1 = is-active ] && echo active active active || echo enabled static generated")
    assert messages(node.apply(*services("a", "b", "c"))) == []
    assert sorted(calls()) == ["systemctl is-active -- a b c", "systemctl is-enabled -- a b c"]


def test_an_old_systemctl_that_stops_at_a_missing_unit_does_not_shift_the_answers(node, systemctl):
    systemctl("""verb=$1; shift 2; for unit; do
        case $verb-$unit in is-active-*) echo active;; *-missing) exit 1;; *) echo enabled;; esac
    done""")
    report = node.apply(*services("a", "missing", "c"), noop=True)
    assert messages(report) == ["Service[missing]: enable changed 'false' to 'true' (noop)"]


def test_a_systemd_that_does_not_answer_is_not_taken_for_stopped(node, systemctl):
    systemctl("echo Failed to connect to bus >&2; exit 1")
    assert "connect to bus" in failures(node.apply(declare("service", "a", ensure="stopped")))[0]


@pytest.mark.parametrize(
    ("provider", "program", "expected"),
    [("redhat", "chkconfig", ["--add trial", "trial on"]), ("openrc", "rc-update", ["add trial default"])],
)
def test_init_systems(node, tmp_path, fake_programs, provider, program, expected):
    calls = fake_programs({program: "", "trial": "[ $1 = start ]"})
    node.apply(
        declare("service", "trial", ensure=True, enable=True, provider=provider, path=str(tmp_path / "bin"))
    )
    assert calls() == ["trial status", "trial start", *(f"{program} {words}" for words in expected)]


def test_selboolean(node, fake_programs):
    calls = fake_programs({"getsebool": 'echo "$1 --> off"', "setsebool": ""})
    node.apply(
        declare("selboolean", "a", value=True, persistent=True), declare("selboolean", "b", value="off")
    )
    assert calls() == ["getsebool a", "setsebool -P a on", "getsebool b"]


@pytest.mark.parametrize("kind", ["scheduled_task", "selmodule", "zfs", "zone", "zpool"])
def test_a_type_without_a_provider_fails_by_name(node, kind):
    [failure] = failures(node.apply(declare(kind, "a", ensure="present")))
    assert kind in failure


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("set a/b 'it\\'s so'", ("set", ["/files/x/a/b", "it's so"])),
        ('rm *[. = "a ]"]/', ("remove", ['/files/x/*[. = "a ]"]'])),
        ("  set '/a b' \"\"", ("set", ["/a b", ""])),
        ("ins k after $v[last()]", ("insert", ["k", "after", "$v[last()]"])),
        ("setm a\\ b c d", ("setm", ["/files/x/a\\ b", "c", "d"])),
    ],
)
def test_augeas_commands(line, expected):
    assert parse_changes(["", line], "/files/x/") == [expected]


@pytest.mark.parametrize("line", ["sett a b", "set a", "set a] b", "ins a beside b", "set a 'b", "rm"])
def test_bad_augeas_commands(line):
    with pytest.raises(TrueupError, match="in the Augeas command"):
        parse_changes([line], "")


@pytest.mark.parametrize(
    ("line", "passes", "fails"),
    [
        ("get a > 9", "10", "8"),
        ("get a != 'x y'", "", "x y"),
        ("get a =~ ^b+$", "bb", "ab"),
        ("match a size <= 1", [], ["x", "y"]),
        ("values a not_include x", ["y"], ["x"]),
        ("values a == ['x\\'', \"\\ty\"]", ["x'", "\ty"], []),
    ],
)
def test_augeas_conditions(line, passes, fails):
    holds = parse_condition(line, "").holds
    assert (bool(holds(passes)), bool(holds(fails))) == (True, False)
