"""A reference changes slightly when it is passed as a parameter of a class or a defined type."""

from __future__ import annotations

from trueup.model.values import Value
from trueup.puppet.types.references import ClassType, ResourceType

CHANGEABLE = frozenset({ResourceType, ClassType, list})


class PassedReference(ResourceType):
    """It reads `File[/a]`, without quotes, and is a `Type[Resource]` even if it refers to a class."""

    __slots__ = ()

    def __str__(self) -> str:
        return str(self.ref)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ResourceType) and self.identity() == other.identity()

    def __hash__(self) -> int:
        return hash((ResourceType, self.identity()))


def as_passed(value: Value) -> Value:
    if type(value) is list:
        return value if CHANGEABLE.isdisjoint(map(type, value)) else list(map(as_passed, value))
    if (type(value) is ResourceType and value.title) or (type(value) is ClassType and value.class_name):
        return PassedReference(*value.ref)
    return value
