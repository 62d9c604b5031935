"""What cookbooks have declared about each resource or provider class."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from trueup.chef.declarations import BuiltIn
from trueup.ruby.modules import RModule

if TYPE_CHECKING:
    from trueup.chef.dsl.properties import Property


@dataclass
class Kind:
    """A class's own declarations, without those that it inherits."""

    name: str | None = None
    properties: dict[str, Property] = field(default_factory=dict)
    actions: list[str] = field(default_factory=list)
    default_actions: list[str] | None = None
    is_unified: bool = True
    action_class: RModule | None = None
    built_in: type[BuiltIn] | None = None
    provider_word: str | None = None


class Kinds(dict[RModule, Kind]):
    def __missing__(self, cls: RModule) -> Kind:
        return self.setdefault(cls, Kind())

    def along(self, cls: RModule) -> Iterator[Kind]:
        """Of the class and then its ancestors."""
        return (self[each] for each in cls.ancestors() if each in self)

    def properties(self, cls: RModule) -> dict[str, Property]:
        return {name: each for kind in [*self.along(cls)][::-1] for name, each in kind.properties.items()}

    def actions(self, cls: RModule) -> list[str]:
        names = [name for kind in [*self.along(cls)][::-1] for name in kind.actions]
        return list(dict.fromkeys(["nothing", *names]))

    def default_actions(self, cls: RModule) -> list[str]:
        return next((kind.default_actions for kind in self.along(cls) if kind.default_actions), ["nothing"])

    def built_in(self, cls: RModule) -> type[BuiltIn] | None:
        return next((kind.built_in for kind in self.along(cls) if kind.built_in), None)

    def action_class(self, cls: RModule) -> RModule | None:
        return next((kind.action_class for kind in self.along(cls) if kind.action_class), None)
