"""References to resources, such as `File[/etc/motd]`."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from trueup.model.diagnostics import FormatError


@lru_cache(maxsize=4096)
def capitalize_name(name: str) -> str:
    """`apache::vhost` as it is written in a reference: `Apache::Vhost`."""
    return "::".join(segment.capitalize() for segment in name.removeprefix("::").split("::"))


class Ref(NamedTuple):
    """The address of a resource. `Ref.of` and `Ref.parse` give the canonical spelling."""

    type: str
    title: str

    @classmethod
    def of(cls, type_name: str, title: str) -> Ref:
        type_name = capitalize_name(type_name)
        if type_name == "Class":
            title = "main" if title.lower() in ("", "main") else capitalize_name(title)
        return cls(type_name, title)

    @classmethod
    def parse(cls, text: str) -> Ref:
        type_name, bracket, rest = text.partition("[")
        if not (type_name and bracket and rest.endswith("]")):
            raise FormatError(f"{text!r} is not a resource reference such as File[/etc/motd]")
        return cls.of(type_name, rest[:-1])

    def __str__(self) -> str:
        return f"{self.type}[{self.title}]"
