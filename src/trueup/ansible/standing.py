"""Keeps what a playbook did as a catalog, so that the engine can watch it and repair drift.

A task that a later one overrules, as a lineinfile does a template, is left to whole runs: the two would undo
each other for ever. So is a command, which has no state to watch.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from trueup.ansible.modules.call import ENTRY, Outcome
from trueup.ansible.playbook.model import Task
from trueup.ansible.running.batch import Batch
from trueup.ansible.running.hosts import Host
from trueup.ansible.running.ledger import HIDDEN
from trueup.ansible.running.results import Done, Watched
from trueup.dialect.keeping import handler_ref, keep
from trueup.engine.run import Engine
from trueup.engine.settings import Options, Services
from trueup.engine.standing import Standing
from trueup.host.local_target import LocalTarget
from trueup.model.catalog import CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Report, ResourceResult
from trueup.resources import triggers
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import Anything, Text
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.resource import Resource

_AS_WRITTEN = "as the playbook has it"


@dataclass(eq=False)
class _Kept:
    entry: ResourceResult
    clean: Callable[[str], str]
    calls: list[Watched]
    handlers: list[str]

    @property
    def signs(self) -> list[triggers.Trigger]:
        return [getattr(triggers, kind)(*fields) for each in self.calls for kind, *fields in each.triggers]

    def repeat(self, calls: Sequence[Watched], *, check: bool) -> list[Outcome]:
        outcomes = []
        for call, become, _ in calls:
            answer = LocalTarget().call(ENTRY, call._replace(check=check, diff=False).to_wire(), become)
            outcomes.append(outcome := Outcome.from_wire(answer))
            if outcome.result.get("failed") and not check:
                raise TrueupError(self.clean(str(outcome.result.get("msg"))))
        return outcomes

    def differing(self) -> list[int]:
        outcomes = self.repeat(self.calls, check=True)
        return [
            at for at, each in enumerate(outcomes) if each.result.get("changed") or each.result.get("failed")
        ]


class Keeper:
    """Hears of each task that is done, and then gives what the watcher needs of them."""

    def __init__(self, clean: Callable[[str], str]) -> None:
        self._clean = clean
        self._kept: list[_Kept] = []
        self._handlers: dict[str, tuple[int, Callable[[], None]]] = {}

    def on_done(self, batch: Batch, task: Task, host: Host, done: Done, entry: ResourceResult) -> None:
        calls = [watched for attempt in done.attempts for watched in attempt.watched]
        # A task that has its own idea of a change, or that a notification runs, describes no lasting state.
        if not calls or task.context.of_handlers or done.result.get("failed") or "changed_when" in task.own:
            return
        titles = []
        for rank, title, key in batch.handlers_notified_by(task, done, host):
            self._handlers[title] = rank, partial(batch.run_handler_later, key, host)
            titles.append(title)
        hidden = any(attempt.no_log for attempt in done.attempts)
        self._kept.append(_Kept(entry, (lambda _: HIDDEN) if hidden else self._clean, calls, titles))

    def standing(self, engine: Engine, report: Report, options: Options) -> Standing:
        resources = []
        for kept in self._kept:
            kept.calls = _lasting(kept)
            notify = list(map(handler_ref, dict.fromkeys(kept.handlers)))
            parameters = {"state": _AS_WRITTEN, "kept": kept, "notify": notify}
            resources.append(
                CatalogResource(kept.entry.ref, parameters, kept.entry.tags, kept.entry.location)
            )
        ranked = sorted(self._handlers.items(), key=lambda pair: pair[1][0])
        handlers = {title: run for title, (_, run) in ranked}
        return keep(
            engine, report, options, Services({}, find_type={"task": KeptTask}.get), resources, handlers
        )


def _lasting(kept: _Kept) -> list[Watched]:
    """Without the calls that later tasks have overruled, and which so differ right after the run."""
    overruled = kept.differing()
    return [call for at, call in enumerate(kept.calls) if at not in overruled]


class _Repeater(Provider["KeptTask"]):
    name = "playbook"

    def read(self, wanted: Sequence["KeptTask"]) -> Iterable["KeptTask"]:
        return [
            each.found(state="drifted" if each.values["kept"].differing() else _AS_WRITTEN) for each in wanted
        ]

    def write(self, changes: Sequence[Change["KeptTask"]]) -> Iterable[Failure]:
        for change in changes:
            kept: _Kept = change.wanted.values["kept"]
            kept.repeat(kept.calls, check=False)
        return ()

    def describe(self, change: Change["KeptTask"], name: str) -> str:
        return "ran the task again"

    def watch(self, resource: "KeptTask") -> Iterable[triggers.Trigger]:
        kept: _Kept = resource.values["kept"]
        return dict.fromkeys(kept.signs)


class KeptTask(Resource):
    """A task of a playbook that has been applied."""

    type_name = "task"
    name = Namevar(Text, "Its name.")
    state = Property(Text, "Whether running it again would change anything.")
    kept = Parameter(Anything, "Its modules' calls.")

    @classmethod
    def providers(cls) -> tuple[type[_Repeater]]:
        return (_Repeater,)
