"""Puts into words how two versions of a resource differ. No secret gets past this."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping

from trueup.engine.events import unified_diff
from trueup.engine.redaction import Redactor
from trueup.model.catalog import CatalogResource
from trueup.model.refs import Ref
from trueup.model.values import REDACTED, Value, to_wire
from trueup.plan.document import Change, Detail
from trueup.plan.prospect import Content, Item
from trueup.puppet.hiera.stand_ins import STAND_IN
from trueup.resources.provider import Contents

MAX_VALUE_CHARACTERS = 400
MAX_DIFF_CHARACTERS = 16_000
MAX_DETAILS = 50  # of one resource

_NOTHING = Item({}, frozenset())
_HIDDEN_CHANGE = f"{REDACTED}, another value"


class Wording:
    """For one node. It knows the Sensitive values of both catalogs, and hides them wherever they recur."""

    def __init__(self, resources: Iterable[CatalogResource]) -> None:
        self._redactor = Redactor()
        given = (value for resource in resources for value in resource.parameters.values())
        self._redactor.learn_wrapped([value for value in given if not isinstance(value, str | int)])

    def clean(self, text: str) -> str:
        return re.sub(STAND_IN, REDACTED, self._redactor.clean(text))

    def changes(self, before: Mapping[Ref, Item], after: Mapping[Ref, Item]) -> Iterator[tuple[Ref, Change]]:
        for ref, item in after.items():
            old = before.get(ref)
            details = self._details(old or _NOTHING, item)
            if details or old is None:
                yield ref, Change(self.clean(str(ref)), "changed" if old else "added", details)
        yield from ((ref, Change(self.clean(str(ref)), "unmanaged")) for ref in before if ref not in after)

    def diff(self, name: str, before: bytes, after: bytes) -> Detail:
        lines = unified_diff(Contents(before, after), "it", self._redactor)
        if not lines:
            return Detail(name, REDACTED, _HIDDEN_CHANGE) if before != after else Detail(name, None, '""')
        if not lines.startswith("---"):
            return Detail(name, _described(before) if before else None, _described(after))
        return Detail(name, diff=_shortened(self.clean(lines.split("\n", 2)[2]), MAX_DIFF_CHARACTERS))

    def _details(self, old: Item, new: Item) -> tuple[Detail, ...]:
        names = differing_attributes(old, new)
        hidden = old.hidden | new.hidden
        details = [
            self._detail(name, old.attributes.get(name), new.attributes.get(name), is_hidden=name in hidden)
            for name in names[:MAX_DETAILS]
        ]
        if len(names) > MAX_DETAILS:
            details.append(Detail("and more", after=f"{len(names) - MAX_DETAILS} differences"))
        return tuple(details)

    def _detail(self, name: str, before: Value, after: Value, *, is_hidden: bool) -> Detail:
        name = self.clean(name)
        if is_hidden:
            texts = [None if value is None else REDACTED for value in (before, after)]
        elif after is not None and (sides := _as_lines(before, after)):
            return self.diff(name, *sides)
        else:
            texts = [None if value is None else self._text(value) for value in (before, after)]
        return Detail(name, texts[0], _HIDDEN_CHANGE if texts[0] == texts[1] else texts[1])

    def _text(self, value: Value) -> str:
        if isinstance(value, Content):
            return "a file"
        text = json.dumps(self._cleaned(to_wire(value)), ensure_ascii=False)
        return _shortened(self.clean(text), MAX_VALUE_CHARACTERS)

    def _cleaned(self, data: Value) -> Value:
        """Before it is quoted, after which a secret might not be recognised."""
        if isinstance(data, dict):
            return {self.clean(key): self._cleaned(item) for key, item in data.items()}
        if isinstance(data, list):
            return [self._cleaned(item) for item in data]
        return self.clean(data) if isinstance(data, str) else data


def differing_attributes(old: Item, new: Item) -> list[str]:
    return [name for name in {**new.attributes, **old.attributes} if not _is_same(name, old, new)]


def _is_same(name: str, old: Item, new: Item) -> bool:
    before, after = old.attributes.get(name), new.attributes.get(name)
    if isinstance(before, Content) or isinstance(after, Content):
        return bool(before == after)
    # `==` alone takes 1 for true, and `repr` alone takes any two secrets in a Deferred for the same.
    if before == after and repr(before) == repr(after):
        return True
    # Spellings that the type takes for the same, such as the modes 644 and 0644.
    meant = [item.step.resource.values.get(name) for item in (old, new) if item.step]
    return len(meant) == 2 and isinstance(meant[0], str | bool) and repr(meant[0]) == repr(meant[1])


def _as_lines(before: Value, after: Value) -> tuple[bytes, bytes] | None:
    """Both values as bytes, if they are better shown as a diff."""
    values = before, after
    if not all(isinstance(value, Content | str | bytes | None) for value in values):
        return None
    if not any(isinstance(value, Content | bytes) or "\n" in (value or "") for value in values):
        return None
    return _bytes(before), _bytes(after)


def _bytes(value: Content | str | bytes | None) -> bytes:
    if isinstance(value, Content):
        return value.read()
    return value.encode(errors="surrogateescape") if isinstance(value, str) else value or b""


def _described(content: bytes) -> str:
    return f"{len(content):,} bytes with the SHA-256 {hashlib.sha256(content).hexdigest()[:12]}"


def _shortened(text: str, limit: int) -> str:
    """The digest keeps texts that differ only in the part that is left out from being grouped as one."""
    if len(text) <= limit:
        return text
    mark = hashlib.sha256(text[limit:].encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{text[:limit]} ... and {len(text) - limit:,} more characters ({mark})"
