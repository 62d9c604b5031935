"""A plan for people: as plain text, and as Markdown for a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from trueup.model.wording import counted, some_of
from trueup.plan.document import OUTCOMES, Change, Plan, summary

# GitHub takes 65,536 characters in a comment.
MAX_MARKDOWN_CHARACTERS = 60_000

_MAX_SECTION_CHARACTERS = 12_000
_NAMED_NODES = 10


def text_lines(plan: Plan) -> Iterator[str]:
    """Lines that start with `+` or `-` after their indent are those of diffs."""
    yield f"Plan for {plan.environment}: from {plan.before} to {plan.after}"
    for heading, lines in _sections(plan):
        yield from ("", heading, *(f"  {line}" for line in lines))
    yield from ("", *plan.notes, f"{_summary(plan)}.")


def markdown(plan: Plan) -> str:
    """All that comes from code or nodes is fenced, so it can neither format, link nor mention."""
    title = f"{plan.environment}: from {plan.before} to {plan.after}"
    parts = [f"### Plan: {_summary(plan)}", _fenced([title, *plan.notes][:20])]
    sections, room = list(_sections(plan)), MAX_MARKDOWN_CHARACTERS - sum(map(len, parts)) - 200
    for number, (heading, lines) in enumerate(sections):
        words, _, names = heading.partition(": ")
        part = f"#### {words}\n\n{_fenced([names, '', *map(_marked_first, lines)] if names else lines)}"
        if (room := room - len(part) - 2) < 0:
            parts.append(f"{len(sections) - number} more groups do not fit here. `trueup plan` prints all.")
            break
        parts.append(part)
    return "\n\n".join(parts)


def _summary(plan: Plan) -> str:
    plugins = f"; plugins change ({len(plan.plugins)})" if plan.plugins else ""
    return summary(plan.counts) + plugins


def _sections(plan: Plan) -> Iterator[tuple[str, list[str]]]:
    for group in plan.groups:
        count, names = counted(len(group.nodes), "node"), some_of(group.nodes, _NAMED_NODES)
        heading = f"{count} {OUTCOMES[group.outcome]}: {names}"
        yield heading, [*_lines(group.problem or ""), *_change_lines(group.changes)]
    if plan.plugins:
        yield "Plugins: they go to every node", list(_change_lines(plan.plugins))


def _change_lines(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        yield str(change).replace("\n", "\\n")
        for detail in change.details:
            yield "  " + str(detail).replace("\n", "\\n")
            yield from (f"    {line}" for line in _lines(detail.diff or ""))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _marked_first(line: str) -> str:
    """A diff's line is coloured only if its mark is in the first column."""
    return f"{line[4]}    {line[5:]}" if line.startswith(("    +", "    -")) else line


def _fenced(lines: Sequence[str]) -> str:
    text = "\n".join(lines)
    if len(text) > _MAX_SECTION_CHARACTERS:
        kept = text[:_MAX_SECTION_CHARACTERS]
        text = f"{kept}\n... and {text.count(chr(10), len(kept))} more lines"
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}diff\n{text}\n{fence}"
