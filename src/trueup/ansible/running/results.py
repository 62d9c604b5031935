"""How a task went on one host."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from trueup.ansible.modules.call import ModuleCall
from trueup.ansible.values import Variables
from trueup.model.diagnostics import Location
from trueup.model.report import Event
from trueup.model.target import Become
from trueup.model.values import Json, Value


class Watched(NamedTuple):
    """A module's call, with the signs that it may need to be made again."""

    call: ModuleCall
    become: Become | None
    triggers: Sequence[Json]


@dataclass
class Attempt:
    """The task, or one item of its loop."""

    result: dict[str, Value] = field(default_factory=dict)
    item: Variables = field(default_factory=dict)  # the loop's variables
    label: str | None = None
    events: Sequence[Event] = ()
    notify: Sequence[str] = ()
    delegate: str | None = None
    facts_to_delegate: bool = False
    check: bool = False
    withheld: str | None = None  # why it did not run, in a run that may change nothing
    no_log: bool = False
    ignore_errors: bool = False
    ignore_unreachable: bool = False
    location: Location | None = None  # of an error, if it is not the task's
    watched: list[Watched] = field(default_factory=list)


class Done(NamedTuple):
    result: dict[str, Value]  # what `register` keeps
    attempts: list[Attempt]
    seconds: float


def status_of(result: Variables) -> str:
    return next((word for word in ("unreachable", "failed", "skipped", "changed") if result.get(word)), "ok")


def of_loop(attempts: list[Attempt]) -> dict[str, Value]:
    results = [attempt.result for attempt in attempts]
    whole: dict[str, Value] = {"results": results, "changed": any(each.get("changed") for each in results)}
    if not results:
        return whole | {"skipped": True, "skipped_reason": "No items in the list"}
    if all(each.get("skipped") for each in results):
        return whole | {"skipped": True, "msg": "All items skipped"}
    faults = {word: True for word in ("failed", "unreachable") if any(each.get(word) for each in results)}
    return (
        whole
        | faults
        | {"skipped": False, "msg": "One or more items failed" if faults else "All items completed"}
    )
