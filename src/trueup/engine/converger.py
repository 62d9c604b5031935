"""Converges one batch of resources: read, compare, write, refresh. Noop and diffs are decided here alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from trueup.engine.events import change_event, plain, quoted
from trueup.engine.history import History
from trueup.engine.journal import Journal
from trueup.engine.nodes import Step
from trueup.engine.providers import Providers
from trueup.engine.refreshes import Refreshes
from trueup.engine.selection import Selection
from trueup.host.backups import Backups
from trueup.model.diagnostics import reason_of
from trueup.model.report import Event
from trueup.resources.kinds import flatten
from trueup.resources.provider import Change, Failure, Provider, ProviderWithChores
from trueup.resources.resource import Resource


class _Plan(NamedTuple):
    step: Step
    change: Change[Any]
    events: list[Event]


class Converger(NamedTuple):
    providers: Providers
    selection: Selection
    refreshes: Refreshes
    history: History
    journal: Journal
    backups: Backups
    before_change: Callable[[], None] | None

    def converge(self, provider: Provider[Any], steps: Sequence[Step]) -> None:
        """No step may depend on another of the batch."""
        plans = []
        for step, current in zip(steps, self._read(provider, steps)):
            plan = self._plan(provider, step, current)
            if isinstance(provider, ProviderWithChores) and provider.has_chores(step.resource):
                self._do_chores(provider, step)
            if plan and not step.blocked_by:
                if self.selection.is_noop(step):
                    self._hold_back(plan)
                else:
                    plans.append(plan)
        if plans:
            # Waiting for the disk is most of a repair's time, and a backup's share can come after it.
            with self.backups.synced_afterwards() if self.selection.is_recheck else nullcontext():
                self._write(provider, plans)

    def refresh(self, provider: Provider[Any], step: Step) -> None:
        """Delivers the refresh that the step is owed, if any. One that fails stays owed."""
        owed = self.refreshes.is_owed(step)
        if owed and not self.selection.is_noop(step):
            self._deliver(provider, step)
        elif owed or self.refreshes.is_rehearsed(step):
            self.journal.record(step, Event("noop", "refreshed (noop)"))
            self.refreshes.rehearse(step)
            if step.noop:  # it will never act, so the debt would stand for ever
                self.refreshes.cancel([step.key])

    def _read(self, provider: Provider[Any], steps: Sequence[Step]) -> Sequence[Resource | Failure]:
        try:
            return self.providers.read(provider, steps, self.selection.may_be_read)
        except Exception as error:
            return [Failure(step.resource, reason_of(error)) for step in steps]

    def _plan(self, provider: Provider[Any], step: Step, current: Resource | Failure) -> _Plan | None:
        if isinstance(current, Failure):
            self.journal.fail(step, current.message)
            return None
        try:
            names = provider.differences(step.resource, current)
            if "audit" in step.declaration.parameters:
                self._audit(step, current)
            if not names:
                self.history.note_reached(step)
                return None
            change = Change(step.resource, current, names)
            events = [self._event(provider, step, change, name) for name in names]
        except Exception as error:
            self.journal.fail(step, reason_of(error))
            return None
        return _Plan(step, change, events)

    def _event(self, provider: Provider[Any], step: Step, change: Change[Any], name: str) -> Event:
        # Between two runs the code is the same, so any difference is drift.
        corrective = self.selection.is_recheck or self.history.was_reached(step, name)
        event = change_event(
            provider,
            change,
            name,
            self.journal.redactor,
            diff=self.selection.wants_diff(corrective=corrective),
        )
        event.corrective = corrective
        return event

    def _do_chores(self, provider: ProviderWithChores[Any], step: Step) -> None:
        if step.blocked_by or self.selection.is_noop(step):
            return
        try:
            provider.do_chores(step.resource)
        except Exception as error:
            self.journal.fail(step, reason_of(error))
        self.providers.host_changed()

    def _hold_back(self, plan: _Plan) -> None:
        for event in plan.events:
            event.status = "noop"
            event.message += f" ({plan.step.result.held or 'noop'})"
            self.journal.record(plan.step, event)
        self.refreshes.rehearse(plan.step)

    def _write(self, provider: Provider[Any], plans: list[_Plan]) -> None:
        targets = [self.refreshes.targets(plan.step) for plan in plans]
        unearned: set[str] = set()
        failures: list[Failure] = []
        self.backups.latest = None
        try:
            if self.before_change:
                self.before_change()
            unearned = self.refreshes.promise(set().union(*targets))
            failures.extend(provider.write([plan.change for plan in plans]) or ())
        except Exception as error:
            failures += [Failure(plan.step.resource, reason_of(error)) for plan in plans]
        self.providers.host_changed()
        for plan, refreshed in zip(plans, targets):
            self._conclude(
                plan, [failure for failure in failures if failure.resource.ref == plan.change.wanted.ref]
            )
            if plan.step.result.changed:
                unearned -= refreshed
                plan.step.result.kept = self.backups.latest if len(plans) == 1 else None
                if not plan.step.blocked_by and provider.absorbs_refresh(plan.change):
                    self.refreshes.cancel([plan.step.key])
        self.refreshes.cancel(unearned)
        self._save_refreshes()

    def _conclude(self, plan: _Plan, failures: list[Failure]) -> None:
        step, names = plan.step, plan.change.properties
        # A failure that names none of the changed properties is a failure of them all.
        messages = {
            failure.property if failure.property in names else None: failure.message
            for failure in reversed(failures)
        }
        if None in messages:
            event = plan.events[0]
            event.status, event.message = "failure", messages[None]
            self.journal.record(step, event)
            return
        for event in plan.events:
            if event.property in messages:
                event.status, event.message = "failure", messages[event.property]
            self.journal.record(step, event)
        self.history.note_reached(step, unreached=[name for name in names if name in messages])

    def _deliver(self, provider: Provider[Any], step: Step) -> None:
        promised: set[str] = set()
        try:
            promised = self.refreshes.promise(self.refreshes.targets(step))
            provider.refresh(step.resource)
        except Exception as error:
            self.refreshes.cancel(promised)
            step.result.refresh_failed = True
            self.journal.fail(step, f"could not be refreshed: {reason_of(error)}")
        else:
            self.refreshes.cancel([step.key])
            step.result.refreshed = True
            self.journal.record(step, Event("success", "refreshed"))
        self.providers.host_changed()
        self._save_refreshes()

    def _save_refreshes(self) -> None:
        try:
            self.refreshes.save()
        except OSError as error:
            self.journal.log("warning", f"a refresh may be repeated by the next run: {reason_of(error)}")

    def _audit(self, step: Step, current: Resource) -> None:
        names = flatten(step.declaration.parameters["audit"])
        audited = [name for name in current.properties if name in names or "all" in names]
        hidden = current.sensitive | {name for name in audited if current.properties[name].discreet}
        values = {name: plain(current.values.get(name)) for name in audited if name not in hidden}
        before = self.history.swap_audit(step, values)
        for name, value in values.items():
            if before.get(name, value) != value:
                message = f"{name} was {quoted(before[name])} at the last run, and is {quoted(value)} now"
                self.journal.record(step, Event("audit", message, name, before[name], value))
