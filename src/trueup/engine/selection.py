"""Decides whether a resource takes part in this run: by tags, by subset and by schedule."""

from __future__ import annotations

import time

from trueup.engine.history import History
from trueup.engine.inventory import Inventory
from trueup.engine.nodes import Step
from trueup.engine.settings import Options
from trueup.model.diagnostics import TrueupError
from trueup.model.report import ResourceResult


class Selection:
    def __init__(self, options: Options, inventory: Inventory, history: History) -> None:
        self._options = options
        self._tags = {tag.lower() for tag in options.tags}
        self._skip_tags = {tag.lower() for tag in options.skip_tags}
        self._inventory = inventory
        self._history = history

    def is_noop(self, step: Step) -> bool:
        """As in Puppet, a resource's own `noop` wins over the run's, either way. A hold wins over both."""
        if hold := self._options.hold:
            owners = (ResourceResult(owner.declaration.ref) for owner in step.all_owners())
            step.result.held = hold(step.result) or next(filter(None, map(hold, owners)), None)
        return bool(step.result.held) or (self._options.noop if step.noop is None else step.noop)

    @property
    def is_recheck(self) -> bool:
        return self._options.only is not None

    def wants_diff(self, *, corrective: bool) -> bool:
        return self._options.diff or (corrective and self._options.diff_drift)

    def in_subset(self, step: Step) -> bool:
        return self._options.only is None or step.result.ref in self._options.only

    def has_wanted_tags(self, step: Step) -> bool:
        tags = step.declaration.tags
        return (not self._tags or not self._tags.isdisjoint(tags)) and self._skip_tags.isdisjoint(tags)

    def may_be_read(self, step: Step) -> bool:
        return self.in_subset(step) and self.has_wanted_tags(step)

    def is_due(self, step: Step) -> bool:
        name = step.declaration.parameters.get("schedule")
        if name is None or self._options.ignore_schedules:
            return True
        from trueup.resources.types.schedule import Schedule

        member = self._inventory.member("schedule", str(name))
        schedule = member.resource if isinstance(member, Step) else Schedule.predefined(name)
        if not isinstance(schedule, Schedule):
            raise TrueupError(f"there is no schedule '{name}'")
        return schedule.allows(self._history.last_applied(step), time.time())

    def note_applied(self, step: Step) -> None:
        if "schedule" in step.declaration.parameters and not self.is_noop(step) and not step.blocked_by:
            self._history.note_applied(step, time.time())
