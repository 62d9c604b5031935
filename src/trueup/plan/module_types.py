"""What a plan can tell of a module's type from its text. Its code is for a node to run."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Self

from trueup.model.catalog import CatalogResource
from trueup.model.refs import Ref
from trueup.model.values import Value
from trueup.plan.code import Code
from trueup.resources.attributes import Namevar
from trueup.resources.kinds import Anything
from trueup.resources.resource import Resource, StandIn

# Each of these has Ruby's form, and then Python's.
_REFRESHES = re.compile(r"def refresh\b|refreshable = True")
_ATTRIBUTE = re.compile(r"\bnew(?:param|property)\W+(\w+)|\b(\w+) = (?:Parameter|Property)\(")
_SECRET = re.compile(r"\bsensitive[ (]*(?:true\b|do\b|\{)|\bsecret=True")
# Many types hide a password only in the words of their messages, which cannot be read off their text.
_SECRET_NAME = re.compile(r"(\w+_)?(password|passwd|passphrase|secret|token|private_key)(_hash)?")


class _ModuleResource(StandIn):
    name = Namevar(Anything, "By default, the title.")
    unique = False

    @classmethod
    def build(
        cls, title: str, parameters: Mapping[str, Value], sensitive: frozenset[str] = frozenset()
    ) -> Self:
        return cls(title, dict(parameters), sensitive)

    def stands_for(self) -> Iterator[Ref]:
        """A reference may use the namevar, which could be any of the attributes."""
        yield from (Ref(self.ref.type, value) for value in self.values.values() if isinstance(value, str))


def stand_in_type(code: Code, name: str) -> type[Resource] | None:
    if "::" in name:
        return None
    return _stand_in_type(name, bool(_REFRESHES.search(code.type_source(name))))


def secret_attributes(code: Code, declaration: CatalogResource) -> frozenset[str]:
    given = declaration.parameters
    named = {name for name in given if _SECRET_NAME.fullmatch(name) and not isinstance(given[name], bool)}
    return _declared_secrets(code.type_source(declaration.ref.type.lower())) | named


@functools.cache
def _stand_in_type(name: str, refreshable: bool) -> type[Resource]:
    return type(name, (_ModuleResource,), {"type_name": name, "refreshable": refreshable})


@functools.cache
def _declared_secrets(source: str) -> frozenset[str]:
    """An attribute's declaration is taken to last until the next one's."""
    pieces = _ATTRIBUTE.split(source)
    declarations = zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
    return frozenset(ruby or python for ruby, python, text in declarations if _SECRET.search(text))
