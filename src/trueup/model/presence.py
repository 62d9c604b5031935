"""What a connected agent says about itself."""

from __future__ import annotations

from typing import NamedTuple

from trueup.model.documents import Document
from trueup.model.values import Json

WHOLE_NODE = "*"


class Pause(NamedTuple):
    """An operator's request to leave something alone for a while."""

    subject: str  # WHOLE_NODE, or a reference to a resource, a class or a defined resource
    until: float
    reason: str
    by: str

    @classmethod
    def from_wire(cls, data: Json) -> Pause:
        fields = Document(data, "a pause")
        subject, reason, by = (fields.required(name, str) for name in ("subject", "reason", "by"))
        return cls(subject, fields.number("until"), reason, by)


class Presence(NamedTuple):
    running: bool = False  # and so not to be woken
    catalog: str | None = None  # the ETag of the latest that it was given, whatever came of that
    pauses: tuple[Pause, ...] = ()

    def to_wire(self) -> Json:
        return {**self._asdict(), "pauses": [pause._asdict() for pause in self.pauses]}

    @classmethod
    def from_wire(cls, data: Json) -> Presence:
        fields = Document(data, "an agent's state")
        pauses = tuple(map(Pause.from_wire, fields.items("pauses")))
        return cls(fields.flag("running"), fields.optional("catalog", str), pauses)
