"""Arrows between resources, and the check that every relationship leads somewhere."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from trueup.model.diagnostics import FormatError, Location, TrueupError
from trueup.model.refs import Ref
from trueup.model.values import Value
from trueup.puppet.compiler.catalog import DraftCatalog
from trueup.puppet.compiler.collectors import Collector
from trueup.puppet.compiler.resources import Resource
from trueup.puppet.resource_type import RELATIONSHIPS
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.references import CatalogEntryType
from trueup.puppet.types.text import interpolate

End = CatalogEntryType | Collector

_is_relationship = frozenset(RELATIONSHIPS).__contains__


class Arrow(NamedTuple):
    sources: list[End]
    targets: list[End]
    attribute: str  # "before" or "notify", which the sources gain
    location: Location


class Relationships:
    def __init__(self, catalog: DraftCatalog) -> None:
        self.arrows: list[Arrow] = []
        self._catalog = catalog
        self._own_lists: dict[int, list[Value]] = {}

    def own_list(self, items: list[Value]) -> list[Value]:
        """A copy that arrows may add to.

        As in Puppet, resources that got one list from one declaration or default share what is added to it.
        """
        copy = list(items)
        self._own_lists[id(copy)] = copy
        return copy

    def draw_arrows(self) -> None:
        for arrow in self.arrows:
            for source in arrow.sources:
                for target in arrow.targets:
                    self._draw(arrow, list(_sources(source)), _refs(target))

    def check(self) -> None:
        for resource in self._catalog.resources:
            if not resource.virtual:
                for attribute in filter(_is_relationship, resource.parameters):
                    self._check(resource, attribute)

    def _draw(self, arrow: Arrow, sources: list[Ref], targets: list[Ref]) -> None:
        if not (sources and targets):
            return
        for target in targets:
            self._required(target, arrow)
        names = list(map(str, targets))
        for source in sources:
            parameters = self._required(source, arrow).parameters
            related = parameters.get(arrow.attribute)
            if id(related) not in self._own_lists:
                given = related if isinstance(related, list) else [] if related is None else [related]
                related = parameters[arrow.attribute] = self.own_list(given)
            self._own_lists[id(related)] += names

    def _required(self, ref: Ref, arrow: Arrow) -> Resource:
        resource = self._catalog.find(ref)
        if resource is None:
            raise TrueupError(f"{ref}, at one end of this arrow, is not declared", arrow.location)
        return resource

    def _check(self, resource: Resource, attribute: str) -> None:
        given = resource.parameters[attribute]
        for value in flatten(given) if isinstance(given, list) else (given,):
            if value is None:
                continue
            try:
                ref = value.ref if isinstance(value, CatalogEntryType) else Ref.parse(interpolate(value))
            except FormatError as error:
                raise TrueupError(
                    f"'{attribute}': {error.message}", resource.location_of(attribute)
                ) from error
            if self._catalog.find(ref) is None:
                message = f"'{attribute}' of {resource.ref} names {ref}, which is not declared"
                raise TrueupError(message, resource.location_of(attribute))


def _refs(end: End) -> list[Ref]:
    return [resource.ref for resource in end.collected] if isinstance(end, Collector) else [end.ref]


def _sources(end: End) -> Iterator[Ref]:
    """In `a -> Type <| |> -> b`, a collector that found nothing passes the arrow on from `a`."""
    if isinstance(end, Collector) and not end.collected:
        for stand_in in end.stand_ins:
            yield from _sources(stand_in)
    else:
        yield from _refs(end)
