"""The vertices of a run's graph."""

from __future__ import annotations

from collections.abc import Sequence

from trueup.model.catalog import CatalogResource
from trueup.model.refs import Ref
from trueup.model.report import ResourceResult
from trueup.model.values import Value
from trueup.resources.kinds import Flag, Kind, OneOf, flatten
from trueup.resources.resource import METAPARAMETERS, InvalidResource, Resource

_LogLevel = OneOf("debug", "info", "notice", "warning", "err", "alert", "emerg", "crit", verbose="info")


class Vertex:
    """A point in the order. A plain one is where a container starts or ends; a Step has work to do.

    Two such points for each container keep a relationship between containers down to one edge.
    """

    __slots__ = (
        "blocked_by",
        "declaration",
        "done",
        "notifies",
        "owners",
        "position",
        "predecessors",
        "successors",
    )

    def __init__(self, declaration: CatalogResource) -> None:
        self.declaration = declaration
        self.position = 0  # in manifest order
        self.predecessors: list[Vertex] = []
        self.successors: list[Vertex] = []
        self.notifies: list[Vertex] = []  # the successors that a change refreshes
        self.owners: list[Vertex] = []  # the start of each container of this, and the step that begot it
        self.done = False
        self.blocked_by: Ref | None = None  # a failure, here or earlier, that stops what depends on this

    def precede(self, later: Vertex, *, notify: bool) -> None:
        self.successors.append(later)
        later.predecessors.append(self)
        if notify:
            self.notifies.append(later)

    def all_owners(self) -> list[Vertex]:
        """Its owners, theirs, and so on. A report's path has only one of the containers of a class."""
        found = list(self.owners)
        for owner in found:
            found += [outer for outer in owner.owners if outer not in found]
        return found


class Step(Vertex):
    """A resource, with its metaparameters and what became of it."""

    __slots__ = (
        "deferred",
        "fault",
        "key",
        "loglevel",
        "noop",
        "parts",
        "resource",
        "result",
        "unresolved",
        "whole",
    )

    def __init__(
        self, declaration: CatalogResource, resource: Resource, deferred: Sequence[str] = ()
    ) -> None:
        super().__init__(declaration)
        resource.declaration = declaration
        self.resource = resource
        self.unresolved = resource  # as it was before its provider completed it
        self.whole: Step | None = None  # if this is a part that another step was expanded into
        self.parts: list[ResourceResult] = []  # those of its own parts that were out of sync
        self.deferred = deferred  # parameters that have no value until the step's turn
        self.fault: str | None = None  # why it will fail, if that is known before its turn
        self.key = str(declaration.ref)
        self.noop: bool | None = self._metaparameter("noop", Flag)
        self.loglevel: str = self._metaparameter("loglevel", _LogLevel) or "notice"
        self.result = ResourceResult(declaration.ref, declaration.location, tags=declaration.tags)
        if "audit" in declaration.parameters:
            self._check_audit()

    @property
    def results(self) -> list[ResourceResult]:
        return [self.result, *self.parts]

    def _metaparameter(self, name: str, kind: Kind[Value]) -> Value:
        value = self.declaration.parameters.get(name)
        try:
            return None if value is None else kind.parse(value)
        except ValueError:
            raise InvalidResource(f"'{name}' must be {kind.description}") from None

    def _check_audit(self) -> None:
        known = {"all", "name", *METAPARAMETERS, *self.resource.attributes}
        for name in flatten(self.declaration.parameters["audit"]):
            if isinstance(name, str) and name not in known:
                raise InvalidResource(
                    f"the type {self.resource.type_name} has no attribute '{name}' to audit"
                )

    def beget(self, resource: Resource, inherited: frozenset[str]) -> Step:
        """A step for a resource that this one generated, with its tags and the `inherited` metaparameters."""
        parent, own = self.declaration, resource.declaration
        parameters = {name: value for name, value in parent.parameters.items() if name in inherited}
        tags = parent.tags
        if own is not None:
            parameters, tags = {**parameters, **own.parameters}, list(dict.fromkeys([*own.tags, *tags]))
        child = Step(CatalogResource(resource.ref, parameters, tags, parent.location), resource)
        child.result.containers = self.result.containers
        child.owners.append(self)
        return child
