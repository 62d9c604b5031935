"""What travels with a catalog for a node that has a playbook or a run list. docs/agent.md has the routes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json

# The folders of an environment. Each cookbook and each data bag is a part; each of the others is one whole.
PLAYBOOKS = "playbooks"
COOKBOOKS = ("berks-cookbooks", "cookbooks", "site-cookbooks")  # of two with one name, the later wins
ROLES, ENVIRONMENTS, DATA_BAGS = "roles", "environments", "data_bags"

MAX_FILE_BYTES = 128 << 20  # also of all the files in one request


class PlaybookAssignment(NamedTuple):
    name: str
    groups: Sequence[str]
    variables: Mapping[str, Json]


class ChefAssignment(NamedTuple):
    run_list: Sequence[str]
    environment: str
    attributes: Mapping[str, Json]
    shared_attributes: Sequence[str]


class Manifest(NamedTuple):
    """What to run, and the parts that the node may fetch for it."""

    parts: Mapping[str, str]  # by folder: the SHA-256 of its listing
    playbook: PlaybookAssignment | None = None
    chef: ChefAssignment | None = None

    def to_wire(self) -> Json:
        playbook, chef = (each and each._asdict() for each in (self.playbook, self.chef))
        return {"parts": self.parts, "playbook": playbook, "chef": chef}

    @classmethod
    def from_wire(cls, data: Json) -> Manifest:
        fields = Document(data, "the catalog's bundle")
        manifest = cls({_path(name): _checksum(text) for name, text in fields.mapping("parts").items()})
        if fields.raw("playbook") is not None:
            given = Document(fields.raw("playbook"), "the playbook")
            name = _path(given.required("name", str))
            playbook = PlaybookAssignment(name, given.strings("groups"), given.mapping("variables"))
            manifest = manifest._replace(playbook=playbook)
        if fields.raw("chef") is not None:
            given = Document(fields.raw("chef"), "the run list")
            environment, shared = given.required("environment", str), given.strings("shared_attributes")
            chef = ChefAssignment(given.strings("run_list"), environment, given.mapping("attributes"), shared)
            manifest = manifest._replace(chef=chef)
        return manifest


class Listed(NamedTuple):
    """One file of a part. A listing is a JSON array of these, each an array."""

    path: str
    checksum: str  # SHA-256
    mode: int
    size: int

    @classmethod
    def from_wire(cls, data: Json) -> Listed:
        if not (isinstance(data, list) and [type(field) for field in data] == [str, str, int, int]):
            raise FormatError("a bundle's listing is malformed")
        return cls(_path(data[0]), _checksum(data[1]), data[2] & 0o777, data[3])


def _path(text: str) -> str:
    if "\0" in text or {"", ".", ".."} & set(text.split("/")):
        raise FormatError(f"a bundle's file cannot be named {text!r}")
    return text


def _checksum(text: Json) -> str:
    if not (isinstance(text, str) and re.fullmatch("[0-9a-f]{64}", text)):
        raise FormatError(f"{text!r} in a bundle is not a SHA-256")
    return text
