"""A catalog's order, a part at a time: its modules or classes, one of them, or one resource's neighbours.

Whatever lies inside a box is folded into it, so its relationships become the box's.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from trueup.model import values
from trueup.model.catalog import RELATIONSHIPS
from trueup.model.diagnostics import FormatError
from trueup.model.refs import Ref
from trueup.model.values import Json
from trueup.server.errors import NotFoundError

MAX_BOXES = 80
_CLASSES_AT_ONCE = 24  # with more, the first view is of modules
_NEIGHBOURS_AT_ONCE = 24  # with more, a resource's view stops at the nearest
_MODULE = "Module"  # not a resource type: it stands for the classes that share a first name

Arrows = dict[tuple[Ref, Ref], bool]  # from what comes first to what follows, and whether that is refreshed


class View(NamedTuple):
    boxes: list[Ref]  # those that have an arrow
    arrows: Arrows
    inside: list[Ref]  # what the focus consists of; other boxes are its surroundings
    left_out: int

    @property
    def unordered(self) -> list[Ref]:
        drawn = set(self.boxes)
        return [ref for ref in self.inside if ref not in drawn]


class Dependencies:
    def __init__(self, catalog: Json) -> None:
        self.resources = {Ref.of(each["type"], each["title"]): each for each in catalog["resources"]}
        self._names = {alias: ref for ref, each in self.resources.items() for alias in _aliases(ref, each)}
        self._names |= {ref: ref for ref in self.resources}
        self._parents: dict[Ref, Ref] = {}
        # A class stays in its own module, or a role that contains all would be the only box.
        self.contained: dict[Ref, list[Ref]] = defaultdict(list)
        for edge in catalog.get("edges", ()):
            outer, inner = self._resolve(edge["source"]), self._resolve(edge["target"])
            if outer and inner and inner.type == "Class":
                self.contained[outer].append(inner)
            elif outer and inner and inner.type != "Stage" and inner not in self.path(outer):
                self._parents.setdefault(inner, outer)
        self._arrows: Arrows = {}
        for ref in self.resources:
            for first, second, refreshes in self._declared(ref):
                self._arrows[first, second] = refreshes or self._arrows.get((first, second), False)
        containers = set(self._parents.values())
        self.leaves = [ref for ref in self.resources if ref not in containers and not _is_scope(ref)]
        self.sizes = Counter(outer for ref in self.leaves for outer in self.path(ref)[:-1])

    def find(self, text: str) -> Ref:
        ref = Ref.parse(text)
        known = {_spelled(each): each for resource in self.resources for each in self.path(resource)}
        if _spelled(ref) not in known:
            raise NotFoundError(f"the catalog has no {text}")
        return known[_spelled(ref)]

    def path(self, ref: Ref) -> list[Ref]:
        """From the module, through the class and any defined resources, to `ref` itself."""
        path = [ref]
        while path[0] in self._parents:
            path.insert(0, self._parents[path[0]])
        return [Ref(_MODULE, path[0].title.partition("::")[0]), *path] if path[0].type == "Class" else path

    def view(self, focus: Ref | None) -> View:
        if focus is None:
            return self._whole()
        inside = self._members(focus)
        return self._container(focus, inside) if inside else self._neighbourhood(focus)

    def _whole(self) -> View:
        classes = [ref for ref in self.resources if ref.type == "Class"]
        crowded = sum(self.sizes[ref] > 0 for ref in classes) > _CLASSES_AT_ONCE
        modules = Counter(self.path(ref)[0] for ref in classes)

        def fold(ref: Ref) -> Ref:
            path = self.path(ref)
            return path[0] if path[0].type != _MODULE or (crowded and modules[path[0]] > 1) else path[1]

        return _view([fold(ref) for ref in self.leaves], self._folded(fold))

    def _container(self, focus: Ref, inside: list[Ref]) -> View:
        here, members = self.path(focus), set(inside)

        def fold(ref: Ref) -> Ref:
            path = self.path(ref)
            if path[: len(here)] == here:
                return path[min(len(here), len(path) - 1)]
            # What is elsewhere appears as the first thing that it does not share with the focus.
            return next((each for each in path if each not in here and each.type != _MODULE), ref)

        near = members | {focus}
        return _view(inside, {ends: kind for ends, kind in self._folded(fold).items() if near & {*ends}})

    def _neighbourhood(self, focus: Ref) -> View:
        nearest = {ends: kind for ends, kind in self._arrows.items() if focus in ends}
        before = {first for first, second in nearest if second == focus}
        after = {second for first, second in nearest if first == focus}
        further = {ends: kind for ends, kind in self._arrows.items() if ends[1] in before or ends[0] in after}
        return _view([focus], nearest | further if len(nearest | further) <= _NEIGHBOURS_AT_ONCE else nearest)

    def _members(self, focus: Ref) -> list[Ref]:
        own = [ref for ref in self.resources if self.path(ref)[-2:-1] == [focus]]
        return own + self.contained[focus]

    def _folded(self, fold: Callable[[Ref], Ref]) -> Arrows:
        folded: Arrows = defaultdict(bool)
        for (first, second), refreshes in self._arrows.items():
            if (ends := (fold(first), fold(second)))[0] != ends[1]:
                folded[ends] |= refreshes
        return folded

    def _declared(self, ref: Ref) -> Iterator[tuple[Ref, Ref, bool]]:
        for kind, (other_first, refreshes) in RELATIONSHIPS.items():
            for text in values.walk(self.resources[ref]["parameters"].get(kind)):
                if isinstance(text, str) and (other := self._resolve(text)) and other != ref:
                    yield (other, ref, refreshes) if other_first else (ref, other, refreshes)

    def _resolve(self, text: str) -> Ref | None:
        try:
            return self._names.get(Ref.parse(text))
        except FormatError:  # such as a reference that is redacted
            return None


def _view(inside: list[Ref], arrows: Arrows) -> View:
    linked = list(dict.fromkeys(ref for ends in arrows for ref in ends))
    degrees = Counter(ref for ends in arrows for ref in ends)
    kept = {ref for ref, _ in degrees.most_common(MAX_BOXES)}
    arrows = {ends: kind for ends, kind in arrows.items() if kept.issuperset(ends)}
    boxes = list(dict.fromkeys(ref for ends in arrows for ref in ends))
    return View(boxes, arrows, list(dict.fromkeys(inside)), len(linked) - len(boxes))


def _aliases(ref: Ref, resource: Json) -> list[Ref]:
    given = [resource["parameters"].get(name) for name in ("alias", "name", "path")]
    return [Ref(ref.type, name) for name in values.walk(given) if isinstance(name, str)]


def _is_scope(ref: Ref) -> bool:
    return ref.type in ("Class", "Stage", "Node")


def _spelled(ref: Ref) -> bytes:
    """As it comes back from a link, which cannot carry bytes that are not UTF-8."""
    return str(ref).encode(errors="backslashreplace")
