"""The second pass: acts on resources in order, and delivers their notifications."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from trueup.chef import umasks
from trueup.chef.command_options import seconds
from trueup.chef.debts import Debts
from trueup.chef.doubts import Doubts
from trueup.chef.dsl.contexts import BEFORE, DELAYED, IMMEDIATE, Notification, RunContext
from trueup.chef.dsl.ivars import ivars
from trueup.chef.dsl.resources import Declared, checked_actions, is_guarded
from trueup.chef.job import Job
from trueup.chef.ledger import Ledger
from trueup.dialect.run import Run
from trueup.engine.driver import Driver
from trueup.engine.walk import RunStopped
from trueup.host import commands
from trueup.model.diagnostics import LimitError, TrueupError, UnsupportedError, reason_of
from trueup.model.report import Event
from trueup.ruby.errors import RubyError
from trueup.ruby.values import Proc, RObject, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

_DEEPEST_CHAIN = 100  # of actions within actions, and of immediate notifications


class Runner:
    def __init__(self, rt: ChefRuby, run: Run, driver: Driver, ledger: Ledger) -> None:
        self.rt = rt
        self.driver = driver
        self.ledger = ledger
        self.doubts = Doubts(self)
        self.debts = Debts(self)
        self.lasting: dict[Declared, Job] = {}  # the last action of each resource that left a state to watch
        self._run = run
        self.jobs: list[Job] = []  # those under way, innermost last
        self._causes: list[Notification | None] = []
        self._blamed: dict[object, Job] = {}
        rt.host.on_withheld, rt.host.on_read = self.doubts.note_withheld, self.doubts.note_read

    # Collections

    def insert(self, context: RunContext, resource: Declared) -> None:
        ivars(resource)["@run_context"] = resource.state("run_context") or context
        context.add(resource)
        if context.is_unified:
            self.run_all_actions(resource)

    def converge(self, context: RunContext, declare: Callable[[], Value] = lambda: None) -> Value:
        """Delayed notifications are delivered even after a failure. Raises the first failure."""
        errors, value = [], None
        try:
            value = declare()
            self._take_turns(context)
        except TrueupError as error:
            errors.append(error)
        else:
            self.debts.queue_inherited(context)
        errors += self.deliver_delayed(context)
        for further in errors[1:]:
            if not self.report_failure(further):
                self.ledger.log("err", str(further))
        if errors:
            raise errors[0]
        return value

    def deliver_delayed(self, context: RunContext) -> list[TrueupError]:
        errors = []
        for notification in context.delayed:  # it grows meanwhile
            try:
                self.debts.pay(context, notification, is_held=self._is_held(notification.target))
                self._deliver(context, notification)
            except TrueupError as error:
                errors.append(error)
        context.delayed = []
        return errors

    def _take_turns(self, context: RunContext) -> None:
        for resource in context.resources:
            if not resource.is_deleted:
                self._resolve(resource, strictly=True)
        if context.is_unified:
            return
        try:
            for position, resource in enumerate(context.resources):  # it may grow, after this position
                context.insert_at = position + 1
                if not resource.is_deleted:
                    self.run_all_actions(resource)
        finally:
            context.insert_at = None

    # Notifications

    def connect(self, context: RunContext, notification: Notification) -> None:
        """In unified mode the sender may have acted already."""
        sender = notification.sender
        if context.is_unified and (sender if isinstance(sender, str) else sender.key) in context.updated:
            if notification.timing == BEFORE:
                raise self.rt.error(
                    "ArgumentError", f"{self.rt.to_s(self.rt.to_ruby(sender))} has already acted"
                )
            if notification.timing == DELAYED:
                context.queue(notification)
        context.notify(notification)

    def run_all_actions(self, resource: Declared) -> None:
        context = resource.context
        for action in resource.actions(self.rt):
            self.run_action(resource, action)
        if context.is_unified:
            waiting = [
                each for key, sent in context.notifications.items() if key in context.updated for each in sent
            ]
            for notification in waiting:
                if notification.timing == IMMEDIATE and notification.target in (resource, resource.key):
                    self._deliver(context, notification)

    def run_action(self, resource: Declared, action: str, cause: Notification | None = None) -> None:
        """With the notifications that it causes."""
        if len(self._causes) > _DEEPEST_CHAIN:
            problem = (
                f"actions and notifications are nested more than {_DEEPEST_CHAIN} deep, at {resource.key}"
            )
            raise LimitError(problem, resource.location)
        context = resource.context
        self._resolve(resource, strictly=not context.is_unified)
        self._causes.append(cause)
        try:
            before = context.sent_by(resource, BEFORE)
            if before and not self.rt.rehearsing and self._would_change(resource, action):
                for notification in before:
                    self._deliver(context, notification)
            self.rt.send(resource, "run_action", symbol(action))
            if resource.is_updated_by_last_action and not self.rt.rehearsing:
                self._announce(resource)
        finally:
            self._causes.pop()

    def _announce(self, resource: Declared) -> None:
        """Sends the notifications of a resource that was updated."""
        context = resource.context
        context.updated.add(resource.key)
        for notification in context.sent_by(resource, IMMEDIATE):
            if isinstance(notification.target, Declared):  # else it waits for its target to be declared
                self._deliver(context, notification)
        for notification in context.sent_by(resource, DELAYED):
            target = notification.target
            (target.context if isinstance(target, Declared) else context).queue(notification)
        self.debts.promise([resource])  # Ruby may have made the change without saying so first

    def before_change(self) -> None:
        self.debts.promise(job.resource for job in self.jobs)

    def _is_held(self, target: Declared | str) -> bool:
        hold = self._run.options.hold
        return bool(hold and isinstance(target, Declared) and hold(self.ledger.describe(target)))

    def _deliver(self, context: RunContext, notification: Notification) -> None:
        target = self._target(context, notification)
        if not target.is_deleted:
            self.run_action(target, notification.action, notification)

    def _resolve(self, resource: Declared, *, strictly: bool) -> None:
        context = resource.context
        for each in context.notifications.get(resource.key, ()):
            if isinstance(each.target, str) and (
                strictly or each.timing == BEFORE or context.find(each.target)
            ):
                self._target(context, each)

    def _target(self, context: RunContext, notification: Notification) -> Declared:
        if isinstance(notification.target, str):
            found = context.find(notification.target)
            if found is None:
                problem = f"there is no resource {notification.target} to notify"
                error = self.rt.error("Chef::Exceptions::ResourceNotFound", problem)
                error.location = notification.location
                raise error
            notification.target = found
        return notification.target

    def _would_change(self, resource: Declared, action: str) -> bool:
        was_updated, self.rt.rehearsing = resource.was_updated, True
        try:
            self.act(resource, action)
            return resource.is_updated_by_last_action
        finally:
            resource.was_updated, self.rt.rehearsing = was_updated, False

    # One action

    @property
    def job(self) -> Job:
        if not self.jobs:
            raise self.rt.error("RuntimeError", "this can be called only while an action runs")
        return self.jobs[-1]

    def act(self, resource: Declared, action: str) -> None:
        """Guards, retries and `ignore_failure` apply, but nobody is notified."""
        if self._run.observer.should_stop() and not any(self._causes):  # what is owed is still delivered
            raise RunStopped("the run was told to stop before it had finished")
        rt, started = self.rt, time.perf_counter()
        resource.is_updated_by_last_action = False
        job = Job(self, resource, action, self.jobs[-1] if self.jobs else None)
        cause = self._causes[-1] if self._causes else None
        cause = cause if cause and cause.target is resource and cause.sender is not resource else None
        was_noop, hold = rt.host.noop, self._run.options.hold
        job.result.held = job.result.held or (hold(job.result) if hold else None)
        rt.host.noop |= bool(job.result.held)
        self.jobs.append(job)
        try:
            if action != "nothing":
                job.doubt(resource.doubt or self.doubts.about_sender(resource.context, cause))
                self._attempt(job)
        finally:
            self.jobs.pop()
            rt.host.noop = was_noop
            job.result.seconds = time.perf_counter() - started
            job.result.refreshed = cause is not None and job.result.changed
            self._conclude(job, is_notified=cause is not None)

    def _conclude(self, job: Job, *, is_notified: bool) -> None:
        if self.rt.rehearsing:
            return
        resource, result = job.resource, job.result
        resource.doubt = result.uncertain
        if result.pending:
            self.doubts.pending = result.ref
        if job.lasting and not is_notified:
            job.lasting[:0] = self.lasting[resource].lasting if resource in self.lasting else ()
            self.lasting[resource] = job
        self.ledger.file(result)

    def _attempt(self, job: Job) -> None:
        rt, resource = self.rt, job.resource
        retries, delay = 0 if rt.noop else rt.send(resource, "retries"), 0.0
        while True:
            try:
                with rt.guard():
                    if retries > 0:
                        delay = seconds("retry_delay", rt.to_s(rt.send(resource, "retry_delay")))
                    self._perform(job)
                return
            except RubyError as error:
                if self._is_forgiven(job, error):
                    return
                if retries <= 0 or not rt.is_a(error.exception, "StandardError"):
                    self._blamed.setdefault(error.exception, job)
                    raise
            except TrueupError as error:
                self._blamed.setdefault(error, job)
                raise
            retries -= 1
            self.ledger.log("info", f"{job.result.ref} failed, and is tried again")
            rt.world.sleep(delay)
            self.driver.host_changed()

    def _is_forgiven(self, job: Job, error: RubyError) -> bool:
        if not self.rt.is_a(error.exception, "StandardError"):
            return False
        if truthy(self.rt.send(job.resource, "ignore_failure")):
            self.ledger.log("warning", f"{job.result.ref} failed, which is ignored: {_words(error, job)}")
            return True
        if job.noop and (
            self.rt.rehearsing or self.doubts.pending or job.result.uncertain or self.doubts.here()
        ):
            job.result.uncertain = (
                f"it may need what noop left undone, for now it fails: {_words(error, job)}"
            )
            job.record([Event("noop", f"{job.action} ({job.result.held or 'noop'})")])
            return True
        return False

    def _perform(self, job: Job) -> None:
        rt, resource = self.rt, job.resource
        checked_actions(rt, resource, symbol(job.action))
        if any(isinstance(guard.test, Proc) for guard in resource.guards):
            job.doubt(self.doubts.about_code())
        job.result.skipped = is_guarded(rt, resource)
        if job.result.skipped:
            return
        changes = self.ledger.changes
        if (umask := umasks.parse(rt.to_plain(rt.send(resource, "umask")))) is not None:
            job.umask = umask
        with umasks.applied(umask):
            rt.send(rt.send(resource, "provider_for_action", symbol(job.action)), "run_action")
        if resource.is_updated_by_last_action and not job.result.events and self.ledger.changes == changes:
            job.change([Event("success", "updated")], lambda: None, is_code=False)

    @contextmanager
    def serving(self, provider: RObject) -> Iterator[Job]:
        """For a built-in action. Its failures become exceptions that Ruby can rescue."""
        rt, job = self.rt, self.job
        if ivars(provider)["@new_resource"] is not job.resource:
            raise rt.unsupported_here("calling a built-in provider's action directly", "use `run_action`")
        kinds = rt.kinds.along(rt.class_of(provider))
        job.provider = next((kind.provider_word for kind in kinds if kind.provider_word), None)
        try:
            yield job
        except (RubyError, UnsupportedError, LimitError, RunStopped):
            raise
        except (TrueupError, OSError) as error:
            is_command = isinstance(error, commands.CommandError) or rt.responds_to(job.resource, "returns")
            raised = rt.error(
                "Mixlib::ShellOut::ShellCommandFailed" if is_command else "RuntimeError", reason_of(error)
            )
            raised.exception.origin = error
            raise raised from None

    def report_failure(self, error: TrueupError) -> bool:
        """Puts it down to the resource that it came from, if it came from one."""
        job = self._blamed.get(error.exception if isinstance(error, RubyError) else error)
        if job is None or isinstance(error, RunStopped):
            return False
        failure = Event("failure", _words(error, job))
        self.ledger.file(job.result.replace(events=[failure], seconds=0.0, skipped=False, refreshed=False))
        return True

    # The host

    def catch_up(self) -> None:
        """Before the engine looks at the host, which Ruby may have changed behind its back."""
        host = self.rt.host
        host.save()
        if host.is_touched:
            host.is_touched = False
            self.driver.host_changed()
        held = self.jobs[-1].result.held if self.jobs else None
        options = self._run.options._replace(noop=self.rt.noop)
        self.driver.options = options._replace(hold=lambda result: held) if held else options

    def probe(self, command: commands.Command) -> bool:
        self.catch_up()
        self.doubts.note_read()
        try:
            return self.driver.context.run(command).ok
        except commands.CommandTimeout as error:
            self.ledger.log("warning", str(error))
            return False
        except commands.CommandError as error:
            raise self.rt.error("RuntimeError", f"a guard could not run: {error}") from None
        finally:
            self.driver.host_changed()


def _words(error: TrueupError, job: Job) -> str:
    """With the place where it was raised, unless that is the resource's own."""
    is_built_in = isinstance(error, RubyError) and error.exception.origin is not None
    text = error.message if is_built_in or error.location in (None, job.location) else str(error)
    return f"{text} ({error.hint})" if error.hint else text
