"""Compiled Ruby, kept by content in memory and on disk."""

from __future__ import annotations

import os


class CodeCache:
    def __init__(self, directory: str | os.PathLike[str] | None = None) -> None:
        self._directory = directory
