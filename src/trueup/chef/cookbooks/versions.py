"""Cookbooks' versions, and the constraints on them."""

from __future__ import annotations

import operator
import re
from typing import NamedTuple

from trueup.model.diagnostics import Location, TrueupError

_COMPARISONS = {"=": operator.eq, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def parse_version(text: str, location: Location | None = None) -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]{1,18}(\.[0-9]{1,18}){0,2}", text):
        raise TrueupError(f"'{text}' is not a version such as 1.2.3", location)
    return tuple(map(int, text.split(".")))


class Constraint(NamedTuple):
    relation: str
    version: tuple[int, ...]
    location: Location | None = None

    @classmethod
    def parse(cls, text: str, location: Location | None = None) -> Constraint:
        version = text.lstrip("<>=~ ")
        relation = text.removesuffix(version).strip() or "="
        if relation != "~>" and relation not in _COMPARISONS:
            raise TrueupError(f"'{text}' is not a constraint such as '>= 1.2'", location)
        return cls(relation, parse_version(version.strip(), location), location)

    def allows(self, version: str) -> bool:
        actual, bound = (*parse_version(version), 0, 0)[:3], (*self.version, 0, 0)[:3]
        if self.relation != "~>":
            return bool(_COMPARISONS[self.relation](actual, bound))
        fixed = max(1, len(self.version) - 1)
        return actual >= bound and actual[:fixed] == bound[:fixed]

    def __str__(self) -> str:
        return f"{self.relation} {'.'.join(map(str, self.version))}"
