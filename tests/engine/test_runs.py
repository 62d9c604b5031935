"""Noop, selection, the report, Deferred values, secrets and the stored state."""

import json
import time

import pytest

from tests.engine.harness import declare, events, failures, messages, result_of, thing
from trueup.engine.run import Engine
from trueup.host.locks import LockBusy
from trueup.model import report_wire
from trueup.model.diagnostics import FormatError, TrueupError
from trueup.model.values import Deferred, Sensitive


def all_output(report):
    return json.dumps(report_wire.to_wire(report)) + repr(report)


def test_noop_changes_nothing_except_where_a_resource_opts_out(node, world):
    report = node.apply(thing("held"), thing("forced", noop=False), noop=True)
    assert messages(report) == ["Thing[held]: created (noop)", "Thing[forced]: created"]
    assert world.names("write") == ["forced"]


def test_tags_select_and_skip_tags_win(node, world):
    report = node.apply(
        thing("a", tags=["web"]),
        thing("b", tags=["web", "slow"]),
        thing("c"),
        tags={"Web"},
        skip_tags={"slow"},
    )
    assert list(world.values) == ["a"]
    assert report.by_tags
    assert not node.apply(thing("a")).by_tags


def test_a_schedule_limits_how_often_and_noop_does_not_use_it_up(node, world):
    daily = thing("a", schedule="daily")
    assert node.apply(daily, noop=True).resources[0].pending
    assert node.apply(daily).resources[0].changed
    world.values.clear()
    assert node.apply(daily).resources[0].skipped
    assert node.apply(daily, ignore_schedules=True).resources[0].changed


def test_a_schedule_does_not_wait_for_the_time_of_a_clock_that_ran_ahead(node, world, monkeypatch):
    with monkeypatch.context() as wrong_clock:
        wrong_clock.setattr(time, "time", lambda: time.time_ns() / 1e9 + 365 * 86400)
        node.apply(thing("a", schedule="daily"))
    world.values.clear()
    assert node.apply(thing("a", schedule="daily")).resources[0].changed


def test_a_declared_schedule_is_used_and_an_unknown_one_fails(node, world):
    report = node.apply(
        declare("schedule", "off", period="never"), thing("a", schedule="off"), thing("b", schedule="x")
    )
    assert failures(report) == ["there is no schedule 'x'"]
    assert world.values == {}


def test_drift_is_corrective_and_new_code_is_not(node, world):
    def corrective(value, **options):
        return [event.corrective for event in events(node.apply(thing("a", value=value), **options))]

    assert corrective("one") == [False]
    world.values["a"] = "tampered"
    assert corrective("one", noop=True) == [True]
    assert corrective("one") == [True]
    assert corrective("two", noop=True) == [False]
    assert corrective("two") == [False]
    del world.values["a"]
    assert corrective("two") == [True]


def test_a_change_that_failed_is_still_intended_when_it_is_retried(node, world):
    node.apply(thing("a", value="one"))
    world.broken.add(("write", "a"))
    node.apply(thing("a", value="two"))
    world.broken.clear()
    assert not node.apply(thing("a", value="two")).resources[0].corrective


def test_audit_reports_a_change_and_corrects_nothing(node, world):
    world.values["a"] = "one"
    assert messages(node.apply(thing("a", audit="value"))) == []
    world.values["a"] = "two"
    report = node.converge(thing("a", audit="all"))
    assert messages(report) == ["Thing[a]: value was 'one' at the last run, and is 'two' now"]
    assert report.status == "unchanged"


def test_auditing_what_the_type_lacks_stops_the_run(node, world):
    with pytest.raises(TrueupError, match=r"site\.pp:7: .* has no attribute 'valeu' to audit"):
        node.apply(thing("a", value="one", audit=["value", "valeu"]))
    assert world.values == {}


def test_loglevel_sets_the_level_of_a_change(node):
    assert [entry.level for entry in node.apply(thing("a", loglevel="warning"), thing("b")).logs] == [
        "warning",
        "notice",
    ]


def test_purging_removes_what_is_not_managed_and_takes_the_metaparameters(node, world):
    world.values.update(kept=None, stray=None)
    managed = thing("title", name="kept")
    assert messages(node.apply(declare("resources", "thing", purge=True, noop=True), managed)) == [
        "Thing[stray]: removed (noop)"
    ]
    node.converge(declare("resources", "thing", purge=True, notify="Thing[title]"), managed)
    assert (list(world.values), world.names("refresh")) == (["kept"], ["kept"])


