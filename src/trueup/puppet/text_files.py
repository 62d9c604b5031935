"""Turns the files that people edit into text."""

from __future__ import annotations

import codecs

from trueup.model.diagnostics import Location, TrueupError


def as_text(path: str, content: bytes) -> str:
    """Less any byte-order mark. Stray bytes are kept, as a template in Latin-1 needs.

    A template in UTF-16 would then seem to have no tags, and reach the node as it is.
    """
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise TrueupError("this file is UTF-16, not UTF-8: save it as UTF-8", Location(path))
    return content.decode("utf-8-sig", "surrogateescape")
