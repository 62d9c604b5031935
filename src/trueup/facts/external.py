"""External facts: the data files and programs in `facts.d` folders."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from trueup.facts.collection import EXTERNAL_WEIGHT, Facts
from trueup.facts.deadline import Attempt, Overdue
from trueup.host.commands import Command, run
from trueup.model.diagnostics import Diagnostic, LimitError, Location, TrueupError

ParseYaml = Callable[[str, str], Any]  # the text, and its file's name for messages

_MAX_BYTES = 16 << 20
_LEFTOVERS = (".bak", ".orig")
_WINDOWS_PROGRAMS = (".bat", ".cmd", ".com", ".exe", ".ps1")
_GRACE_SECONDS = 5  # for a program that has timed out to be ended


def add_external_facts(facts: Facts, folders: Iterable[str], parse_yaml: ParseYaml | None) -> None:
    found: dict[str, Any] = {}
    for path in (path for folder in folders for path in _files(folder)):
        try:
            attempt = Attempt(partial(_read, path, parse_yaml or _refuse_yaml, facts.time_limit))
            values = attempt.result(facts.time_limit + _GRACE_SECONDS)
        except (Overdue, OSError, RecursionError, TrueupError, ValueError) as error:
            facts.warn(Diagnostic(f"no facts from this file: {_reason(error)}", Location(path), "warning"))
        else:
            found.update((str(name).lower(), value) for name, value in values.items())
    for name, value in found.items():
        facts.add_value(name, value, weight=EXTERNAL_WEIGHT)


def _files(folder: str) -> list[str]:
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    paths = (os.path.join(folder, name) for name in names if not name.startswith("."))
    return [
        path for path in paths if os.path.isfile(path) and not path.endswith(_LEFTOVERS + _WINDOWS_PROGRAMS)
    ]


def _read(path: str, parse_yaml: ParseYaml, time_limit: float) -> dict[Any, Any]:
    extension = os.path.splitext(path)[1].lower()
    if extension in (".txt", ".json", ".yaml"):
        with open(path, "rb") as file:
            text = _decode(file.read(_MAX_BYTES + 1))
        return _parse_file(text, path, parse_yaml)
    if os.access(path, os.X_OK):
        output = run(Command([path], timeout=time_limit, keep_locale=True)).check().stdout_bytes
        return _parse_output(_decode(output), path, parse_yaml)
    return {}


def _decode(data: bytes) -> str:
    if len(data) > _MAX_BYTES:
        raise LimitError(f"it gives more than {_MAX_BYTES >> 20} MiB")
    return data.decode("utf-8-sig")


def _parse_file(text: str, path: str, parse_yaml: ParseYaml) -> dict[Any, Any]:
    if path.lower().endswith(".txt"):
        return _assignments(text)
    values = _json(text) if path.lower().endswith(".json") else parse_yaml(text, path)
    if not isinstance(values, (dict, type(None))):
        raise TrueupError("it should hold a mapping of names to values")
    return values or {}


def _parse_output(text: str, path: str, parse_yaml: ParseYaml) -> dict[Any, Any]:
    """A program does not say which format it prints, so its first line decides."""
    first = next((line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"), "=")
    if first.startswith("{"):
        return dict(_json(text))
    if "=" in first.partition(":")[0]:
        return _assignments(text)
    values = parse_yaml(text, path)
    return values if isinstance(values, dict) else _assignments(text)


def _assignments(text: str) -> dict[str, str]:
    lines = (line.partition("=") for line in text.splitlines() if not line.startswith("#"))
    return {name: value for name, _, value in lines if name and value}


def _json(text: str) -> Any:
    import json

    return json.loads(text)


def _refuse_yaml(text: str, path: str) -> Any:
    raise TrueupError("YAML cannot be read here; use JSON or name=value lines")


def _reason(error: Exception) -> str:
    reasons = {
        Overdue: "it timed out",
        UnicodeDecodeError: "it is not UTF-8",
        RecursionError: "it nests too deep",
    }
    return reasons.get(type(error)) or str(error)
