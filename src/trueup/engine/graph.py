"""Links resources by containment and relationships, and puts them in order."""

from __future__ import annotations

import heapq
from collections.abc import Iterator

from trueup.engine.inventory import Container, Inventory, blame
from trueup.engine.nodes import Step, Vertex
from trueup.model.catalog import RELATIONSHIPS, CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.refs import Ref
from trueup.resources.context import Context
from trueup.resources.kinds import flatten


class DependencyCycle(TrueupError):
    pass


def ordered_vertices(inventory: Inventory, context: Context) -> list[Vertex]:
    """Every vertex, after all that it depends on and otherwise in manifest order."""
    linker = _Linker(inventory)
    linker.link_containers()
    for member in inventory.members:
        linker.link_declared(member)
    linker.link_generated()
    for member in inventory.members:
        if isinstance(member, Step):
            linker.link_automatic(member, context)
    vertices = [vertex for member in inventory.members for vertex in _vertices_of(member)]
    for position, vertex in enumerate(vertices):
        vertex.position = position
    return _sort(vertices)


def _vertices_of(member: Step | Container) -> tuple[Vertex, ...]:
    return (member,) if isinstance(member, Step) else member


class _Linker:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._related: set[tuple[Step | Container, Step | Container]] = set()
        self._parents: dict[Step | Container, Container] = {}
        self._paths: dict[Container, list[str]] = {}

    def link_containers(self) -> None:
        members = {_vertices_of(member)[0].declaration.ref: member for member in self._inventory.members}
        for outer, inner in self._inventory.catalog.edges:
            container, member = members.get(outer), members.get(inner)
            if isinstance(container, Container) and member is not None:
                self._contain(container, member)
        for parent, child in self._inventory.generated:
            if parent in self._parents and child not in self._parents:
                self._contain(self._parents[parent], child)
        for member in self._inventory.members:
            if isinstance(member, Step):
                member.result.containers = self._path(self._parents.get(member))
            elif not member.start.successors:
                member.start.precede(member.end, notify=False)

    def link_declared(self, member: Step | Container) -> None:
        declaration = _vertices_of(member)[0].declaration
        for kind in RELATIONSHIPS:
            if kind in declaration.parameters:
                for other in self._referenced(declaration, kind):
                    self._relate(member, kind, other)

    def link_generated(self) -> None:
        for parent, child in self._inventory.generated:
            self._relate_unless_opposed(
                parent, "require" if parent.resource.generates_first else "before", child
            )

    def link_automatic(self, step: Step, context: Context) -> None:
        try:
            relations = list(step.resource.relations(context))
        except Exception as error:
            raise blame(step.declaration, error) from error
        for type_name, title, kind in relations:
            if other := self._inventory.member(type_name, title):
                self._relate_unless_opposed(step, kind, other)

    def _referenced(self, declaration: CatalogResource, kind: str) -> Iterator[Step | Container]:
        for reference in flatten(declaration.parameters[kind]):
            try:
                ref = Ref.parse(str(reference))
                other = self._inventory.member(ref.type.lower(), ref.title)
                if other is None:
                    raise TrueupError(f"'{kind}' names {ref}, which is not in the catalog")
            except TrueupError as error:
                raise blame(declaration, error) from None
            yield other

    def _relate(self, member: Step | Container, kind: str, other: Step | Container) -> None:
        other_first, notify = RELATIONSHIPS[kind]
        first, second = (other, member) if other_first else (member, other)
        self._related.add((first, second))
        _vertices_of(first)[-1].precede(_vertices_of(second)[0], notify=notify)

    def _relate_unless_opposed(self, step: Step, kind: str, other: Step | Container) -> None:
        """An automatic relationship gives way to any that the two resources already have."""
        if other is not step and (step, other) not in self._related and (other, step) not in self._related:
            self._relate(step, kind, other)

    def _contain(self, container: Container, member: Step | Container) -> None:
        vertices = _vertices_of(member)
        container.start.precede(vertices[0], notify=True)
        vertices[-1].precede(container.end, notify=True)
        vertices[0].owners.append(container.start)
        self._parents.setdefault(member, container)

    def _path(self, container: Container | None) -> list[str]:
        if container is None:
            return []
        if container not in self._paths:
            ref = container.start.declaration.ref
            name = ref.title[:1].upper() + ref.title[1:] if ref.type == "Class" else str(ref)
            self._paths[container] = [name]  # ends the recursion if classes contain each other
            self._paths[container] = [*self._path(self._parents.get(container)), name]
        return self._paths[container]


def _sort(vertices: list[Vertex]) -> list[Vertex]:
    waiting_for = [len(vertex.predecessors) for vertex in vertices]
    ready = [position for position, count in enumerate(waiting_for) if not count]
    order = []
    while ready:
        vertex = vertices[heapq.heappop(ready)]
        order.append(vertex)
        for successor in vertex.successors:
            waiting_for[successor.position] -= 1
            if not waiting_for[successor.position]:
                heapq.heappush(ready, successor.position)
    if len(order) < len(vertices):
        raise _cycle_error({vertex for vertex in vertices if waiting_for[vertex.position]})
    return order


def _cycle_error(stuck: set[Vertex]) -> DependencyCycle:
    """Every stuck vertex waits for another, so walking back from any of them must come round."""
    trail: dict[Vertex, int] = {}
    vertex = min(stuck, key=_position)
    while vertex not in trail:
        trail[vertex] = len(trail)
        vertex = min((earlier for earlier in vertex.predecessors if earlier in stuck), key=_position)
    cycle = list(trail)[trail[vertex] :][::-1]
    first = cycle.index(min(cycle, key=lambda each: (not isinstance(each, Step), each.position)))
    cycle = cycle[first:] + cycle[: first + 1]
    return DependencyCycle(
        "these resources depend on each other in a cycle: "
        + " -> ".join(str(each.declaration.ref) for each in cycle),
        cycle[0].declaration.location,
        hint="each must come before the next; a class or defined resource stands for all that it contains",
    )


def _position(vertex: Vertex) -> int:
    return vertex.position
