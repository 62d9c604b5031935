"""What going back did not undo, as the nodes' reports show it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from trueup.model.report import Report, ResourceResult
from trueup.server.rollouts.rollout import Leftover

MAX_LISTED = 500

# Puppet's and Chef's types, and Ansible's modules, that do what no report can describe.
_COMMAND_TYPES = {"Exec", "Execute", "Bash", "Script", "Python", "Perl", "Csh", "Ksh", "Ruby", "Ruby_block"}
_COMMAND_MODULES = {"command", "shell", "script", "raw"}


def gather(runs: Iterable[tuple[str, Sequence[Report], Sequence[Report]]]) -> tuple[Leftover, ...]:
    """From each node, its runs of the commit and its runs of the previous one. The most widespread first."""
    found: dict[tuple[str, str], set[str]] = defaultdict(set)
    for node, forward, back in runs:
        for leftover in _of_node(forward, back):
            found[leftover].add(node)
    ranked = sorted(found.items(), key=lambda item: (-len(item[1]), item[0]))
    listed = [Leftover(*key, tuple(sorted(nodes))) for key, nodes in ranked[:MAX_LISTED]]
    if rest := ranked[MAX_LISTED:]:
        others = tuple(sorted({node for _, nodes in rest for node in nodes}))
        listed.append(Leftover(f"{len(rest)} more", "see the reports", others))
    return tuple(listed)


def _of_node(forward: Sequence[Report], back: Sequence[Report]) -> Iterator[tuple[str, str]]:
    returning = [result for report in back for result in report.resources]
    managed = {result.ref for result in returning}
    undone = {(result.ref, name) for result in returning for name in _changed(result, drift=True)}
    for result in (result for report in forward for result in report.resources):
        if is_command(result):
            if result.changed or result.failed:
                yield str(result.ref), "this command ran"
        elif result.ref.type != "Notify" and (result.ref, "ensure") not in undone:
            kept = sorted(name for name in _changed(result, drift=False) if (result.ref, name) not in undone)
            if kept and back and result.ref not in managed:
                yield str(result.ref), "it was changed, and the previous commit does not manage it"
            elif kept:
                yield str(result.ref), f"not changed back: {', '.join(kept)}"


def _changed(result: ResourceResult, *, drift: bool) -> set[str]:
    made = (event for event in result.events if event.status == "success" and (drift or not event.corrective))
    return {event.property or "its state" for event in made}


def is_command(result: ResourceResult) -> bool:
    if result.ref.type == "Task":
        return (result.provider or "").rpartition(".")[2] in _COMMAND_MODULES
    return result.ref.type in _COMMAND_TYPES
