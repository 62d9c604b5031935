"""What `trueup validate` checks in templates and in modules' Ruby, without running them."""

from __future__ import annotations

from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.ruby.sources import CodeCache


def check_file(path: str) -> list[Diagnostic]:
    """The faults of an .erb or .rb file."""
    try:
        with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
            CodeCache().check(file.read(), path, template=not path.endswith(".rb"))
    except OSError as error:
        return [Diagnostic(f"cannot be read: {error.strerror}", Location(path))]
    except TrueupError as error:
        return [error.diagnostic]
    return []
