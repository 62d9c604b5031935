"""Entries of /etc/hosts."""

from __future__ import annotations

from collections.abc import Iterable

from trueup.resources.types.host.declaration import Host
from trueup.resources.types.records import Fields, RecordFile


class HostsFile(RecordFile[Host]):
    def parse(self, line: str) -> Fields | None:
        entry, _, comment = line.partition("#")
        if len(words := entry.split()) < 2:
            return None
        return {"ip": words[0], "name": words[1], "host_aliases": words[2:], "comment": comment.strip()}

    def format(self, fields: Fields) -> str:
        comment = fields.get("comment") and f"# {fields['comment']}"
        parts = (fields["ip"], fields["name"], " ".join(fields.get("host_aliases", ())), comment)
        return "\t".join(filter(None, parts))

    def instances(self) -> Iterable[Host]:
        return self.listing(Host.build("sample", {}))
