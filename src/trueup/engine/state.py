"""What the engine remembers between runs. It never stands in for reading the host."""

from __future__ import annotations

import json
import os
from collections.abc import Callable

from trueup.host.files import Permissions, read_file, replace_file
from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json

FORMAT = 1


class StateFile:
    """A JSON object on disk, with a format version. It is written only when it has changed."""

    def __init__(
        self,
        state_dir: str | None,
        name: str,
        warn: Callable[[str], None],
        is_sound: Callable[[Json], object],
    ) -> None:
        """Without a folder, it lives only in memory. `is_sound` judges each entry that is loaded."""
        self._is_sound = is_sound
        self._path = os.path.join(state_dir, name) if state_dir else ""
        self._saved = self._load(warn) if self._path else {}
        self.entries: dict[str, Json] = dict(self._saved or {})  # replace a value; never change one in place

    def save(self) -> None:
        if self._path and self.entries != self._saved:
            document = json.dumps({"format": FORMAT, "entries": self.entries})
            replace_file(self._path, document.encode(), Permissions(mode=0o600))
            self._saved = dict(self.entries)

    def _load(self, warn: Callable[[str], None]) -> dict[str, Json] | None:
        """None if the file is damaged, so that it is written anew."""
        stored = read_file(self._path)
        if stored is None:
            return {}
        try:
            document = Document(json.loads(stored), self._path)
            if document.required("format", int) <= FORMAT:
                entries = document.mapping("entries")
                if not all(map(self._is_sound, entries.values())):
                    raise ValueError
                return entries
        except (ValueError, FormatError):
            warn(f"{self._path} is damaged, so what it remembered is lost")
            return None
        raise FormatError(
            f"{self._path} was written by a newer trueup", hint="upgrade, or move the file away"
        )
