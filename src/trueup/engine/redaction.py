"""Keeps secrets out of everything that people see."""

from __future__ import annotations

from collections.abc import Iterator

from trueup.model.report import Event
from trueup.model.values import REDACTED, Json, Sensitive, Value, walk
from trueup.resources.resource import Resource

# Hiding every "1" or "no" in a whole run would garble its messages and give the secret away besides.
_SHORTEST_SECRET_ANYWHERE = 4


class Redactor:
    """The last line of defence: secret attributes are never shown, but a program may echo one back."""

    def __init__(self) -> None:
        self._secrets: set[str] = set()

    def learn(self, value: Value) -> None:
        """All of `value` is secret."""
        self._secrets.update(text for text in _spellings(value) if len(text) >= _SHORTEST_SECRET_ANYWHERE)

    def learn_from(self, resource: Resource) -> None:
        for name in resource.sensitive:
            self.learn(resource.values.get(name))

    def learn_wrapped(self, value: Value) -> bool:
        """Only the Sensitive parts of `value` are secret. Returns whether there are any."""
        parts = [part for part in walk(value) if isinstance(part, Sensitive)]
        self.learn(parts)
        return bool(parts)

    def clean(self, text: str, about: Resource | None = None) -> str:
        """The text without secrets, and without bytes that are not UTF-8. `about` adds its short secrets."""
        found = [secret for secret in self._secrets if secret in text]
        if about is not None:
            found += _spellings([about.values.get(name) for name in about.sensitive])
        if found:
            import re

            text = re.sub("|".join(map(re.escape, sorted(found, key=len, reverse=True))), REDACTED, text)
        return (
            text
            if text.isascii()
            else text.encode(errors="surrogateescape").decode(errors="backslashreplace")
        )

    def clean_event(self, event: Event, about: Resource | None = None) -> None:
        event.message = self.clean(event.message, about)
        event.previous, event.desired = self._clean_value(event.previous), self._clean_value(event.desired)
        event.diff = self._clean_value(event.diff)

    def _clean_value(self, value: Json) -> Json:
        if isinstance(value, list):
            return [self._clean_value(item) for item in value]
        if isinstance(value, dict):
            return {self._clean_value(key): self._clean_value(item) for key, item in value.items()}
        return self.clean(value) if isinstance(value, str) else value


def _spellings(value: Value) -> Iterator[str]:
    """Each piece of text in the value, as it is and as messages quote it. A hash's keys are not secret."""
    if isinstance(value, Sensitive):
        yield from _spellings(value.unwrap())
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _spellings(item)
    elif isinstance(value, bytes):
        yield from _spellings(value.decode(errors="surrogateescape"))
    elif isinstance(value, (str, int)) and not isinstance(value, bool) and (text := str(value).strip()):
        yield from (text, repr(text)[1:-1], text.replace("'", "'\"'\"'"))
