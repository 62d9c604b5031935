"""dpkg's own files: what is installed, and who holds the lock."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from trueup.host.files import read_file
from trueup.host.locks import posix_lock_holder
from trueup.model.diagnostics import TrueupError

_RETRY_SECONDS = 0.2


class Record(NamedTuple):
    name: str
    architecture: str
    version: str
    selection: str  # install, hold, deinstall or purge
    state: str
    provides: str

    @property
    def installed(self) -> bool:
        return self.state in ("installed", "triggers-awaited", "triggers-pending")

    @property
    def virtual_names(self) -> list[str]:
        return [entry.split()[0] for entry in self.provides.split(",") if entry.strip()]


def read_records(admin_dir: str) -> list[Record]:
    """The status file, with the journal of a dpkg that is running or was interrupted."""
    journal = os.path.join(admin_dir, "updates")
    entries = sorted(filter(str.isdigit, os.listdir(journal))) if os.path.isdir(journal) else []
    paths = [os.path.join(admin_dir, "status"), *(os.path.join(journal, entry) for entry in entries)]
    return parse_status(b"\n".join(read_file(path) or b"" for path in paths).decode(errors="replace"))


def parse_status(text: str) -> list[Record]:
    """Of two paragraphs about one package, the later counts."""
    paragraphs: list[dict[str, str]] = [{}]
    for field, value in re.findall(r"\n(Package|Status|Architecture|Version|Provides): (.*)", "\n" + text):
        if field == "Package":
            paragraphs.append({})
        paragraphs[-1][field] = value
    records = {(record.name, record.architecture): record for record in map(_record, paragraphs[1:])}
    return [record for record in records.values() if record.state != "not-installed"]


def _record(fields: dict[str, str]) -> Record:
    status = fields.get("Status", "").split(" ")
    architecture, version = fields.get("Architecture", ""), fields.get("Version", "")
    return Record(fields["Package"], architecture, version, status[0], status[-1], fields.get("Provides", ""))


def wait_for_locks(paths: Iterable[str], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for path in paths:
        while (holder := posix_lock_holder(path)) is not None:
            if time.monotonic() >= deadline:
                raise TrueupError(f"process {holder} still holds {path} after {seconds:g} s")
            time.sleep(_RETRY_SECONDS)
