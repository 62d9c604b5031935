"""Why a request gets no answer. Any other TrueupError means that the request itself is wrong."""

from __future__ import annotations

from trueup.model.diagnostics import TrueupError

RESTORE = "`trueup database restore` brings a backup back"


class UnauthenticatedError(TrueupError):
    """The caller showed no valid operator's credential."""


class ForbiddenError(TrueupError):
    """The caller may not have this."""


class NotFoundError(TrueupError):
    """There is no such node, file, group, report or certificate."""


class MissingEnvironmentError(NotFoundError):
    """Stock agents tell this apart from a missing file."""


class QueryError(TrueupError):
    """A query, or a pattern in one, is wrong."""


class CodeError(TrueupError):
    """The site's code, groups or classifier failed. Asking again will not help until they change."""


class DamagedError(TrueupError):
    """Something stored cannot be read back."""

    def __init__(self, message: str, *, hint: str = RESTORE) -> None:
        super().__init__(message, hint=hint)


class UnavailableError(TrueupError):
    """The server cannot answer now, but may soon."""

    def __init__(self, message: str, *, retry_after: int = 5, hint: str | None = None) -> None:
        super().__init__(message, hint=hint)
        self.retry_after = retry_after


class DiskFullError(UnavailableError):
    """The database cannot grow."""


class NewerFormatError(UnavailableError):
    def __init__(self, what: str, found: str | int, known: str | int) -> None:
        super().__init__(
            f"a newer trueup wrote {what}: its format is {found}, and this one knows {known}",
            hint="upgrade trueup, or restore a backup made by this version",
        )


class RateLimitError(UnavailableError):
    """This caller asks too often."""
