"""Gathers the verdicts on single nodes, so that each difference is stated once."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from trueup.model.wording import counted
from trueup.plan.document import OUTCOMES, Change, Detail, Group
from trueup.plan.verdict import Verdict

MAX_CHARACTERS = 8 << 20  # of all the changes and problems in a plan

_Namer = Callable[[str, str], str]


def nodes_by_outcome(verdicts: Mapping[str, Verdict]) -> dict[str, list[str]]:
    return {
        outcome: sorted(name for name, verdict in verdicts.items() if verdict.outcome == outcome)
        for outcome in OUTCOMES
    }


def notes(verdicts: Mapping[str, Verdict]) -> list[str]:
    counts = Counter(note for verdict in verdicts.values() for note in verdict.notes)
    return [f"For {counted(count, 'node')}, {note}." for note, count in sorted(counts.items())]


def groups(verdicts: Mapping[str, Verdict]) -> list[Group]:
    """Worst first, then largest first. The result does not depend on the order of the verdicts."""
    ordered = sorted(verdicts.items())
    # A problem is grouped as a change is, with the outcome in place of an action.
    problems = {name: [Change(each.problem, each.outcome)] for name, each in ordered if each.problem}
    found = [
        Group(change.action, nodes, problem=change.subject) for change, nodes in _shared(problems).items()
    ]
    by_nodes = defaultdict(list)
    for change, nodes in _shared({name: each.changes for name, each in ordered}).items():
        by_nodes[tuple(nodes)].append(change)
    found += [Group("changed", list(nodes), changes) for nodes, changes in by_nodes.items()]
    ranks = list(OUTCOMES)
    found.sort(key=lambda group: (ranks.index(group.outcome), -len(group.nodes), group.nodes[0]))
    return list(_within_limit(found))


def _shared(changes: Mapping[str, Sequence[Change]]) -> dict[Change, list[str]]:
    """Each change with its nodes. One that a node has alone may be shared once its name is taken out."""
    for namer in (_without_certname, _without_hostname):
        changes = _generalized(changes, namer)
    nodes: dict[Change, list[str]] = defaultdict(list)
    for name, own in changes.items():
        for change in dict.fromkeys(own):
            nodes[change].append(name)
    return nodes


def _generalized(changes: Mapping[str, Sequence[Change]], namer: _Namer) -> dict[str, list[Change]]:
    counts = Counter(change for own in changes.values() for change in set(own))
    patterns = {
        (name, change): _rewritten(change, name, namer)
        for name, own in changes.items()
        for change in own
        # With such a word of its own in the text, the pattern could not be read back.
        if counts[change] == 1 and not re.search("<(certname|hostname)>", repr(change))
    }
    uses = Counter(patterns.values())
    shared = {key: pattern for key, pattern in patterns.items() if uses[pattern] > 1}
    return {name: [shared.get((name, change), change) for change in own] for name, own in changes.items()}


def _rewritten(change: Change, node: str, namer: _Namer) -> Change:
    details = (
        Detail(namer(detail.attribute, node), *(text and namer(text, node) for text in detail[1:]))
        for detail in change.details
    )
    return Change(namer(change.subject, node), change.action, tuple(details))


def _without_certname(text: str, node: str) -> str:
    return _replace_word(text, node, "<certname>")


def _without_hostname(text: str, node: str) -> str:
    return _replace_word(_without_certname(text, node), node.partition(".")[0], "<hostname>")


def _replace_word(text: str, word: str, placeholder: str) -> str:
    return (
        re.sub(rf"(?<![^\W_])(?<!<){re.escape(word)}(?![^\W_])", placeholder, text) if word in text else text
    )


def _within_limit(found: Sequence[Group]) -> Iterator[Group]:
    room, left_out = MAX_CHARACTERS, defaultdict[str, set[str]](set)
    for group in found:
        if (size := len(repr(group.changes)) + len(group.problem or "")) <= room:
            room -= size
            yield group
        else:
            left_out[group.outcome].update(group.nodes)
    for outcome, nodes in left_out.items():
        yield Group(outcome, sorted(nodes), problem="There is more than fits a plan: choose fewer with --on.")
