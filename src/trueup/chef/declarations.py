"""How a built-in resource is declared. Errors, `validate` and the reference page all read these."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from trueup.model.diagnostics import TrueupError

if TYPE_CHECKING:
    from trueup.chef.job import Job
    from trueup.ruby.methods import Methods

ACTION_PREFIX = "action_"


def spelled(value: object) -> str:
    """As Ruby's `to_s` has it."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


class Prop:
    """A property. Within an action it reads as a plain Python value, with any `lazy` already evaluated.

    A hash's keys are then strings. So are a list's items, unless it is `nested`.
    """

    name = ""

    def __init__(
        self,
        types: str,
        doc: str,
        *,
        default: Any = None,
        name_property: bool = False,
        aliases: Sequence[str] = (),
        equal_to: Sequence[Any] = (),
        required: bool | Sequence[str] = False,
        secret: bool = False,
        nested: bool = False,
        unsupported: bool = False,
    ) -> None:
        self.types = types.split()  # Ruby classes, `true`, `false` and `:symbols`; none allows anything
        self.doc = doc
        self.default = default  # plain, or a function of the interpreter and the resource that gives one
        self.name_property = name_property
        self.aliases = aliases
        self.equal_to = equal_to  # plain values; a Symbol counts as its name
        self.required = required  # by every action, or by those named
        self.secret = secret
        self.nested = nested
        self.unsupported = unsupported  # setting it is an error, and `doc` says why

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name.removesuffix("_")

    def __get__(self, instance: BuiltIn | None, owner: type) -> Any:
        if instance is None:
            return self
        rt, value = instance.job.rt, instance.job.value(self.name)
        if isinstance(value, dict):
            return {spelled(key): item for key, item in value.items()}
        if not isinstance(value, list) or self.nested:
            return value
        if any(isinstance(item, list | dict) or (isinstance(item, str) and "\0" in item) for item in value):
            raise TrueupError(f"'{self.name}' must be a flat list of text")
        return [rt.to_s(rt.to_ruby(item)) for item in value]


class PathProp(Prop):
    """A path, which reads as absolute and without `..`, so that `normpath` cannot change what it names."""

    def __get__(self, instance: BuiltIn | None, owner: type) -> Any:
        path = super().__get__(instance, owner)
        if instance is None or path is None:
            return path
        if not path:
            raise TrueupError(f"'{self.name}' is empty")
        path = instance.job.rt.absolute(path)
        start, parent, rest = f"{path}/".rpartition("/../")
        return os.path.join(os.path.realpath(start + parent), rest[:-1].lstrip("/")) if parent else path


class BuiltIn:
    """Subclass this, declare Props, and write a method `action_NAME` with a docstring for each action.

    An instance serves one run of one action. The class's docstring is its entry in the reference.
    """

    default_action: ClassVar[str] = "nothing"
    unsupported_actions: ClassVar[Mapping[str, str]] = {}  # each with the reason
    guards_inherit: ClassVar[Sequence[str]] = ()  # of cwd, environment, user, group, umask and login
    methods: ClassVar[Methods | None] = None  # further Ruby methods of the resource, such as `helpers`

    def __init__(self, job: Job) -> None:
        self.job = job

    @classmethod
    def properties(cls) -> dict[str, Prop]:
        members = {name: each for base in reversed(cls.__mro__) for name, each in vars(base).items()}
        return {each.name: each for each in members.values() if isinstance(each, Prop)}

    @classmethod
    def actions(cls) -> dict[str, Callable[[Any], None]]:
        names = [name for base in reversed(cls.__mro__) for name in vars(base)]
        found = {name: getattr(cls, name) for name in names if name.startswith(ACTION_PREFIX)}
        return {name.removeprefix(ACTION_PREFIX): each for name, each in found.items() if callable(each)}


class Entry(NamedTuple):
    """A line of the index of built-in resources, which lets a run import only those that it uses."""

    place: str  # "module:Class", under trueup.chef.resources
    ruby_class: str  # under Chef::Resource
    names: tuple[str, ...]  # what recipes call it
    # Classes under Chef::Provider that `provider` may name, each with its word for `Job.provider`.
    providers: Mapping[str, str | None] = {}

    def load(self) -> type[BuiltIn]:
        module, _, name = self.place.partition(":")
        declared: type[BuiltIn] = getattr(import_module(f"trueup.chef.resources.{module}"), name)
        return declared
