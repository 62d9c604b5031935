"""Entries of a known_hosts file."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from trueup.resources.types.records import Fields, RecordFile
from trueup.resources.types.sshkey.declaration import Sshkey


class KnownHosts(RecordFile[Sshkey]):
    def parse(self, line: str) -> Fields | None:
        words = line.split(maxsplit=2)
        if len(words) < 3 or line.startswith(("#", "@")):  # "@" marks an authority or a revoked key
            return None
        name, *aliases = words[0].split(",")
        return {"name": name, "host_aliases": aliases, "type": words[1], "key": words[2]}

    def format(self, fields: Fields) -> str:
        return (
            f"{','.join([fields['name'], *fields.get('host_aliases', ())])} {fields['type']} {fields['key']}"
        )

    def key(self, fields: Fields) -> Hashable:
        return fields["name"], fields.get("type")

    def title(self, fields: Fields) -> str:
        return f"{fields['name']}@{fields['type']}"

    def instances(self) -> Iterable[Sshkey]:
        return self.listing(Sshkey.build("sample", {}))
