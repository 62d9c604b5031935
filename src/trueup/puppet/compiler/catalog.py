"""The catalog while it is being built."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

from trueup.model.diagnostics import LimitError, TrueupError
from trueup.model.refs import Ref
from trueup.model.values import Value
from trueup.puppet.compiler.resources import Container, Definition, Resource, Tags, add_tags
from trueup.puppet.resource_type import ResourceType
from trueup.puppet.types.keys import fingerprint
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.text import literal

if TYPE_CHECKING:
    from trueup.puppet.compiler.collectors import Journal

Key = tuple[Hashable, ...]  # a type, and then a title, an alias, or the values of the namevars


class DraftCatalog:
    def __init__(self, most_resources: int) -> None:
        self.resources: list[Resource] = []
        self.members: dict[Resource, dict[Resource, None]] = {}  # the edges of containment
        self.classes: dict[str, None] = {}
        self.tags: Tags = {}
        self.unevaluated: list[Resource] = []  # classes and defined resources
        self.journals: dict[str, Journal] = {}  # for the types that have collectors
        self._by_key: dict[Key, Resource] = {}
        self._by_type: dict[str, list[Resource]] = {}
        self._most_resources = most_resources

    def add(self, resource: Resource, container: Container) -> None:
        ref = resource.ref
        if existing := self._by_key.get(ref):
            raise TrueupError(f"duplicate declaration: {existing.ref} is already declared{_place(existing)}")
        resource.container, resource.index = container, len(self.resources)
        if resource.index >= self._most_resources:
            raise LimitError(f"the catalog has more than the limit of {self._most_resources:,} resources")
        container.has_members = True
        self.resources.append(resource)
        self._by_key[ref] = resource
        self._by_type.setdefault(ref.type, []).append(resource)
        self._add_aliases(resource)
        self.note_change(resource)
        if isinstance(resource.type, Definition):
            self.unevaluated.append(resource)
        if ref.type != "Class":
            if resource.parameters.get("stage") not in (None, False):
                raise TrueupError(f"only a class can have a stage, and {ref} is not one")
            if ref.type != "Stage":
                self.contain(container.resource, resource)

    def contain(self, container: Resource, member: Resource) -> None:
        self.members.setdefault(container, {})[member] = None

    def add_class(self, name: str) -> None:
        self.classes[name] = None
        add_tags(self.tags, name)

    def note_change(self, resource: Resource) -> None:
        """Have collectors look at a resource again."""
        if journal := self.journals.get(resource.ref.type):
            journal.add(resource)

    def note_new_tags(self, container: Container) -> None:
        self.note_change(container.resource)
        if container.has_members:
            for journal in self.journals.values():
                journal.is_stale = True

    def of_type(self, type_name: str) -> list[Resource]:
        return self._by_type.get(type_name, [])

    def find(self, ref: Ref) -> Resource | None:
        """By title, by alias, or by the name that the title implies."""
        if found := self._by_key.get(ref):
            return found
        others = self._by_type.get(ref.type)
        if not others or isinstance(others[0].type, Definition):
            return None
        resource_type = others[0].type
        identity = _identity(resource_type, ref, {}, implied_by_title(resource_type, ref))
        return self._by_key.get((ref.type, *identity))

    def parameter(self, ref: Ref, attribute: Value) -> Value:
        """`File['/etc/motd']['owner']`."""
        resource = self.find(ref)
        if resource is None:
            raise TrueupError(f"{ref} has not been declared")
        if not (isinstance(attribute, str) and resource.accepts(attribute)):
            raise TrueupError(f"{ref} has no parameter named {literal(attribute)}")
        value = resource.parameters.get(attribute)
        if value is None and (default := resource.container.defaults_for(ref.type).get(attribute)):
            return default.value
        return value

    def add_given_aliases(self, resource: Resource) -> None:
        for alias in flatten([resource.parameters["alias"]]):
            if alias is not None:
                self._alias(resource, [alias])

    def _add_aliases(self, resource: Resource) -> None:
        ref, parameters, resource_type = resource.ref, resource.parameters, resource.type
        if "alias" in parameters:
            self.add_given_aliases(resource)
        if isinstance(resource_type, Definition):
            if parameters.get("name") is not None:
                self._alias(resource, [parameters["name"]])
        elif resource_type.isomorphic:
            resource.implied = implied_by_title(resource_type, ref)
            identity = _identity(resource_type, ref, parameters, resource.implied)
            if identity != [ref.title] and any(identity):
                self._alias(resource, identity)

    def _alias(self, resource: Resource, parts: list[Value]) -> None:
        if "[" in resource.ref.title:
            return  # Puppet files the aliases of such a title where nothing finds them
        words = [part if type(part) is str or part is None else fingerprint(part) for part in flatten(parts)]
        existing = self._by_key.setdefault((resource.ref.type, *words), resource)
        if existing is not resource:
            names = ", ".join(literal(part) for part in parts if part is not None)
            raise TrueupError(
                f"duplicate declaration: {resource.ref} and {existing.ref}, declared{_place(existing)}, "
                f"are both named {names}"
            )


def implied_by_title(resource_type: ResourceType, ref: Ref) -> Mapping[str, Value]:
    if resource_type.parse_title is None:
        return dict.fromkeys(resource_type.key_attributes[:1], ref.title)
    implied = resource_type.parse_title(ref.title)
    if implied is None:
        raise TrueupError(f"the title of {ref} has none of the forms that its type accepts")
    return implied


def _identity(
    resource_type: ResourceType, ref: Ref, parameters: dict[str, Value], implied: Mapping[str, Value]
) -> list[Value]:
    keys = resource_type.key_attributes
    identity = []
    for key in keys:
        value = parameters.get(key)
        if value is None:
            value = implied.get(key)
        if value is None and (key == "name" or len(keys) == 1):
            value = parameters.get("name", ref.title)
        identity.append(value)
    return identity


def _place(resource: Resource) -> str:
    place = resource.location
    return f" at {place.file}:{place.line}" if place else ""
