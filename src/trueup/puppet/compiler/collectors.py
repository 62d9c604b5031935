"""Collectors and `realize`: they make virtual resources real, and fetch what other nodes export."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.refs import Ref
from trueup.model.values import Value, walk
from trueup.puppet.compiler.declaring import add_resource
from trueup.puppet.compiler.overrides import Override
from trueup.puppet.compiler.resources import Container, Resource
from trueup.puppet.evaluator.code import Site
from trueup.puppet.evaluator.scope import Scope
from trueup.puppet.fleet import ExportedResource
from trueup.puppet.types.operators import contains, equals
from trueup.puppet.types.text import interpolate
from trueup.puppet.types.values import is_number
from trueup.puppet.types.wire import from_catalog

# An operator and its sides: two queries for "and" and "or", an attribute and a value for "==" and "!=".
Query = tuple[str, Any, Any]
Shelf = tuple[str, str] | None  # the resources with this attribute and text; None is all of them


class Journal:
    """The resources of one type, listed again each time that they change, and indexed by what queries ask.

    A collector reads only the new entries of the shelves that can match. So many collectors over many
    resources, in many rounds, take time in proportion to what they find.
    """

    def __init__(self, resources: list[Resource]) -> None:
        self.is_stale = False  # whether any resource may have changed
        self._resources = resources
        self._entries = list(resources)
        self._shelves: dict[str, dict[str, list[Resource]]] = {}
        self._shelved: dict[str, int] = {}

    def add(self, resource: Resource) -> None:
        self._entries.append(resource)

    def shelf(self, shelf: Shelf) -> list[Resource]:
        if self.is_stale:
            self._entries += self._resources
            self.is_stale = False
        if shelf is None:
            return self._entries
        attribute, text = shelf
        shelves = self._shelves.setdefault(attribute, {})
        for resource in self._entries[self._shelved.get(attribute, 0) :]:
            for label in _labels(resource, attribute):
                shelves.setdefault(label, []).append(resource)
        self._shelved[attribute] = len(self._entries)
        return shelves.get(text, [])


class Collector:
    """`Type <| query |>` or `Type <<| query |>>`. It is evaluated in rounds until nothing more turns up."""

    def __init__(
        self, scope: Scope, type_name: str, query: Query | None, override: Override, *, exported: bool
    ) -> None:
        self.collected: dict[Resource, None] = {}
        self.location = override.location
        self.stand_ins: list[Value] = []  # in a chain of arrows, what comes before it if it finds nothing
        self._scope = scope
        self._type_name = type_name
        self._query = query
        self._override = override
        self._exported = exported
        self._has_imported = False
        self._read = dict.fromkeys(_shelves(query), 0)

    def collect(self) -> bool:
        """Whether anything new was found."""
        run = self._scope.run
        if self._exported and not run.options.storeconfigs:
            return False
        if self._type_name not in run.catalog.journals:
            run.catalog.journals[self._type_name] = Journal(run.catalog.of_type(self._type_name))
        candidates = self._unread(run.catalog.journals[self._type_name], self._read)
        found = [r for r in candidates if r not in self.collected and (r.exported or not self._exported)]
        if self._exported and not self._has_imported:
            self._has_imported = True
            found += self._import()
        for resource in found:
            resource.virtual = False
            self.collected[resource] = None
            if self._override.settings:
                self._apply_override(resource)
        return bool(found)

    def _unread(self, journal: Journal, read: dict[Shelf, int]) -> list[Resource]:
        candidates: set[Resource] = set()
        for shelf, count in read.items():
            entries = journal.shelf(shelf)
            candidates.update(entries[count:])
            read[shelf] = len(entries)
        matching = (resource for resource in candidates if not self._query or _matches(resource, self._query))
        return sorted(matching, key=lambda resource: resource.index)

    def _apply_override(self, resource: Resource) -> None:
        override = self._override
        override.source.has_collected = True
        defaults = self._scope.container.defaults_for(self._type_name)
        settings = override.settings | {
            name: d for name, d in defaults.items() if name not in override.settings
        }
        self._scope.run.overrides.apply(resource, override._replace(settings=settings))

    def _import(self) -> Iterator[Resource]:
        run = self._scope.run
        offers = run.imports.offers(self._scope, self._type_name)
        for offer in self._unread(offers, dict.fromkeys(self._read, 0)):
            if resource := run.imports.take(self._scope, offer, self.location):
                yield resource


class Imports:
    """What other nodes export, and which of it this node has collected."""

    def __init__(self) -> None:
        self._offers: dict[str, Journal] = {}
        self._origins: dict[Resource, ExportedResource] = {}
        self._taken: set[Resource] = set()

    def offers(self, scope: Scope, type_name: str) -> Journal:
        if type_name not in self._offers:
            exports = scope.recorder.exported_resources(type_name)
            self._offers[type_name] = Journal([self._offer(scope, *entry) for entry in enumerate(exports)])
        return self._offers[type_name]

    def take(self, scope: Scope, offer: Resource, location: Location) -> Resource | None:
        """Add an export to the catalog, unless another collector has."""
        if offer in self._taken:
            return None
        node, export = self._origins[offer]
        if scope.run.catalog.find(offer.ref):
            raise TrueupError(f"{offer.ref}, which {node} exports, is already in the catalog", location)
        self._taken.add(offer)
        resource = add_resource(
            scope, offer.ref, offer.type, offer.parameters, Site(export.location or location)
        )
        secret_values = [export.parameters.get(name) for name in export.secret_parameters]
        for part in walk(secret_values):
            if isinstance(part, str):
                scope.recorder.secret(part)
        return resource

    def _offer(self, scope: Scope, index: int, export: ExportedResource) -> Resource:
        """An export as a resource that stands alone, so that queries can be tried on it."""
        stored = export.resource
        parameters = {name: from_catalog(value) for name, value in stored.parameters.items()}
        resource_type = scope.run.definitions.resource_type(stored.ref.type.lower())
        offer = Resource(stored.ref, resource_type, parameters, scope.container.definition)
        offer.index, offer.tags = index, dict.fromkeys(stored.tags)
        offer.container = Container(offer, scope.container.definition, None)
        self._origins[offer] = export
        return offer


class Realization:
    """`realize`: it waits for resources that are not yet declared."""

    def __init__(self, scope: Scope, refs: list[Ref], location: Location | None) -> None:
        self.missing = refs
        self.location = location
        self._catalog = scope.run.catalog

    def collect(self) -> bool:
        missing = []
        for ref in self.missing:
            if resource := self._catalog.find(ref):
                resource.virtual = False
            else:
                missing.append(ref)
        found_any, self.missing = len(missing) < len(self.missing), missing
        return found_any


def _shelves(query: Query | None) -> list[Shelf]:
    """Shelves that together hold every resource that can match."""
    match query:
        case ("==", str(attribute), str(text)):
            return [(attribute, text.lower())]
        case ("==", "tag", tags):
            return [("tag", tag) for tag in _wanted_tags(tags)]
        case ("and", left, right):
            shelves = _shelves(left)
            return _shelves(right) if None in shelves else shelves
        case ("or", left, right):
            return _shelves(left) + _shelves(right)
    return [None]


def _wanted_tags(value: Value) -> list[str]:
    tags = value if isinstance(value, list) else [value]
    if any(map(is_number, tags)):
        raise TrueupError("a tag in a query cannot be a number: put it in quotes")
    return [interpolate(tag).lower() for tag in tags]


def _attribute(resource: Resource, name: Value) -> Value:
    return resource.ref.title if name == "title" else resource.parameters.get(interpolate(name))


def _labels(resource: Resource, attribute: str) -> set[str]:
    if attribute == "tag":
        return set(resource.all_tags())
    value = _attribute(resource, attribute)
    return {item.lower() for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)}


def _matches(resource: Resource, query: Query) -> bool:
    operator, left, right = query
    if operator == "and":
        return _matches(resource, left) and _matches(resource, right)
    if operator == "or":
        return _matches(resource, left) or _matches(resource, right)
    if operator == "==" and left == "tag":
        return not resource.all_tags().keys().isdisjoint(_wanted_tags(right))
    value = _attribute(resource, left)
    if operator == "!=":
        return not equals(value, right)
    return bool(contains(value, right)) if isinstance(value, list) else equals(value, right)
