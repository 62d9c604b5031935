import pytest

from tests.engine.harness import catalog_of, declare, failures, result_of, thing
from trueup.engine.graph import DependencyCycle, ordered_vertices
from trueup.engine.run import Run
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Report


def test_manifest_order_holds_unless_a_relationship_says_otherwise(node, world):
    node.apply(thing("a", require="Thing[c]"), thing("b"), thing("c"), thing("d", before=["Thing[b]"]))
    assert world.names("write") == ["c", "a", "d", "b"]


def test_a_relationship_with_a_container_covers_all_that_it_holds(node, world):
    report = node.apply(
        declare("stage", "main"),
        declare("stage", "first", before="Stage[main]"),
        declare("class", "web::site"),
        declare("class", "repos"),
        thing("site"),
        thing("repo"),
        contains={
            "Stage[main]": ["Class[Web::Site]"],
            "Stage[first]": ["Class[Repos]"],
            "Class[Web::Site]": ["Thing[site]"],
            "Class[Repos]": ["Thing[repo]"],
        },
    )
    assert world.names("write") == ["repo", "site"]
    assert result_of(report, "Thing[site]").containers == ["Stage[main]", "Web::Site"]


def test_an_empty_class_still_orders_its_neighbours(node, world):
    node.apply(
        thing("late", require="Class[Gap]"), declare("class", "gap", require="Thing[early]"), thing("early")
    )
    assert world.names("write") == ["early", "late"]


def test_a_relationship_between_classes_adds_one_edge(node):
    things = [thing(f"{side}{number}") for side in "ab" for number in range(200)]
    contains = {f"Class[{side}]": [f"Thing[{side}{number}]" for number in range(200)] for side in "ab"}
    catalog = catalog_of(
        declare("class", "a", notify="Class[B]"), declare("class", "b"), *things, contains=contains
    )
    run = Run(catalog, Report("", ""), node.services, str(node.state_dir))
    run.inventory.load()
    assert (
        sum(len(vertex.successors) for vertex in ordered_vertices(run.inventory, run.context)) == 2 * 400 + 1
    )


def test_an_automatic_relationship_needs_its_target_and_yields_to_an_explicit_one(node, world):
    node.apply(
        thing("a", follows=["b", "missing"]),
        thing("b"),
        thing("c", follows="d", before="Thing[d]"),
        thing("d"),
    )
    assert world.names("write") == ["b", "a", "c", "d"]


@pytest.mark.parametrize("reference", ["Thing[title]", "Thing[real]", "Thing[nickname]"])
def test_a_resource_is_found_by_title_namevar_or_alias(node, world, reference):
    node.apply(thing("late", require=reference), thing("title", name="real", alias="nickname"))
    assert world.names("write") == ["real", "late"]


def test_a_cycle_is_reported_with_its_path_and_nothing_changes(node, world):
    with pytest.raises(DependencyCycle) as caught:
        node.apply(
            thing("innocent"),
            thing("downstream", require="Thing[a]"),
            declare("class", "web", require="Thing[a]"),
            thing("a", require="Thing[b]"),
            thing("b"),
            contains={"Class[Web]": ["Thing[b]"]},
        )
    assert caught.value.message.endswith("Thing[a] -> Class[Web] -> Thing[b] -> Thing[a]")
    assert str(caught.value.location) == "site.pp:7"
    assert (world.calls, node.report.status, node.report.detailed_exit_code) == ([], "failed", 1)


def test_a_long_chain_needs_no_recursion(node, world):
    node.apply(*(thing(str(number), require=f"Thing[{number + 1}]") for number in range(3000)), thing("3000"))
    assert world.names("write")[:2] == ["3000", "2999"]


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (thing("x", require="Thing[gone]"), r"Thing\[x\]: 'require' names Thing\[gone\], which is not in"),
        (thing("x", colour="red"), "has no attribute 'colour'"),
        (thing("x", ensure="sideways"), "'ensure' must be one of present, absent, not 'sideways'"),
        (thing("x", noop="perhaps"), "'noop' must be true or false"),
        (thing("x", name="good"), r"same thing as Thing\[good\] \(site.pp:7\)"),
        (declare("gadget", "x"), "no resource type gadget"),
    ],
)
def test_an_invalid_catalog_changes_nothing(node, world, faulty, message):
    with pytest.raises(TrueupError, match=message):
        node.apply(thing("good"), faulty)
    assert world.calls == []
    assert [entry.level for entry in node.report.logs] == ["err"]


def test_a_failure_skips_only_what_depends_on_it(node, world):
    world.broken.add(("write", "bad"))
    report = node.apply(
        declare("class", "one"),
        thing("bad"),
        thing("sibling"),
        thing("child", require="Class[One]"),
        thing("grandchild", subscribe="Thing[child]"),
        thing("stranger"),
        contains={"Class[One]": ["Thing[bad]", "Thing[sibling]"]},
    )
    assert set(world.values) == {"sibling", "stranger"}
    assert [result.ref.title for result in report.resources if result.skipped] == ["child", "grandchild"]
    assert "skipped, because Thing[bad] failed" in [entry.message for entry in report.logs]
    assert report.detailed_exit_code == 6


def test_an_unsupported_attribute_fails_its_resource_by_name(node, world):
    world.values["tool"] = None
    report = node.apply(
        thing("a", wings=2), thing("b", provider="tool", follows="x"), thing("c", provider="magic")
    )
    assert failures(report) == [
        "'wings' is not supported: things cannot fly",
        "the provider tool does not support 'follows'",
        "the type thing has no provider 'magic' (it has memory, tool)",
    ]


def test_a_resource_waits_for_the_tool_that_a_later_one_installs(node, world):
    node.apply(thing("user", provider="tool"), thing("after", require="Thing[user]"), thing("tool"))
    assert world.names("write") == ["tool", "user", "after"]


def test_a_provider_that_never_becomes_suitable_fails_with_the_reason(node, world):
    report = node.apply(thing("user", provider="tool"), thing("after", require="Thing[user]"), thing("other"))
    assert failures(report) == ["no provider of thing can work on this host (tool: the tool is missing)"]
    assert result_of(report, "Thing[after]").skipped
    assert world.names("write") == ["other"]


def test_facts_choose_the_default_provider(node, world):
    world.values["tool"] = None
    assert node.apply(thing("a")).resources[0].provider == "memory"
    node.services.facts["tool_preference"] = 1
    assert node.apply(thing("a")).resources[0].provider == "tool"


def test_a_run_that_is_told_to_stop_counts_as_failed(node, world):
    node.services = node.services._replace(should_stop=lambda: "a" in world.values)
    with pytest.raises(TrueupError, match="told to stop"):
        node.apply(thing("a"), thing("b"))
    assert (list(world.values), node.report.status) == (["a"], "failed")
