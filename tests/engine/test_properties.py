"""The engine on random graphs, against a plain model of what must happen."""

import tempfile
from dataclasses import dataclass

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.harness import Node, declare, messages, thing
from tests.engine.things import World

quick = settings(max_examples=120)


@dataclass
class Site:
    """Things are numbered, and each class holds a run of them. Edges go upwards, so there is no cycle."""

    classes: list  # of lists of things
    edges: list  # of (earlier reference, its things, later reference, its things, notifies)
    manifest_order: list
    bulk: set
    in_sync: set
    broken: set

    def apply(self, node, **options):
        declared = {f"Thing[{name}]": thing(name, bulk=name in self.bulk) for name in self.manifest_order}
        declared.update(
            {f"Class[C{number}]": declare("class", f"c{number}") for number in range(len(self.classes))}
        )
        for earlier, _, later, _, notifies in self.edges:
            declared[earlier].parameters.setdefault("notify" if notifies else "before", []).append(later)
        contains = {
            f"Class[C{number}]": [f"Thing[{name}]" for name in names]
            for number, names in enumerate(self.classes)
        }
        return node.apply(*declared.values(), contains=contains, **options)

    def pairs(self, *, notifying=False):
        chosen = [edge for edge in self.edges if edge[4] or not notifying]
        return {
            (first, second) for _, firsts, _, seconds, _ in chosen for first in firsts for second in seconds
        }

    def reached_from(self, names, *, notifying=False):
        reached, pairs = set(), self.pairs(notifying=notifying)
        while more := {second for first, second in pairs if first in names | reached} - reached:
            reached |= more
        return reached

    def world(self):
        world = World()
        world.values = dict.fromkeys(self.in_sync)
        return world


@st.composite
def sites(draw):
    sizes = draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))
    letters = iter("abcdefghijkl")
    classes = [[next(letters) for _ in range(size)] for size in sizes]
    names = [name for members in classes for name in members]
    ends = [(f"Thing[{name}]", [name]) for name in names] + [
        (f"Class[C{n}]", each) for n, each in enumerate(classes)
    ]
    drawn = draw(
        st.lists(st.tuples(st.sampled_from(ends), st.sampled_from(ends), st.booleans()), max_size=16)
    )
    edges = [
        (*first, *second, notifies) for first, second, notifies in drawn if max(first[1]) < min(second[1])
    ]
    subsets = st.sets(st.sampled_from(names))
    in_sync = draw(subsets)
    return Site(classes, edges, draw(st.permutations(names)), draw(subsets), in_sync, draw(subsets) - in_sync)


@quick
@given(sites())
def test_a_run_keeps_every_order_refreshes_once_and_converges(site):
    world = site.world()
    with tempfile.TemporaryDirectory() as state:
        node = Node(state, [world.type])
        site.apply(node)
        changed = set(site.manifest_order) - site.in_sync
        assert sorted(world.names("write")) == sorted(changed)
        assert sorted(world.names("refresh")) == sorted(site.reached_from(changed, notifying=True))
        acts = [
            (time, name)
            for time, (kind, *names) in enumerate(world.calls)
            if kind != "read"
            for name in names
        ]
        for time, name in acts:
            assert all(later > time for later, other in acts if other in site.reached_from({name}))
        assert messages(site.apply(node)) == []


@quick
@given(sites())
def test_a_failure_skips_exactly_its_dependents_and_no_refresh_is_lost(site):
    world = site.world()
    world.broken = {("write", name) for name in site.broken}
    with tempfile.TemporaryDirectory() as state:
        node = Node(state, [world.type])
        report = site.apply(node)
        assert {result.ref.title for result in report.resources if result.skipped} == site.reached_from(
            site.broken
        )
        world.broken.clear()
        site.apply(node)
        changed = set(site.manifest_order) - site.in_sync
        assert sorted(world.names("refresh")) == sorted(site.reached_from(changed, notifying=True))


@quick
@given(sites())
def test_noop_predicts_the_run_and_batching_does_not_change_its_order(site):
    world = site.world()
    with tempfile.TemporaryDirectory() as state:
        node = Node(state, [world.type])
        bulk, site.bulk = site.bulk, set()
        predicted = messages(site.apply(node, noop=True))
        assert {kind for kind, *_ in world.calls} == {"read"}
        site.bulk = bulk
        assert [f"{message} (noop)" for message in messages(site.apply(node))] == predicted
