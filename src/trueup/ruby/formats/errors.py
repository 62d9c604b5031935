"""How the formats refuse their input."""

from __future__ import annotations

from trueup.model.diagnostics import LimitError, Location, TrueupError

MAX_TEXT_LENGTH = 100_000_000


class ValueFault(TrueupError):
    """Input that Ruby refuses too. `ruby_class` names the exception that Ruby code would rescue."""

    def __init__(
        self, message: str, ruby_class: str = "ArgumentError", location: Location | None = None
    ) -> None:
        super().__init__(message, location)
        self.ruby_class = ruby_class


def check_text_length(length: int) -> int:
    """Refuse a string before the memory for it is taken."""
    if length > MAX_TEXT_LENGTH:
        raise LimitError(f"a string would pass the limit of {MAX_TEXT_LENGTH:,} characters")
    return length
