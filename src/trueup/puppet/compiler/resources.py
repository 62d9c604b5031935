"""Resources while they are being declared, and the classes and defined resources that contain them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.refs import Ref
from trueup.model.values import Value
from trueup.puppet.evaluator.code import Routine, Site
from trueup.puppet.resource_type import METAPARAMETERS, ResourceType
from trueup.puppet.types.keys import same
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.text import interpolate

if TYPE_CHECKING:
    from trueup.puppet.evaluator.scope import Scope

Tags = dict[str, None]  # a set that keeps its order

_is_tag = re.compile(r"\w[\w:.-]*\n?").fullmatch


class Definition:
    """A class, a defined type or a node, as one compile knows it."""

    __slots__ = ("has_collected", "module", "name", "parent", "routine")

    def __init__(self, routine: Routine, module: str) -> None:
        self.routine = routine
        self.name = routine.name
        self.module = module  # empty outside any module
        self.parent: Definition | None = None  # known once it is declared
        self.has_collected = False

    def may_override(self, other: Definition) -> bool:
        """A class may change what its ancestors set; and code with an overriding collector, anything."""
        if self.has_collected:
            return True
        return self.parent is not None and (self.parent is other or self.parent.may_override(other))


class Setting(NamedTuple):
    """An attribute's value in a default or an override."""

    value: Value
    source: Definition
    location: Location
    appends: bool = False


class Container:
    """One evaluation of a class, a defined type or a node."""

    __slots__ = (
        "declaring_scope",
        "defaults",
        "definition",
        "global_scope",
        "has_members",
        "parent",
        "resource",
    )

    global_scope: Scope  # the node's or the top: all that a class or template used here sees

    def __init__(self, resource: Resource, definition: Definition, parent: Container | None) -> None:
        self.resource = resource
        self.definition = definition
        self.parent = parent  # the class that it inherits from, or else whatever declared it
        self.defaults: dict[str, dict[str, Setting]] = {}
        self.has_members = False
        self.declaring_scope: Scope | None = None  # its own or a lambda's, while that evaluates a class

    def defaults_for(self, type_name: str) -> dict[str, Setting]:
        found: dict[str, Setting] = {}
        for container in self._lineage:
            if type_name in container.defaults:
                found = container.defaults[type_name] | found
        return found

    def has_default(self, type_name: str, attribute: str, value: Value) -> bool:
        settings = (container.defaults.get(type_name, {}).get(attribute) for container in self._lineage)
        return any(setting is not None and same(setting.value, value) for setting in settings)

    @property
    def _lineage(self) -> list[Container]:
        lineage = [self]
        while parent := lineage[-1].parent:
            lineage.append(parent)
        return lineage


class Resource:
    __slots__ = (
        "container",
        "exported",
        "given_title",
        "implied",
        "index",
        "is_evaluated",
        "location",
        "origins",
        "parameters",
        "ref",
        "site",
        "source",
        "tags",
        "type",
        "virtual",
    )

    container: Container  # where it was declared
    index: int  # in the catalog

    def __init__(
        self,
        ref: Ref,
        resource_type: ResourceType | Definition,
        parameters: dict[str, Value],
        source: Definition,
        site: Site | None = None,
        form: str = "",
    ) -> None:
        self.ref = ref
        self.given_title: Value = ref.title  # `create_resources` can also give a number
        self.type = resource_type
        self.parameters = parameters
        self.source = source  # the code that declared it
        self.site = site
        self.location = site.location if site else None
        self.virtual = form != ""
        self.exported = form == "@@"
        self.is_evaluated = False
        self.implied: Mapping[str, Value] | None = None  # by its title, once that has been parsed
        self.origins: dict[str, Setting] = {}  # of the parameters that a default or an override set
        self.tags: Tags = {}
        if "tag" in parameters:
            add_tags(self.tags, parameters["tag"])
        self.tags |= _tags_in(ref.type)
        if _is_tag(ref.title):  # most titles are paths, which would only crowd the cache
            self.tags |= _tags_in(ref.title)

    def location_of(self, attribute: str) -> Location | None:
        if attribute in self.origins:
            return self.origins[attribute].location
        return self.site and self.site.of(attribute)

    def accepts(self, attribute: str) -> bool:
        if attribute in METAPARAMETERS or attribute == "name":
            return True
        if isinstance(self.type, Definition):
            return attribute in self.type.routine.names
        return self.type.has_attribute(attribute)

    def set(self, attribute: str, value: Value) -> None:
        self.parameters[attribute] = value
        if attribute == "tag":
            add_tags(self.tags, value)

    def set_all(self, values: dict[str, Value]) -> None:
        self.parameters |= values
        if "tag" in values:
            add_tags(self.tags, values["tag"])

    def set_from(self, attribute: str, setting: Setting) -> None:
        self.set(attribute, setting.value)
        self.origins[attribute] = setting

    def take_defaults(self, defaults: dict[str, Setting]) -> None:
        parameters = self.parameters
        for attribute, setting in defaults.items():
            if attribute not in parameters:
                parameters[attribute] = setting.value
                self.origins[attribute] = setting
                if attribute == "tag":
                    add_tags(self.tags, setting.value)

    def all_tags(self) -> Tags:
        """Its own, and those of all that led to its declaration."""
        tags, resource = dict(self.tags), self
        while resource.container.resource is not resource:
            resource = resource.container.resource
            tags |= resource.tags
        return tags


def add_tags(tags: Tags, values: Value) -> None:
    for value in (values,) if type(values) is str else flatten([values]):
        if value is not None:
            found = _tags_in(interpolate(value))
            if not found:
                hint = "use letters, digits, '_', ':', '.' and '-'"
                raise TrueupError(f"'{interpolate(value)}' is not a valid tag", hint=hint)
            tags |= found


@lru_cache(maxsize=8192)
def _tags_in(text: str) -> Tags:
    """The text as a tag, and each part of a qualified name; none if it is not a valid tag."""
    if not _is_tag(text):
        return {}
    tag = text.lower()
    return dict.fromkeys([tag, *tag.rstrip(":").split("::")] if "::" in tag else [tag])
