"""The node's own record of drift: one line of JSON each, in two files that take turns."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from trueup.model.diagnostics import FormatError, Location, TrueupError
from trueup.model.documents import Document
from trueup.model.drift import Drift, drifts_in
from trueup.model.report import Report

FORMAT = 1
MAX_FILE_BYTES = 8 * 1024 * 1024


class DriftJournal:
    def __init__(self, state_dir: str) -> None:
        self._path = os.path.join(state_dir, "drift.jsonl")
        self._older = f"{self._path}.1"

    def record(self, report: Report) -> None:
        # Each starts with a line feed, so that one which a crash cut short cannot spoil the next.
        text = "".join(
            "\n" + json.dumps({"format": FORMAT, **drift.to_wire()}) for drift in drifts_in(report)
        )
        if text:
            with open(os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "w") as file:
                file.write(text)
                full = file.tell() > MAX_FILE_BYTES
            if full:
                os.replace(self._path, self._older)

    def overwritten(self, prefix: str) -> bytes:
        """The content that a repair replaced. `prefix` is the start of the entry's id."""
        from trueup.host.backups import Backups

        found = [drift for drift in self.entries() if drift.id.startswith(prefix)]
        if len(found) != 1:
            raise TrueupError(
                f"{len(found)} entries of this host's journal start with {prefix}",
                hint="on the node that drifted, `trueup drift --local` lists them",
            )
        if found[0].kept is None:
            raise TrueupError(f"no content was kept when {found[0].resource} drifted")
        backups = Backups(os.path.dirname(self._path))
        return backups.content(backups.find(found[0].kept))

    def entries(self) -> Iterator[Drift]:
        """Oldest first."""
        for path in (self._older, self._path):
            with suppress(FileNotFoundError), open(path, "rb") as file:
                for line in file:
                    written_in = FORMAT
                    with suppress(ValueError, FormatError):  # blank, cut short or damaged
                        entry = json.loads(line)
                        written_in = Document(entry, path).required("format", int)
                        if written_in == FORMAT:
                            yield Drift.from_wire(entry)
                    if written_in > FORMAT:
                        raise FormatError("a later release of trueup wrote this", Location(path))
