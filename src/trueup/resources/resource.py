"""The base of every resource type. A class declares a type; an instance is a wanted or a found state."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeVar

from trueup.model.diagnostics import TrueupError
from trueup.model.refs import Ref, capitalize_name
from trueup.model.values import REDACTED, Value
from trueup.resources.attributes import Attribute, Namevar, Property

if TYPE_CHECKING:
    from trueup.model.catalog import CatalogResource
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider

R = TypeVar("R", bound="Resource")

METAPARAMETERS = frozenset(
    {
        "alias",
        "audit",
        "before",
        "loglevel",
        "noop",
        "notify",
        "require",
        "schedule",
        "stage",
        "subscribe",
        "tag",
    }
)
_NOTHING: frozenset[str] = frozenset()
_OWN_FIELDS = ("declaration", "namevars", "properties", "sensitive", "title", "type_name", "values")


class InvalidResource(TrueupError):
    """A resource's attributes are wrong, whatever the state of the host."""


class Relation(NamedTuple):
    """An automatic relationship. It holds only if the catalog has the other resource."""

    type_name: str
    title: str
    kind: Literal["require", "subscribe", "before", "notify"] = "require"


class Resource:
    """Subclass this and declare attributes. The docstring is the type's entry in the manual."""

    type_name: ClassVar[str]  # by default the class's name: `FileLine` declares `file_line`
    # Each is a Python regular expression and the attributes that its groups fill. The first match wins.
    title_patterns: ClassVar[Sequence[tuple[str, Sequence[str]]]] = ()
    unique: ClassVar[bool] = True  # two resources with the same identity conflict
    refreshable: ClassVar[bool] = False  # reacts to `notify` and `subscribe`
    refreshes_itself: ClassVar[bool] = False  # and to its own changes
    generates_first: ClassVar[bool] = False  # what `generate` returns comes before it, not after

    # Derived from the declarations. A type made at run time may give `attributes` directly, by name.
    attributes: ClassVar[Mapping[str, Attribute[Any]]] = {}
    namevars: ClassVar[tuple[str, ...]]
    properties: ClassVar[Mapping[str, Property[Any]]]
    _reference_name: ClassVar[str]
    _defaults: ClassVar[dict[str, Value]]
    _secrets: ClassVar[frozenset[str]]

    def __init_subclass__(cls) -> None:
        for name, value in vars(cls).items():
            if isinstance(value, Attribute) and (name in _OWN_FIELDS or hasattr(Resource, name)):
                raise TypeError(f"every resource has '{name}', so declare that attribute as '{name}_'")
        if "type_name" not in vars(cls):
            cls.type_name = "".join(f"_{c.lower()}" if c.isupper() else c for c in cls.__name__).lstrip("_")
        declared = {value.name: value for value in vars(cls).values() if isinstance(value, Attribute)}
        attributes = cls.attributes = {**cls.attributes, **declared}
        for name, attribute in attributes.items():
            attribute.name = name
        cls.namevars = tuple(name for name, each in attributes.items() if isinstance(each, Namevar))
        cls.properties = {name: each for name, each in attributes.items() if isinstance(each, Property)}
        cls._reference_name = capitalize_name(cls.type_name)
        cls._defaults = {name: each.default for name, each in attributes.items() if each.default is not None}
        cls._secrets = frozenset(name for name, each in attributes.items() if each.secret)

    def __init__(self, title: str, values: dict[str, Value], sensitive: frozenset[str] = _NOTHING) -> None:
        """Takes `values` as they are. Use `build` for what a user wrote."""
        self.title = title
        self.values = values
        self.sensitive = sensitive | self._secrets  # the attributes that people must not see
        self.declaration: CatalogResource | None = None  # its tags, place and metaparameters

    def __repr__(self) -> str:
        return str(self.ref)

    @property
    def ref(self) -> Ref:
        return Ref(self._reference_name, self.title)

    @classmethod
    def parse_title(cls, title: str) -> dict[str, Value]:
        """The attributes that a title gives."""
        if not cls.title_patterns:
            return dict.fromkeys(cls.namevars[:1], title)
        import re

        for pattern, names in cls.title_patterns:
            if match := re.search(pattern, title):
                return {name: part for name, part in zip(names, match.groups()) if part is not None}
        raise InvalidResource(f"the title fits none of the patterns of the type {cls.type_name}")

    @classmethod
    def build(
        cls: type[R], title: str, parameters: Mapping[str, Value], sensitive: frozenset[str] = _NOTHING
    ) -> R:
        """Checks and normalises each parameter, and fills in the title's attributes and the defaults."""
        given = cls.parse_title(title)
        given.update({name: value for name, value in parameters.items() if value is not None})
        if "name" in given and "name" not in cls.attributes:
            given.update(dict.fromkeys(cls.namevars[:1], given.pop("name")))
        resource = cls(title, cls._defaults.copy(), sensitive)
        for name, value in given.items():
            if name in cls.attributes:
                resource.values[name] = parsed(resource, name, value)
            elif name not in METAPARAMETERS:
                raise InvalidResource(f"the type {cls.type_name} has no attribute '{name}'")
        return resource

    def found(self: R, **properties: Value) -> R:
        """The state of this resource on the host: the same name, with the properties that were read."""
        for name in self.namevars:
            properties.setdefault(name, self.values.get(name))
        return type(self)(self.title, properties, self.sensitive)

    def but(self: R, **values: Value) -> R:
        """A copy with other values."""
        copy = type(self)(self.title, {**self.values, **values}, self.sensitive)
        copy.declaration = self.declaration
        return copy

    # What follows is for types to override.

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        """Import them here, not at the top: the compiler loads declarations and needs no provider."""
        return ()

    def validate(self) -> None:
        """Raises InvalidResource if the attributes do not fit together."""

    def check(self, context: Context) -> None:
        """Raises to stop the whole run before anything is changed. By now the catalog is complete."""

    def identity(self) -> tuple[Value, ...]:
        """What makes it the same thing on the host. With one part, references may use it as a title."""
        return tuple([self.values.get(name) for name in self.namevars])

    def drifts(self) -> bool:
        """False if it acts on every run, so that its changes are not corrective."""
        return True

    def is_absent(self) -> bool:
        return self.values.get("ensure") == "absent"

    def for_removal(self: R) -> R:
        """Given a state that `Provider.instances` found, the resource that purges it."""
        kept = {name: value for name, value in self.values.items() if name not in self.properties}
        return type(self)(self.title, {**self._defaults, **kept, "ensure": "absent"})

    def relations(self, context: Context) -> Iterable[Relation]:
        """Autorequire and its kin. An explicit relationship in the other direction wins."""
        return ()

    def generate(self, context: Context) -> Iterable[Resource]:
        """More resources for the catalog, asked for once, before anything is applied."""
        return ()


class StandIn(Resource):
    """A type that does the job of resources of other types, so that lookups of those find it."""

    def stands_for(self) -> Iterable[Ref]:
        raise NotImplementedError


class ListedBriefly(Resource):
    """A type of which `Provider.instances` leaves properties unread."""

    def detailed(self) -> Resource:
        raise NotImplementedError


def parsed(resource: Resource, name: str, value: Value) -> Value:
    """The normal form of what a user wrote for one of the resource's attributes."""
    kind = resource.attributes[name].kind
    try:
        return kind.parse(value)
    except ValueError as error:
        hidden = name in resource.sensitive
        shown = REDACTED if hidden else str(value).lower() if isinstance(value, bool) else repr(value)
        message = f"'{name}' must be {kind.description}, not {shown}"
        raise InvalidResource(message, hint=None if hidden else str(error) or None) from None
