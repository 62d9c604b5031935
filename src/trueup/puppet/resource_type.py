"""What the compiler needs to know about a type of resource that a node can apply."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from trueup.model.values import Value

RELATIONSHIPS = ("before", "require", "notify", "subscribe")
# A container hands these down to what it holds.
INHERITED_METAPARAMETERS = ("noop", "schedule", "audit", "alias", "loglevel", "tag", "stage")
METAPARAMETERS = frozenset(RELATIONSHIPS + INHERITED_METAPARAMETERS)


class ResourceType(NamedTuple):
    name: str  # in lower case
    attributes: frozenset[str]  # parameters and properties, but no metaparameters
    key_attributes: tuple[str, ...] = ("name",)  # the namevars
    # The attributes that a title implies, or None if it matches no title pattern.
    # Without this function, a title is the value of the only namevar.
    parse_title: Callable[[str], Mapping[str, Value] | None] | None = None
    isomorphic: bool = True  # whether two resources with the same keys are the same thing; false for `exec`
    # For a type that takes `provider` only if some module holds one. Finding none means trying every module.
    has_providers: Callable[[], bool] | None = None

    def has_attribute(self, name: str) -> bool:
        if name in self.attributes:
            return True
        return name == "provider" and self.has_providers is not None and self.has_providers()
