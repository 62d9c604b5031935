import time

import pytest

from tests.engine.harness import declare, failures, messages, result_of, thing


@pytest.fixture(autouse=True)
def running_service(world):
    world.values["service"] = None


def site(*more, **service):
    return thing("config", notify="Thing[service]"), *more, thing("service", **service)


def test_several_changes_make_one_refresh_and_no_change_makes_none(node, world):
    node.converge(*site(thing("other", notify="Thing[service]")))
    assert world.names("refresh") == ["service"]


def test_a_refresh_passes_through_classes_and_anchors_and_on_from_a_refreshed_resource(node, world):
    world.values["next"] = None
    node.apply(
        declare("class", "one", notify="Anchor[middle]"),
        declare("anchor", "middle", notify="Class[Two]"),
        declare("class", "two"),
        thing("config"),
        thing("service", notify="Thing[next]"),
        thing("next"),
        contains={"Class[One]": ["Thing[config]"], "Class[Two]": ["Thing[service]"]},
    )
    assert world.names("refresh") == ["service", "next"]


def test_mere_order_and_empty_classes_carry_no_refresh(node, world):
    node.apply(
        thing("config", before="Thing[service]", notify="Class[Empty]"),
        declare("class", "empty", notify="Thing[service]"),
        thing("service"),
    )
    assert world.names("refresh") == []


def test_a_change_that_fails_owes_nothing(node, world):
    world.broken.add(("write", "config"))
    node.apply(*site())
    node.apply(thing("service"))
    assert world.names("refresh") == []


def test_a_refresh_that_a_failure_held_up_is_delivered_once_by_the_next_run(node, world):
    world.broken.add(("write", "flaky"))
    resources = site(thing("flaky", before="Thing[service]"))
    assert result_of(node.apply(*resources), "Thing[service]").skipped
    world.broken.clear()
    node.converge(*resources)
    assert world.names("refresh") == ["service"]


@pytest.mark.parametrize(("meanwhile", "refreshed"), [([], []), ([thing("service")], ["service"])])
def test_only_a_debt_to_a_resource_that_has_left_expires(node, world, monkeypatch, meanwhile, refreshed):
    world.broken.add(("refresh", "service"))
    node.apply(*site())
    world.broken.clear()
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9 + 365 * 86400)
    node.apply(*meanwhile)
    node.apply(*site())
    assert world.names("refresh") == refreshed


def test_a_refresh_survives_an_interrupted_run(node, world):
    def interrupt(name):
        raise KeyboardInterrupt

    world.on_write = interrupt
    with pytest.raises(KeyboardInterrupt):
        node.apply(*site())
    assert node.report.status == "failed"
    assert messages(node.converge(*site())) == ["Thing[service]: refreshed"]


def test_a_refresh_that_fails_blocks_dependents_and_is_tried_again(node, world):
    world.broken.add(("refresh", "service"))
    report = node.apply(*site(), thing("after", require="Thing[service]"))
    assert failures(report) == ["could not be refreshed: it would not restart"]
    assert result_of(report, "Thing[after]").skipped
    world.broken.clear()
    assert messages(node.converge(*site())) == ["Thing[service]: refreshed"]


def test_noop_announces_refreshes_and_neither_makes_nor_settles_a_debt(node, world):
    assert messages(node.apply(*site(), noop=True)) == [
        "Thing[config]: created (noop)",
        "Thing[service]: refreshed (noop)",
    ]
    assert messages(node.apply(thing("service"))) == []
    node.apply(*site(tags=["later"]), skip_tags={"later"})
    assert messages(node.apply(*site(), noop=True)) == ["Thing[service]: refreshed (noop)"]
    assert messages(node.converge(*site())) == ["Thing[service]: refreshed"]


def test_a_resource_that_is_always_noop_does_not_stay_in_debt(node, world):
    assert messages(node.converge(*site(noop=True)))[-1] == "Thing[service]: refreshed (noop)"
    assert world.names("refresh") == []


def test_a_subset_is_checked_and_its_refreshes_are_delivered(node, world):
    config, other, service = site(thing("other"))
    report = node.apply(config, other, service, only={config.ref})
    assert world.calls == [("read", "config"), ("write", "config"), ("refresh", "service")]
    assert [result.ref for result in report.resources] == [config.ref, service.ref]


def test_a_change_is_not_made_if_its_refresh_cannot_be_remembered(node, world):
    (node.state_dir / ".refreshes.json.trueup-new").mkdir(parents=True)
    assert len(failures(node.apply(*site()))) == 1
    assert "config" not in world.values
