"""References to resources and classes. In Puppet these are types: `File['/etc/motd']` narrows `File`."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from trueup.model.diagnostics import TrueupError
from trueup.model.refs import Ref, capitalize_name
from trueup.puppet.types.base import Type
from trueup.puppet.types.values import Value


class CatalogEntryType(Type):
    __slots__ = ()

    @property
    def ref(self) -> Ref:
        raise NotImplementedError

    def catalog_text(self) -> str:
        """How a catalog writes it in the value of a parameter."""
        return str(self.ref)

    def is_instance(self, value: Value) -> bool:
        return False  # no value of the language is a resource: a reference is an instance of Type[Resource]


class ResourceType(CatalogEntryType):
    __slots__ = ("title", "type_name")

    def __init__(self, type_name: str | None = None, title: str | None = None) -> None:
        self.type_name = type_name
        self.title = title

    @property
    def name(self) -> str:
        if self.type_name is None:
            return "Resource"
        return self.type_name if self.type_name[0].isupper() else capitalize_name(self.type_name)

    @property
    def ref(self) -> Ref:
        return Ref.of(self.type_name or "Resource", self.title or "")

    def catalog_text(self) -> str:
        name = capitalize_name(self.type_name or "Resource")
        return str(self.ref) if name == "Class" else f"{name}[{self.title or ''}]"

    def accepts_single(self, other: Type) -> bool:
        if not isinstance(other, ResourceType):
            return False
        if self.type_name is None:
            return True
        return self.type_name.lower() == (other.type_name or "").lower() and self.title in (None, other.title)

    def narrowed(self, arguments: list[Value]) -> Type:
        match self.type_name, self.title, arguments:
            case str(name), None, [str(title)]:
                return ResourceType(name, title)
            case None, None, [str(name) | ResourceType(type_name=str(name)), *rest]:
                named = ResourceType(capitalize_name(name))
                return named.narrowed(rest) if rest else named
        return super().narrowed(arguments)

    def parameters(self) -> Sequence[Value]:
        return () if self.title is None else (self.title,)

    def identity(self) -> Hashable:
        return self.type_name and self.type_name.lower(), self.title


class ClassType(CatalogEntryType):
    __slots__ = ("class_name",)

    def __init__(self, class_name: str | None = None) -> None:
        self.class_name = class_name

    @property
    def ref(self) -> Ref:
        return Ref.of("Class", self.class_name or "")

    def catalog_text(self) -> str:
        if self.class_name is None:
            raise TrueupError("the type Class names no class, so it cannot be used as a reference")
        return f"Class[{capitalize_name(self.class_name)}]"

    def accepts_single(self, other: Type) -> bool:
        return isinstance(other, ClassType) and self.class_name in (None, other.class_name)

    def identity(self) -> Hashable:
        return self.class_name

    def write(self, expanded: frozenset[str] | None) -> str:
        return "Class" if self.class_name is None else f"Class[{self.class_name}]"
