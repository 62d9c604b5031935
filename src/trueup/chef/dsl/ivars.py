"""Chef's objects keep their state in instance variables, which cookbooks read and set too."""

from __future__ import annotations

from collections.abc import Callable

from trueup.ruby.methods import Function
from trueup.ruby.values import UNSET, RObject, Value


def ivars(owner: RObject) -> dict[str, Value]:
    if owner.ivars is None:
        owner.ivars = {}
    return owner.ivars


def declare_accessors(declare: Callable[..., Callable[[Function], Function]], *names: str) -> None:
    """`name`, `name value` and `name = value`, by a table's `method` or `singleton`."""
    for name in names:
        declare(name, f"{name}=")(_accessor(f"@{name}"))


def _accessor(key: str) -> Function:
    def access(rt: object, self: RObject, value: Value = UNSET) -> Value:
        if value is not UNSET:
            ivars(self)[key] = value
        return ivars(self).get(key)

    return access
