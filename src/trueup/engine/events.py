"""Describes changes for people: the values, the words and the diff."""

from __future__ import annotations

from typing import Any

from trueup.engine.redaction import Redactor
from trueup.model.report import Event
from trueup.model.values import REDACTED, Json, Value
from trueup.resources.provider import DIFF_LIMIT, Change, Contents, Provider

_CONTEXT_LINES = 3


def plain(value: Value) -> Json:
    """A value as a report holds it. Bytes appear as their checksum."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, bytes):
        import hashlib

        return "{sha256}" + hashlib.sha256(value).hexdigest()
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    return str(value)


def quoted(value: Json) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(quoted, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{quoted(key)} => {quoted(item)}" for key, item in value.items()) + "}"
    return f"'{value}'" if isinstance(value, str) else "undef" if value is None else str(value).lower()


def change_event(
    provider: Provider[Any], change: Change[Any], name: str, redactor: Redactor, *, diff: bool
) -> Event:
    """The event of a successful change. It is made beforehand, while the old state can still be read."""
    wanted = change.wanted
    if name in wanted.sensitive:
        message = f"{name} changed {REDACTED} to {REDACTED}"
        return Event("success", message, name, REDACTED, REDACTED, redacted=True)
    if name in wanted.properties and wanted.properties[name].discreet:
        event = Event("success", f"{name} changed", name, REDACTED, REDACTED, redacted=True)
    else:
        previous, desired = map(plain, provider.shown(change, name))
        message = provider.describe(change, name) or _words(change, name, previous, desired)
        event = Event("success", message, name, previous, desired)
    if diff and not wanted.sensitive and (contents := provider.contents(change, name)):
        # Around an edited line are lines that the code does not manage, so nobody has marked their secrets.
        context = _CONTEXT_LINES if name == "content" else 0
        event.diff = unified_diff(contents, wanted.values.get("path") or wanted.title, redactor, context)
    return event


def _words(change: Change[Any], name: str, previous: Json, desired: Json) -> str:
    if name == "ensure" and change.current.is_absent() != change.wanted.is_absent():
        return "removed" if change.wanted.is_absent() else "created"
    if previous is None:
        return f"{name} set to {quoted(desired)}"
    return f"{name} changed {quoted(previous)} to {quoted(desired)}"


def unified_diff(contents: Contents, label: str, redactor: Redactor, context: int = _CONTEXT_LINES) -> str:
    """Secrets go first: once the lines are marked, one that spans several could not be recognised."""
    import difflib
    import io

    if max(map(len, contents)) > DIFF_LIMIT:
        return f"{label} is too large to show\n"
    if any(b"\0" in side for side in contents):
        return f"{label} is not text, so it is not shown\n"
    texts = (redactor.clean(side.decode(errors="surrogateescape")) for side in contents)
    before, after = (list(io.StringIO(text, "\n")) for text in texts)
    lines = difflib.unified_diff(before, after, f"{label} (found)", f"{label} (wanted)", n=context)
    return "".join(
        line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines
    )
