"""The attributes that a type declares. They are its only schema, for validation and for the manual."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from trueup.model.values import Value
from trueup.resources.kinds import Anything, Kind

if TYPE_CHECKING:
    from trueup.resources.resource import Resource

T = TypeVar("T")
V = TypeVar("V")


class Attribute(Generic[T]):
    """Read on a resource, an attribute gives its value. None means that it is not set, so not managed.

    Its name is the one that it is assigned to, less a trailing underscore: `pass_` declares `pass`.
    """

    def __init__(self, kind: Kind[Any], doc: str, default: Value = None, *, secret: bool = False) -> None:
        self.name = ""
        self.kind = kind
        self.doc = doc
        self.default = default  # already in normal form
        self.secret = secret  # redacted even when it is not given as Sensitive

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name.removesuffix("_")

    def __get__(self, resource: Resource, owner: type | None = None) -> T:
        value: T = resource.values.get(self.name) if resource else self  # type: ignore[assignment]
        return value


class Namevar(Attribute[T]):
    """Identifies the resource on the host. It defaults to the title."""

    def __init__(self, kind: Kind[T], doc: str) -> None:
        super().__init__(kind, doc)


class Parameter(Attribute[T]):
    """Says how to manage the resource. It is never compared with the host."""

    @overload
    def __init__(self: Parameter[V | None], kind: Kind[V], doc: str, *, secret: bool = False) -> None: ...
    @overload
    def __init__(self: Parameter[V], kind: Kind[V], doc: str, *, default: V) -> None: ...
    def __init__(self, kind: Kind[Any], doc: str, *, default: Value = None, secret: bool = False) -> None:
        super().__init__(kind, doc, default, secret=secret)


class Property(Attribute["T | None"]):
    """A part of the host's state, which is read, compared and corrected.

    `matches(wanted, current)` says whether nothing needs to change. The values of a `discreet` property
    are not secret as such, but often hold passwords, so they appear only in a diff.
    """

    def __init__(
        self,
        kind: Kind[T],
        doc: str,
        *,
        default: T | None = None,
        secret: bool = False,
        discreet: bool = False,
        matches: Callable[[Any, Any], bool] = operator.eq,
    ) -> None:
        super().__init__(kind, doc, default, secret=secret)
        self.discreet = discreet
        self.matches = matches


class Ignored(Attribute[Any]):
    """Accepted and without effect, because Puppet too ignores it on Linux. `doc` says why."""

    def __init__(self, doc: str) -> None:
        super().__init__(Anything, doc)


class Unsupported(Attribute[Any]):
    """Compiles, because Puppet has it, but fails the resource when applied. `doc` says why."""

    def __init__(self, doc: str) -> None:
        super().__init__(Anything, doc)
