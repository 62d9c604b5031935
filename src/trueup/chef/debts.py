"""Keeps delayed notifications among the engine's owed refreshes, so that they outlive a run that dies.

A debt is on disk before the change that causes it. It is paid once its delivery begins: as in Chef, one that
fails is not tried again, and one that ends this process, such as a reboot, does not come round for ever.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from trueup.chef.dsl.contexts import DELAYED, Notification, RunContext
from trueup.chef.dsl.resources import Declared
from trueup.engine.refreshes import Refreshes
from trueup.model.diagnostics import reason_of

if TYPE_CHECKING:
    from trueup.chef.runner import Runner

_MARK = ":"  # which starts none of the keys that a catalog's resources have


class Debts:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._owed: Refreshes | None = None  # only during a run: between runs, the engine keeps the debts
        self._made: set[str] = set()
        self._inherited: list[str] = []

    def open(self) -> None:
        runner = self._runner
        self._owed = Refreshes(runner.rt.settings.state_dir, partial(runner.ledger.log, "warning"))
        self._inherited = [key for key in self._owed.debts() if key.startswith(_MARK)]

    def close(self, *, is_cut_short: bool) -> None:
        """A run that came to its end has delivered all that was earned."""
        owed, self._owed = self._owed, None
        if owed and not is_cut_short and not self._runner.rt.noop:
            owed.cancel(self._made)
            owed.expire([key for key in owed.debts() if not key.startswith(_MARK)])
            self._save(owed)

    def promise(self, senders: Iterable[Declared]) -> None:
        if self._owed and not self._runner.rt.noop:
            sent = [(each.context, one) for each in senders for one in each.context.sent_by(each, DELAYED)]
            self._made |= self._owed.promise({self._key(context, one) for context, one in sent})

    def pay(self, context: RunContext, notification: Notification, *, is_held: bool) -> None:
        """One that a pause holds back stays owed."""
        if self._owed and not self._runner.rt.noop:
            key = self._key(context, notification)
            self._made.discard(key)
            if not is_held:
                self._owed.cancel([key])
                self._save(self._owed)

    def queue_inherited(self, context: RunContext) -> None:
        """What an earlier run owed to the resources of this context."""
        rt = self._runner.rt
        for resource in context.resources if self._inherited and not rt.rehearsing else ():
            is_addressed = context.find(resource.key) is resource
            for action in rt.flattened([rt.send(resource, "allowed_actions")]) if is_addressed else ():
                owed = Notification(resource, rt.name(action), DELAYED, resource, resource.location)
                if (key := self._key(context, owed)) in self._inherited:
                    self._inherited.remove(key)
                    rt.log("notice", f"an earlier run did not deliver :{owed.action} to {resource.key}")
                    context.queue(owed)

    def _save(self, owed: Refreshes) -> None:
        try:
            owed.save()
        except OSError as error:
            self._runner.ledger.log(
                "warning", f"the state of this run could not be saved: {reason_of(error)}"
            )

    def _key(self, context: RunContext, notification: Notification) -> str:
        """Such as `:restart nginx_service[web]/service[nginx]`."""
        target = notification.target
        home, name = (context, target) if isinstance(target, str) else (target.context, target.key)
        path = [name, *(each.owner.key for each in home.lineage() if each.owner)][::-1]
        return self._runner.rt.redactor.clean(f"{_MARK}{notification.action} {'/'.join(path)}")
