"""Keeps the states that a run brought about, so that the watcher can repair them and notify as the run would.

Left to whole runs are a state that something later in the run overruled, one whose guard now says no, and one
with a `:before` notification.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from trueup.chef.dsl.contexts import BEFORE, DELAYED, Notification
from trueup.chef.dsl.resources import Declared, is_guarded
from trueup.chef.job import Job
from trueup.chef.ledger import Ledger
from trueup.chef.runner import Runner
from trueup.dialect import keeping
from trueup.dialect.run import Observer, Run
from trueup.engine.inventory import ALREADY_BUILT
from trueup.engine.run import Engine
from trueup.engine.settings import Services
from trueup.engine.standing import Standing
from trueup.model.catalog import CatalogResource
from trueup.model.diagnostics import TrueupError
from trueup.model.refs import Ref
from trueup.resources.resource import Resource

_UNSEEN = Observer(lambda message: None, lambda entry: None, lambda result: None, lambda: False)


class _Kept(NamedTuple):
    job: Job
    resource: Resource
    notifications: list[Notification]


def keep(runner: Runner, run: Run, engine: Engine, services: Services) -> Standing:
    runner.ledger = Ledger(Run("", run.options, _UNSEEN), runner.driver.redactor)
    with runner.driver:
        kept = [each for each in _merged(runner) if not _is_overruled(runner, each)]
    handlers: dict[str, Callable[[], object]] = {}
    for each in sorted(
        (each for item in kept for each in item.notifications), key=lambda n: n.timing == DELAYED
    ):
        handlers.setdefault(_title(runner, each), partial(_deliver, runner, run, each))
    resources: dict[Ref, CatalogResource] = {}
    for job, resource, notifications in kept:
        is_whole = len({each.ref for each in job.lasting}) == 1 and job.result.ref not in resources
        ref = job.result.ref if is_whole else resource.ref
        notify = list(dict.fromkeys(keeping.handler_ref(_title(runner, each)) for each in notifications))
        resources[ref] = CatalogResource(ref, {ALREADY_BUILT: resource, "notify": notify}, [], job.location)
    return keeping.keep(engine, run.report, run.options, services, list(resources.values()), handlers)


def _merged(runner: Runner) -> list[_Kept]:
    """One for each thing on the host, as `:enable` and `:start` say two things of one service."""
    kept: dict[Ref, _Kept] = {}
    for declared, job in runner.lasting.items():
        chain = [declared, *(each.owner for each in declared.context.lineage() if each.owner)]
        sent = [each for sender in chain for each in sender.context.notifications.get(sender.key, ())]
        if any(each.timing == BEFORE for each in sent) or any(
            _is_now_guarded(runner, each) for each in chain
        ):
            continue
        notifications = [each for each in sent if isinstance(each.target, Declared)]
        for resource in job.lasting:
            kept[resource.ref] = _over(kept.get(resource.ref), _Kept(job, resource, notifications))
    return list(kept.values())


def _over(earlier: _Kept | None, later: _Kept) -> _Kept:
    if earlier is None or earlier.resource.is_absent() or later.resource.is_absent():
        return later
    said = {name: value for name, value in later.resource.values.items() if value is not None}
    resource = earlier.resource.but(**said)
    resource.sensitive |= later.resource.sensitive
    return _Kept(later.job, resource, earlier.notifications + later.notifications)


def _is_now_guarded(runner: Runner, resource: Declared) -> bool:
    try:
        with runner.rt.guard():
            return is_guarded(runner.rt, resource)
    except TrueupError:
        return True


def _is_overruled(runner: Runner, kept: _Kept) -> bool:
    if kept.job.result.pending:
        return False
    driver = runner.driver
    driver.options = driver.options._replace(noop=True, diff=False, hold=None)
    return any(result.events for result in driver.converge([kept.resource]))


def _title(runner: Runner, notification: Notification) -> str:
    assert isinstance(notification.target, Declared)
    ref = runner.ledger.ref(notification.target)
    return f"{notification.action} {ref.type.lower()} {ref.title}"


def _deliver(runner: Runner, run: Run, notification: Notification) -> None:
    """With whatever that notifies in turn."""
    target = notification.target
    assert isinstance(target, Declared)
    runner.ledger = Ledger(Run("", run.options, _UNSEEN), runner.driver.redactor)
    runner.driver.host_changed()
    target.context.queue(notification)
    with runner.driver, runner.rt.guard():
        for context in target.context.lineage():
            for error in runner.deliver_delayed(context):
                raise error
    runner.rt.host.finish()
