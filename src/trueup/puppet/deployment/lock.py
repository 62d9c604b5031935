"""The lock file, which fixes what each line of a Puppetfile means."""

import json
from pathlib import Path
from typing import NamedTuple

from trueup.host.files import replace_file
from trueup.model.diagnostics import FormatError, Location
from trueup.model.documents import Document
from trueup.model.values import Json

NAME = "Puppetfile.lock.json"
FORMAT = 1


class Locked(NamedTuple):
    source: str
    asked: str | None  # the version or ref in the Puppetfile, and any `default_branch`
    version: str  # on the Forge, or a commit
    sha256: str | None = None  # of a Forge archive

    @classmethod
    def from_json(cls, data: Json, what: str) -> "Locked":
        fields = Document(data, what)
        return cls(
            fields.required("source", str),
            fields.optional("asked", str),
            fields.required("version", str),
            fields.optional("sha256", str),
        )


def read_lock(path: Path) -> dict[str, Locked]:
    """By each module's folder. Empty if there is no lock file."""
    if not path.exists():
        return {}
    try:
        lock = Document(json.loads(path.read_bytes()), str(path))
    except ValueError as error:
        hint = "resolve any merge conflict in it, or remove it and run `trueup modules install`"
        raise FormatError(f"this is not valid JSON: {error}", Location(str(path)), hint=hint) from error
    if lock.required("format", int) > FORMAT:
        raise FormatError("a later release of trueup wrote this", Location(str(path)))
    return {
        name: Locked.from_json(data, f"{name} in {path}") for name, data in lock.mapping("modules").items()
    }


def write_lock(path: Path, modules: dict[str, Locked]) -> None:
    lock = {"format": FORMAT, "modules": {name: modules[name]._asdict() for name in sorted(modules)}}
    replace_file(str(path), json.dumps(lock, indent=2).encode() + b"\n")
