from tests.engine.harness import declare, failures, messages, result_of, thing


def bulk(title, **parameters):
    return thing(title, bulk=True, **parameters)


def test_neighbours_are_written_together_even_across_classes(node, world):
    node.apply(
        declare("class", "one"),
        bulk("a"),
        declare("class", "two"),
        bulk("b"),
        bulk("c"),
        contains={"Class[One]": ["Thing[a]"], "Class[Two]": ["Thing[b]"]},
    )
    assert world.calls == [("read", "a", "b", "c"), ("write", "a", "b", "c")]


def test_a_batch_ends_at_a_dependency_or_another_resource(node, world):
    node.apply(
        declare("class", "one"),
        bulk("a"),
        bulk("b", require="Class[One]"),
        bulk("c"),
        thing("between"),
        bulk("d"),
        bulk("e", require="Thing[d]"),
        contains={"Class[One]": ["Thing[a]"]},
    )
    assert world.called("write") == [["a"], ["b", "c"], ["between"], ["d"], ["e"]]


def test_one_bad_item_does_not_sink_its_batch(node, world):
    world.broken.add(("write", "bad"))
    world.values.update({"for bad": None, "for good": None})
    report = node.apply(
        bulk("bad", notify="Thing[for bad]"),
        bulk("good", notify="Thing[for good]"),
        bulk("held", noop=True),
        thing("for bad"),
        thing("for good"),
    )
    assert world.called("write") == [["bad", "good"]]
    assert world.names("refresh") == ["for good"]
    assert result_of(report, "Thing[held]").pending


def test_a_quiet_run_reads_scattered_resources_once(node, world):
    world.values.update(a=None, b=None, c=None)
    node.apply(bulk("a"), thing("b"), bulk("c"))
    assert world.calls == [("read", "a", "c"), ("read", "b")]


def test_a_bulk_reading_is_dropped_when_the_host_changes(node, world):
    world.values.update(a=None, c="right")
    world.on_write = lambda name: name == "b" and world.values.update(c="spoilt")
    report = node.apply(bulk("a"), thing("b"), bulk("c", value="right"))
    assert "Thing[c]: value changed 'spoilt' to 'right'" in messages(report)


def test_a_later_resource_that_cannot_be_read_does_not_fail_an_earlier_one(node, world):
    world.broken.add(("read", "c"))
    assert failures(node.apply(bulk("a"), thing("b"), bulk("c"))) == ["cannot read c"]
    assert set(world.values) == {"a", "b"}


def test_what_tags_leave_out_is_not_even_read(node, world):
    node.apply(bulk("a", tags=["web"]), bulk("b"), tags={"web"})
    assert world.names("read") == ["a"]
