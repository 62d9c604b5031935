"""What a compile has to say: its log, and the error that ends it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable

from trueup.model.diagnostics import Diagnostic, LimitError, Location, TrueupError
from trueup.model.values import REDACTED
from trueup.puppet.context import BreakIteration
from trueup.puppet.evaluator.calls import Next, Return
from trueup.puppet.evaluator.places import current_location, locations_of
from trueup.puppet.options import Strictness
from trueup.puppet.recorder import Recorder

FAILURES = (
    TrueupError,
    RecursionError,
    MemoryError,
    OverflowError,
    UnicodeEncodeError,
    BreakIteration,
    Next,
    Return,
)

_MOST_CALLERS = 12
_MOST_MESSAGES = 10_000


class Messages:
    def __init__(
        self, recorder: Recorder, strictness: Strictness, listener: Callable[[Diagnostic], None] | None
    ) -> None:
        self.logged: list[Diagnostic] = []
        self._recorder = recorder
        self._strictness = strictness
        self._listener = listener
        self._said: set[tuple[str, Location | None]] = set()

    def log(
        self, severity: str, message: str, location: Location | None = None, *, once: bool = False
    ) -> None:
        if once:
            if (message, location) in self._said:
                return
            self._said.add((message, location))
        if len(self.logged) > _MOST_MESSAGES:
            return
        if len(self.logged) == _MOST_MESSAGES:
            severity, message = "warning", f"messages past the limit of {_MOST_MESSAGES:,} are dropped"
        entry = Diagnostic(self._redacted(message), location or current_location(with_column=False), severity)
        self.logged.append(entry)
        if self._listener:
            self._listener(entry)

    def strict(self, message: str, location: Location | None = None) -> None:
        if self._strictness == "error":
            raise TrueupError(message, location, hint="--strict warning allows this")
        if self._strictness == "warning":
            self.log("warning", message, location, once=True)

    def report(self, findings: Iterable[Diagnostic]) -> None:
        """What the parser found to say about a file."""
        for finding in findings:
            if finding.severity == "strict":
                self.strict(finding.message, finding.location)
            else:
                self.log(finding.severity, finding.message, finding.location, once=True)

    def explain(self, failure: BaseException, outermost: Location | None) -> TrueupError:
        """The error for a person: with its place and its callers, and without secrets."""
        error = _as_error(failure)
        places = [*error.callers, *locations_of(failure, _MOST_CALLERS), *filter(None, [outermost])]
        if error.location is None and places:
            error.location = places.pop(0)
        error.callers = [
            place for place in places if error.location is None or place[:2] != error.location[:2]
        ]
        error.message = self._redacted(error.message)
        error.args = (error.message,)
        if error.location and error.source_line is None:
            error.source_line = self._line_at(error.location)
        return error

    def _line_at(self, location: Location) -> str | None:
        if location.line and location.file.endswith((".pp", ".epp")):
            with contextlib.suppress(TrueupError, IndexError):
                content = self._recorder.read_file(location.file) or b""
                return content.decode("utf-8-sig", "replace").split("\n")[location.line - 1] or None
        return None

    def _redacted(self, text: str) -> str:
        for secret in sorted(self._recorder.secrets, key=len, reverse=True):
            text = text.replace(secret, REDACTED)
        return text


def _as_error(failure: BaseException) -> TrueupError:
    match failure:
        case TrueupError():
            return failure
        case RecursionError():
            return LimitError("code or data is nested too deeply")
        case MemoryError():
            return LimitError("the compile ran out of memory")
        case OverflowError():
            return TrueupError("a number is too large")
        case UnicodeEncodeError():
            return TrueupError("a string holds half of a surrogate pair, which is not Unicode text")
        case BreakIteration():
            return TrueupError("break() can only be used in the lambda of a function that iterates")
    name = "next" if isinstance(failure, Next) else "return"
    return TrueupError(f"{name}() can only be used in a function, a lambda, a class or a defined type")
