"""What follows from a change by way of the graph: refreshes, and resources that trade places."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from trueup.engine.nodes import Step, Vertex
from trueup.engine.refreshes import Refreshes
from trueup.model.refs import Ref
from trueup.model.wording import some_of
from trueup.plan.differences import differing_attributes
from trueup.plan.document import Change, Detail
from trueup.plan.prospect import Item, Prospect

_NAMED = 3  # resources in one list
# Attributes that say how a resource is checked or changed, and not what it should be.
_MANNERS = frozenset(
    {"backup", "checksum", "show_diff", "validate_cmd", "validate_replacement", "schedule", "provider"}
    | {"hasrestart", "hasstatus", "restart", "start", "status", "stop", "install_options"}
)


class Graph:
    """One side's resources, by the names that a plan shows them under."""

    def __init__(self, prospect: Prospect) -> None:
        self.items = prospect.items
        self._order = prospect.order
        self._refs: dict[Vertex, Ref] = {item.step: ref for ref, item in self.items.items() if item.step}
        self._by_key = {vertex.key: vertex for vertex in self._order if isinstance(vertex, Step)}
        self._refreshes = Refreshes(None, print)

    def refreshed(self, causes: Iterable[Step]) -> list[Ref]:
        """In order. A resource that is refreshed passes that on, as one that changes does."""
        pending, reached = list(causes), set[Step]()
        while pending:
            step = pending.pop()
            if not step.noop:
                targets = {self._by_key[key] for key in self._refreshes.targets(step)} - reached
                reached |= targets
                pending += targets
        return [self._refs[vertex] for vertex in self._order if vertex in reached and vertex in self._refs]

    def targets(self, step: Step) -> set[Ref]:
        """What a change of the step refreshes directly, or through anchors."""
        found, pending, seen = set(), [step], {step}
        while pending:
            for target in {self._by_key[key] for key in self._refreshes.targets(pending.pop())} - seen:
                seen.add(target)
                if target in self._refs:
                    found.add(self._refs[target])
                else:
                    pending.append(target)
        return found

    def waits_for(self, bits: Mapping[Ref, int]) -> dict[Ref, int]:
        """For each resource, the bits of all that it depends on, however remotely."""
        passed_on: dict[Vertex, int] = {}
        found = {}
        for vertex in self._order:
            mask = 0
            for earlier in vertex.predecessors:
                mask |= passed_on[earlier]
            if (ref := self._refs.get(vertex)) and ref in bits:
                found[ref] = mask
                mask |= bits[ref]
            passed_on[vertex] = mask
        return found

    def comes_before(self, bits: Mapping[Ref, int]) -> dict[Ref, int]:
        """For each resource, the bits of all that is applied later."""
        found, mask = {}, 0
        for vertex in reversed(self._order):
            if (ref := self._refs.get(vertex)) and ref in bits:
                found[ref] = mask
                mask |= bits[ref]
        return found


def refreshes(before: Graph, after: Graph, changed: Iterable[Ref]) -> Iterator[tuple[Ref, str]]:
    """Each resource that is refreshed, and the word for that."""
    items = {ref: after.items[ref] for ref in changed if ref in after.items}
    causes = [item.step for ref, item in items.items() if item.step and _acts(before.items.get(ref), item)]
    for ref in after.refreshed(causes):
        step = after.items[ref].step
        if step is None or step.noop:
            continue
        if ref.type != "Service":
            yield ref, "refreshed"
        elif ref in before.items and step.resource.values.get("ensure") != "stopped":
            yield ref, "restarted"


def rewirings(before: Graph, after: Graph, clean: Callable[[str], str]) -> Iterator[Change]:
    """Resources of both versions that trade places with one they depend on, or refresh something else.

    Where neither version relates two resources, their order is not promised, and so is not reported.
    """
    common = [ref for ref, item in after.items.items() if item.step and ref in before.items]
    bits = {ref: 1 << index for index, ref in enumerate(common)}
    waited, waits = before.waits_for(bits), after.waits_for(bits)
    was_before, is_before = before.comes_before(bits), after.comes_before(bits)

    def marked(mask: int) -> list[Ref]:
        return [ref for ref in common if mask & bits[ref]] if mask else []

    for ref in common:
        old, new = before.items[ref].step, after.items[ref].step
        if old and new:
            targets = before.targets(old) & bits.keys(), after.targets(new) & bits.keys()
            lists = {
                "now waits for": marked(waits[ref] & was_before[ref]),
                "no longer waits for": marked(waited[ref] & is_before[ref]),
                "now refreshes": sorted(targets[1] - targets[0]),
                "no longer refreshes": sorted(targets[0] - targets[1]),
            }
            details = tuple(
                Detail(words, after=clean(some_of(refs, _NAMED))) for words, refs in lists.items() if refs
            )
            if details:
                yield Change(clean(str(ref)), "reordered", details)


def _acts(old: Item | None, new: Item) -> bool:
    """Whether the node would change something, and not merely go about the same thing in another way."""
    assert new.step
    resource = new.step.resource
    if resource.type_name == "exec":
        return not resource.values.get("refreshonly")
    return old is None or not _MANNERS.issuperset(differing_attributes(old, new))
