"""The base of every provider: how one type is read and written on one kind of system.

A provider never prints and never sees noop: under noop, `write` and `refresh` are not called. Any method
may raise TrueupError or OSError, which fails the resources that it was given.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from trueup.model.diagnostics import UnsupportedError
from trueup.resources.resource import Resource

if TYPE_CHECKING:
    from trueup.model.values import Value
    from trueup.resources.context import Context
    from trueup.resources.triggers import Trigger

R = TypeVar("R", bound=Resource)

DIFF_LIMIT = 1 << 20  # no diff is made of more bytes than this, so `Contents` may stop just past it


class Change(Generic[R]):
    """A resource that is out of sync, and the names of the properties that differ."""

    __slots__ = ("current", "properties", "wanted")

    def __init__(self, wanted: R, current: R, properties: Sequence[str]) -> None:
        self.wanted = wanted
        self.current = current
        self.properties = properties

    def __contains__(self, name: str) -> bool:
        return name in self.properties


class Failure(NamedTuple):
    """One resource of a batch could not be read or written. With `property`, its other changes were made."""

    resource: Resource
    message: str
    property: str | None = None


class Contents(NamedTuple):
    """The bytes before and after a change, for the engine to make a diff of."""

    before: bytes
    after: bytes


class Provider(Generic[R]):
    """One instance serves a whole run. This base manages nothing, and serves types that have no provider."""

    name: ClassVar[str] = ""  # as written in `provider => ...`
    commands: ClassVar[Sequence[str]] = ()  # programs without which it cannot work
    lacks: ClassVar[frozenset[str]] = frozenset()  # attributes that it cannot honour; they fail by name

    def __init__(self, context: Context) -> None:
        self.context = context

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        """The suitable provider with the highest number is the default. None: used only when named."""
        return 0

    @classmethod
    def unsuitable(cls, context: Context) -> str | None:
        """Why it cannot work here now. It is asked again after other resources have changed the host."""
        missing = [command for command in cls.commands if not context.which(command)]
        return f"the command {missing[0]} is missing" if missing else None

    def reads_ahead(self, resource: R) -> bool:
        """Whether it may be read early, in bulk and unresolved. A change to the host drops the reading."""
        return False

    def batches(self, resource: R) -> bool:
        """Whether it may be read and written together with its neighbours, if none depends on another."""
        return False

    def resolve(self, resource: R) -> R:
        """The wanted state, completed with what can be known only now, such as a source's checksum."""
        return resource

    def expand(self, resource: R) -> Iterable[Resource]:
        """Parts of the resource that can be known only now. They are applied right after it, in order.

        Leave out what the catalog manages, or give the catalog's own resource to have it applied now.
        """
        return ()

    def read(self, wanted: Sequence[R]) -> Iterable[R | Failure]:
        """For each resource, in order, its `found(...)` state or a Failure. Changes nothing."""
        return [resource.found() for resource in wanted]

    def in_sync(self, name: str, wanted: R, current: R) -> bool:
        return wanted.properties[name].matches(wanted.values[name], current.values.get(name))

    def differences(self, wanted: R, current: R) -> Sequence[str]:
        """The properties to change. Creating or removing a resource is a change of `ensure` alone."""
        names: Iterable[str] = wanted.properties
        if wanted.is_absent() or current.is_absent():
            names = ("ensure",)
        values = wanted.values
        return [
            name for name in names if values.get(name) is not None and not self.in_sync(name, wanted, current)
        ]

    def shown(self, change: Change[R], name: str) -> tuple[Value, Value]:
        """The old and the new value of one property, as a report may hold them."""
        return change.current.values.get(name), change.wanted.values.get(name)

    def describe(self, change: Change[R], name: str) -> str | None:
        """Own words for the change of one property, such as "ran". Not asked for a sensitive one."""
        return None

    def contents(self, change: Change[R], name: str) -> Contents | None:
        """What to show as the diff of one property. Asked before `write`, and only if diffs are on."""
        return None

    def write(self, changes: Sequence[Change[R]]) -> Iterable[Failure]:
        """Makes the changes, and names each resource that failed."""
        raise UnsupportedError(f"the provider {self.name} cannot change anything")

    def absorbs_refresh(self, change: Change[R]) -> bool:
        """Whether the change makes a refresh needless, as starting a service makes a restart."""
        return False

    def refresh(self, resource: R) -> None:
        """Reacts to a change in what the resource subscribes to. Only for a `refreshable` type."""

    def watch(self, resource: R) -> Iterable[Trigger]:
        """What to observe for signs of drift. With none, only whole runs check the resource."""
        return ()

    def instances(self) -> Iterable[R]:
        """All that exist on the host, for `trueup resource TYPE` and for purging."""
        raise UnsupportedError("resources of this type cannot be listed")

    def forget(self) -> None:
        """The host has changed: drop whatever was cached about it."""

    def close(self) -> None:
        """The run is over."""


class ProviderWithChores(Provider[R]):
    """One whose reading can leave tidying up to be done. That is not a change of the resource."""

    def has_chores(self, resource: R) -> bool:
        raise NotImplementedError

    def do_chores(self, resource: R) -> None:
        """Called before `write`, and like it never under noop."""
        raise NotImplementedError
