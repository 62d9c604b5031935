"""Show a playbook as it runs, in the layout that Ansible's users know."""

import textwrap
from collections.abc import Mapping

from trueup.ansible.running.settings import COUNTS, HostOutcome, Observer, Progress
from trueup.cli import output

_COLOURS = {"ok": "green", "changed": "yellow", "skipped": "cyan"}


def _print_heading(kind: str, title: str) -> None:
    output.print_news(f"\n{kind} [{title}]", "bold")


def _print_progress(progress: Progress) -> None:
    item = "" if progress.item is None else f" (item={progress.item})"
    details = [*([progress.message] if progress.message else []), *progress.diffs]
    details += [f"at {progress.location}"] if progress.location else []
    lines = [f"{progress.status}: [{progress.host}]{item}"]
    lines += [textwrap.indent(detail.removesuffix("\n"), "    ", lambda _: True) for detail in details]
    output.print_news("\n".join(lines), _COLOURS.get(progress.status, "red"))


def print_recap(outcomes: Mapping[str, HostOutcome]) -> None:
    output.print_news("\nRECAP", "bold")
    width = max(map(len, outcomes), default=0)
    for name, (report, unreachable, counts) in sorted(outcomes.items()):
        figures = " ".join(f"{word}={counts[word]:<3}" for word in COUNTS).rstrip()
        note = "" if report.completed or unreachable else "  (cut short)"
        colour = {"failed": "red", "changed": "yellow"}.get(report.status, "green")
        output.print_news(f"{name:<{width}} : {figures}{note}", colour)


OBSERVER = Observer(output.print_diagnostic, _print_heading, _print_progress)
