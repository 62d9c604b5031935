"""The base of types that exist as soon as anything about them is managed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from trueup.model.values import Value
from trueup.resources.attributes import Property
from trueup.resources.kinds import OneOf
from trueup.resources.resource import Resource

E = TypeVar("E", bound="Ensurable")


class Ensurable(Resource):
    ensure = Property(OneOf("present", "absent"), "Whether it exists. Any other property implies `present`.")

    @classmethod
    def build(
        cls: type[E], title: str, parameters: Mapping[str, Value], sensitive: frozenset[str] = frozenset()
    ) -> E:
        resource = super().build(title, parameters, sensitive)
        if any(parameters.get(name) is not None for name in cls.properties):
            resource.values.setdefault("ensure", "present")
        return resource
