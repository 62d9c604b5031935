"""The module `getent`."""

from __future__ import annotations

from trueup.ansible.modules.arguments import Bool, Str, default, optional, required
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json

_NO_SUCH_KEY = 2


class Getent(Module):
    """Gives the entries of a name service's database, as the fact `getent_DATABASE`."""

    database = required(Str)
    key = optional(Str)
    service = optional(Str)
    split = optional(Str)
    fail_key = default(Bool, True)

    def run(self) -> None:
        service = [f"--service={self.service}"] if self.service else []
        done = self.task.run(
            "getent", *service, "--", self.database, *([] if self.key is None else [self.key])
        )
        entries: dict[str, Json] = {str(self.key): None}
        if done.status != _NO_SUCH_KEY:
            entries = self._parse(done.check().stdout)
        elif self.fail_key:
            raise TrueupError(f"{self.database} has no entry {self.key}")
        self.result["ansible_facts"] = {f"getent_{self.database}": entries}

    def _parse(self, text: str) -> dict[str, Json]:
        """A name that recurs has a list of its entries."""
        separator = self.split or (":" if self.database in ("passwd", "shadow", "group", "gshadow") else None)
        entries: dict[str, list[list[str]]] = {}
        for name, *fields in (line.split(separator) for line in text.splitlines() if line.strip()):
            entries.setdefault(name, []).append(fields)
        return {name: each if each[1:] else each[0] for name, each in entries.items()}
