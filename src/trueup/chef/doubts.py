"""What a noop run has left undone so far, and so what it cannot be sure of."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.chef.dsl.contexts import Notification, RunContext
from trueup.model.refs import Ref
from trueup.model.report import Event, ResourceResult

if TYPE_CHECKING:
    from trueup.chef.runner import Runner


class Doubts:
    """Each question gives the reason for doubt, or None."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.withheld = 0  # how many of Ruby's commands and changes
        self.pending: Ref | None = None  # the latest resource whose change was held back
        self.skipped_code: Ref | None = None  # the latest whose Ruby, which may set attributes, did not run
        self._of_recipes: str | None = None  # since Ruby outside any action had something withheld
        self._last_deed: object = None

    def here(self) -> str | None:
        """About what the running code declares."""
        runner = self._runner
        if not runner.jobs:
            return self._of_recipes
        return runner.job.result.uncertain or (self.about_code() if runner.rt.noop else None)

    def about_code(self) -> str | None:
        """About Ruby that runs this late."""
        return self.skipped_code and f"it runs Ruby after that of {self.skipped_code}, which was skipped"

    def about_sender(self, context: RunContext, cause: Notification | None) -> str | None:
        sender = cause and (context.find(cause.sender) if isinstance(cause.sender, str) else cause.sender)
        if not (sender and sender.doubt):
            return None
        return f"it is notified by {self._runner.ledger.ref(sender)}, which is uncertain"

    def note_read(self, path: str = "") -> None:
        """Ruby or a guard has looked at the host."""
        runner = self._runner
        if not (self.pending and runner.jobs):
            return
        if not any(path.startswith(each.path + "/") for each in runner.rt.cookbooks.values()):
            runner.job.doubt(f"it looks at the host, where {self.pending} has not been applied")

    def note_withheld(self, action: str, subject: str) -> None:
        """A change is reported as one. A command may be a mere question, and only casts doubt."""
        runner, place = self._runner, self._runner.rt.here()
        self.withheld += 1
        reason = f"noop did not let the Ruby at {place} {action} {subject}"
        is_news = action not in ("run", "wait") and self._last_deed != (place, action, subject)
        events = [Event("noop", f"{action} {subject} (noop)")] if is_news else []
        self._last_deed = (place, action, subject)
        if runner.jobs:
            runner.job.doubt(reason)
            runner.job.result.events += events
            return
        self._of_recipes = self._of_recipes or reason
        if events:
            runner.ledger.file(ResourceResult(Ref("Ruby", place.file), place, events=events))
