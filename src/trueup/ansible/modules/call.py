"""What the controller sends to run one module, and what comes back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trueup.model.report import Event
from trueup.model.values import Json

ENTRY = "trueup.ansible.modules.entry:run_module"


class Upload(NamedTuple):
    """A file of the controller's, for `copy`, `script` and `unarchive`."""

    name: str  # its base name, for when `dest` is a directory
    checksum: str  # SHA-1, as in Ansible's results
    data: str | None  # Base64. A large file is left out until the module answers `needs_upload`


class ModuleCall(NamedTuple):
    name: str  # as `table.resolve` gave it
    arguments: Mapping[str, Json]  # rendered, but neither checked nor converted: `k=v` gives only text
    check: bool = False
    diff: bool = False
    environment: Mapping[str, str] = {}
    upload: Upload | None = None
    source: str | None = None  # the text of a role's own `library/` module
    watch: bool = False  # whether the outcome should say what to watch
    state_dir: str | None = None  # where replaced content is kept, if not in the target's usual place
    time_limit: float | None = None  # for all the programs that it starts
    background: bool = False  # only start it, for `async_status` to follow up
    defaults: Mapping[str, Json] = {}  # `module_defaults` of the modules that this one may hand over to

    def to_wire(self) -> Json:
        return {**self._asdict(), "environment": dict(self.environment), "defaults": dict(self.defaults)}

    @classmethod
    def from_wire(cls, data: Json) -> ModuleCall:
        return cls(**{**data, "upload": data["upload"] and Upload(*data["upload"])})


class Outcome(NamedTuple):
    result: dict[str, Json]  # Ansible's: `changed`, `failed`, `skipped`, `msg`, `ansible_facts`, `rc`...
    events: Sequence[Event] = ()  # what differed, with diffs if they were asked for
    triggers: Sequence[Json] = ()  # each as [name of a class in `resources.triggers`, *its fields]
    needs_upload: bool = False

    def to_wire(self) -> Json:
        return {**self._asdict(), "events": [vars(event) for event in self.events]}

    @classmethod
    def from_wire(cls, data: Json) -> Outcome:
        return cls(**{**data, "events": [Event(**event) for event in data["events"]]})
