"""What a pause covers."""

import time

import pytest

from tests.engine.harness import declare, thing
from trueup.engine.pauses import Pauses
from trueup.model.presence import Pause


@pytest.fixture
def pause(node):
    def pause(subject):
        pauses = Pauses(str(node.state_dir), pytest.fail)
        pauses.add([Pause(subject=subject, until=time.time() + 3600, reason="a test", by="root")])
        return pauses.hold

    return pause


@pytest.mark.parametrize(
    ("subject", "applied"),
    [
        ("Class[Web]", ["other"]),
        ("Class[Web::Config]", ["own", "other"]),
        ("Class[Web::Sites]", ["own", "config", "other"]),
    ],
)
def test_a_paused_class_holds_the_classes_that_it_contains(node, world, pause, subject, applied):
    classes = [declare("class", name) for name in ("Web", "Web::Config", "Web::Sites")]
    node.apply(
        declare("stage", "main"),
        *classes,
        *map(thing, ["own", "config", "site", "other"]),
        contains={
            "Stage[main]": [str(each.ref) for each in classes],
            "Class[Web]": ["Thing[own]", "Class[Web::Config]"],
            "Class[Web::Config]": ["Thing[config]", "Class[Web::Sites]"],
            "Class[Web::Sites]": ["Thing[site]"],
        },
        hold=pause(subject),
    )
    assert list(world.values) == applied


def test_a_paused_purge_removes_nothing(node, world, pause):
    world.values["stray"] = None
    node.apply(declare("resources", "thing", purge=True), thing("a"), hold=pause("Resources[thing]"))
    assert set(world.values) == {"stray", "a"}


def test_a_paused_tree_is_held_at_every_depth(node, pause, tmp_path):
    tree = tmp_path / "tree"
    stray = tree / "a" / "b" / "stray"
    stray.parent.mkdir(parents=True)
    stray.touch()
    node.apply(
        declare("file", tree, ensure="directory", recurse=True, purge=True), hold=pause(f"File[{tree}]")
    )
    assert stray.exists()
