"""How a built-in resource is declared. Errors, `validate` and the reference page all read these."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby
    from trueup.chef.job import Job
    from trueup.ruby.methods import Methods
    from trueup.ruby.values import Value

ACTION_PREFIX = "action_"


class Prop:
    """A property. Within an action it reads as a plain Python value, with any `lazy` already evaluated."""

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
        coerce: Callable[[ChefRuby, Value], Value] | None = None,
        secret: bool = False,
        unsupported: bool = False,
    ) -> None:
        self.types = types.split()  # Ruby classes, `true`, `false` and `:symbols`; none allows anything
        self.doc = doc
        self.default = default  # plain, or a function of the interpreter and the resource that gives one
        self.name_property = name_property
        self.aliases = aliases
        self.equal_to = equal_to  # plain values; a Symbol counts as its name
        self.required = required  # by every action, or by those named
        self.coerce = coerce  # from Ruby's value to Ruby's value, before the checks
        self.secret = secret
        self.unsupported = unsupported  # setting it is an error, and `doc` says why

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name.removesuffix("_")

    def __get__(self, instance: BuiltIn | None, owner: type) -> Any:
        return self if instance is None else instance.job.value(self.name)


class BuiltIn:
    """Subclass this, declare Props, and write a method `action_NAME` with a docstring for each action.

    An instance serves one run of one action. The class's docstring is its entry in the reference.
    """

    default_action: ClassVar[str] = "nothing"
    unsupported_actions: ClassVar[Mapping[str, str]] = {}  # each with the reason
    guards_inherit: ClassVar[Sequence[str]] = ()  # of cwd, environment, user, group and umask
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
