"""Show a run as it goes, and sum it up."""

import sys

from trueup.cli import output
from trueup.model.diagnostics import Diagnostic
from trueup.model.report import Culprit, LogEntry, Report, ResourceResult
from trueup.model.wording import some_of

EVENT_STYLES = {
    "success": ("changed", "green"),
    "noop": ("would change", "cyan"),
    "failure": ("FAILED", "red"),
    "audit": ("audit", None),
}
_SEVERITIES = {"err": "error", "alert": "error", "emerg": "error", "crit": "error"}
_NAMED = 5  # resources in the summary


class RunPrinter:
    def __init__(self, *, verbose: bool = False, prefix: str = "") -> None:
        self._prefix = prefix
        self._hidden = () if verbose else ("debug", "info")

    def message(self, message: Diagnostic) -> None:
        if message.severity == "notice":
            output.print_news(f"{self._prefix}Notice: {message.render()}")
        elif message.severity not in self._hidden:
            output.print_diagnostic(message, self._prefix)

    def log(self, entry: LogEntry) -> None:
        text = entry.message if entry.source == "trueup" else f"{entry.source}: {entry.message}"
        severity = _SEVERITIES.get(entry.level, entry.level)
        self.message(Diagnostic(text, entry.location if severity == "error" else None, severity))


def print_result(result: ResourceResult, prefix: str = "") -> None:
    for event in result.events:
        word, colour = EVENT_STYLES[event.status]
        subject = f"{result.ref} {event.property}" if event.property else str(result.ref)
        if event.status == "failure":
            place = f" ({result.location})" if result.location else ""
            output.print_news(f"{prefix}{word} {subject}: {event.message}{place}", colour, sys.stderr)
        else:
            drift = " (drift)" if event.corrective else ""
            output.print_news(f"{prefix}{word} {subject}: {event.message}{drift}", colour)
        if event.diff:
            output.print_news("\n".join(f"    {line}" for line in event.diff.removesuffix("\n").split("\n")))
    if result.uncertain:
        output.print_news(f"{prefix}uncertain {result.ref}: {result.uncertain}", "cyan")
    if result.culprit:
        output.print_news(f"    drifted by {describe_culprit(result.culprit)}")


def describe_culprit(culprit: Culprit | None) -> str:
    if culprit is None:
        return "unknown"
    if culprit.program is None:
        return "unknown (the process had ended)"
    who = f"{culprit.login} as {culprit.user}" if culprit.login not in (None, culprit.user) else culprit.user
    return f"{who}, pid {culprit.pid}: {culprit.command or culprit.program}"


def print_summary(report: Report) -> None:
    output.print_news(summary(report), "red" if report.status == "failed" else "bold")


def summary(report: Report) -> str:
    """Such as `corrected 1 of 47 resources in 0.12 s: File[/etc/motd]`."""
    results = report.resources
    if not results and not report.completed:
        return "the run failed before it changed anything"
    changed = [result for result in results if result.changed]
    pending = [result for result in results if result.pending]
    verb, main, pending = ("would correct", pending, []) if report.noop else ("corrected", changed, pending)
    cached = " from the cached catalog" if report.cached_catalog_status != "not_used" else ""
    seconds = report.timings.get("total", 0)
    scope = "at once" if report.partial else f"of {len(results)} resources{cached}"
    parts = [f"{verb} {len(main)} {scope} in {seconds:.2f} s{_names(main)}"]
    others = {
        "changed in spite of --noop": changed if report.noop else [],
        "held back": pending,
        "uncertain": [result for result in results if result.uncertain],
        "failed": [result for result in results if result.failed],
    }
    parts += [f"{len(some)} {label}{_names(some)}" for label, some in others.items() if some]
    if skipped := sum(result.skipped for result in results):
        parts.append(f"{skipped} skipped")
    if not report.completed:
        parts.append("the run was cut short")
    return "; ".join(parts)


def _names(results: list[ResourceResult]) -> str:
    return f": {some_of([result.ref for result in results], _NAMED)}" if results else ""
