"""What a noop run has left undone so far, and so what it cannot be sure of."""

from __future__ import annotations

from trueup.model.refs import Ref


class Doubts:
    def __init__(self) -> None:
        self.withheld = 0  # how many of Ruby's commands and changes
        self.pending: Ref | None = None  # the latest resource whose change was held back
        self.skipped_code: Ref | None = None  # the latest whose Ruby, which may set attributes, did not run

    def about_host(self) -> str | None:
        """For a result that rests on a look at the host."""
        return f"it looks at the host, where {self.pending} has not been applied" if self.pending else None

    def about_code(self) -> str | None:
        """For a result that rests on Ruby which runs this late."""
        return (
            f"it runs Ruby after that of {self.skipped_code}, which was skipped"
            if self.skipped_code
            else None
        )