def test_purging_a_type_that_cannot_be_listed_fails_only_that_resource(node, world):
    report = node.apply(declare("resources", "exec", purge=True), thing("a"))
    assert failures(report) == ["could not generate its resources: resources of this type cannot be listed"]
    assert "a" in world.values


def test_a_deferred_value_is_worked_out_at_its_resource_s_turn(node, world):
    functions = {"read": lambda name: world.values[name], "upcase": str.upper}
    node.services = node.services._replace(call_function=lambda name, arguments: functions[name](*arguments))
    report = node.apply(
        thing("first", value="made"),
        thing("second", value=Deferred("upcase", [Deferred("read", ["first"])])),
        thing("third", value=Deferred("read", ["nothing"])),
    )
    assert world.values == {"first": "made", "second": "MADE"}
    assert result_of(report, "Thing[third]").failed


@pytest.mark.parametrize("secret", ["hunter2", "it's\nlong", "Zq"])
@pytest.mark.parametrize("marking", ["sensitive", "nested", "decrypted", "deferred"])
def test_a_secret_is_in_no_report_or_state(node, world, secret, marking):
    node.services = node.services._replace(call_function=lambda name, arguments: arguments[0].unwrap())
    value = {
        "sensitive": Sensitive(secret),
        "nested": [Sensitive(secret)],
        "decrypted": secret,
        "deferred": Deferred("unwrap", [Sensitive(secret)]),
    }[marking]
    resources = [thing("a", value=value), thing("b", value=value)]
    for resource in resources:
        resource.secret_parameters = frozenset({"value"} if marking == "decrypted" else ())
    world.values["a"] = "former secret"
    world.broken.add(("write", "b"))
    report = node.apply(*resources, diff=True)
    assert world.values["a"] == secret
    assert messages(report) == [
        "Thing[a]: value changed [redacted] to [redacted]",
        "Thing[b]: cannot write [redacted]",
    ]
    written = all_output(report) + (node.state_dir / "history.json").read_text()
    assert secret not in written
    assert "former secret" not in written


def test_a_secret_is_hidden_where_it_turns_up_in_another_resource(node, world):
    world.values["a"] = "old"
    report = node.apply(declare("class", "db", password=Sensitive("hunter2")), thing("a", value="pw=hunter2"))
    assert messages(report) == ["Thing[a]: value changed 'old' to 'pw=[redacted]'"]
    assert "hunter2" not in all_output(report)


def test_an_invalid_secret_is_not_repeated(node):
    with pytest.raises(TrueupError, match=r"not \[redacted\]"):
        node.apply(thing("a", ensure=Sensitive("pw")))


def test_a_fault_in_a_provider_fails_its_resource_only(node, world):
    world.on_write = lambda name: 1 / (name != "a")
    assert failures(node.apply(thing("a"), thing("b"))) == ["ZeroDivisionError: division by zero"]


def test_two_runs_never_overlap(node):
    with Engine(node.state_dir), pytest.raises(LockBusy, match="another run"):
        node.apply(thing("a"))
    assert node.apply(thing("a")).completed


@pytest.mark.parametrize("name", ["history.json", "refreshes.json"])
def test_newer_state_is_refused_and_damaged_state_is_replaced(node, world, name):
    node.state_dir.mkdir()
    (node.state_dir / name).write_text('{"format": 2}')
    with pytest.raises(FormatError, match="newer trueup"):
        node.apply(thing("a"))
    (node.state_dir / name).write_text('{"form')
    assert "is damaged" in node.apply(thing("a")).logs[0].message
    assert node.apply(thing("a")).logs == []


def test_a_quiet_run_writes_no_state(node):
    node.apply(thing("a"))
    before = (node.state_dir / "history.json").stat().st_ino
    node.apply(thing("a"))
    assert (node.state_dir / "history.json").stat().st_ino == before


def test_an_audit_neither_shows_nor_stores_a_discreet_value(node, tmp_path):
    path = tmp_path / "app.ini"
    setting = declare("ini_setting", "key", path=str(path), section="db", setting="password", audit="all")
    for password in ("first-secret", "second-secret"):
        path.write_text(f"[db]\npassword = {password}\n")
        assert "-secret" not in all_output(node.apply(setting))
    assert "-secret" not in (node.state_dir / "history.json").read_text()
