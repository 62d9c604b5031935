"""Takes a batch of hosts through a play in step: each task ends on all of them before the next begins."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from trueup.ansible.playbook.invocations import FREE_FORM
from trueup.ansible.playbook.model import Block, Play, RoleTasks, Step, Task
from trueup.ansible.playbook.steps import Steps
from trueup.ansible.running import effects
from trueup.ansible.running.execution import Execution, Means
from trueup.ansible.running.hosts import Host
from trueup.ansible.running.results import Attempt, Done, status_of
from trueup.ansible.running.selection import TaskSelection
from trueup.ansible.running.settings import Observer
from trueup.ansible.templating.collection_filters import flatten
from trueup.ansible.values import as_flag, as_number, is_template
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.report import ResourceResult
from trueup.model.values import Value

InParallel = Callable[[Callable[[Host], Done], Sequence[Host]], Iterable[Done]]
OnDone = Callable[["Batch", Task, Host, Done, ResourceResult], None]

# The first host's condition decides these for all.
_META_FOR_ALL = ("clear_facts", "clear_host_errors", "end_batch", "end_play")


class Ending(Exception):
    """Leaves the batch, the play or the whole playbook."""

    def __init__(self, extent: str, reason: str = "") -> None:
        self.extent = extent
        self.reason = reason


class Stage(NamedTuple):
    """What the batches of a play share."""

    play: Play
    title: str
    everyone: list[Host]
    means: Means
    steps: Steps
    selection: TaskSelection
    observer: Observer
    in_parallel: InParallel
    on_done: OnDone


class Batch:
    def __init__(self, stage: Stage, hosts: list[Host]) -> None:
        self._stage = stage
        self._hosts = hosts
        self._play = stage.play
        self._scopes = stage.means.scopes
        self._rescuers = 0  # how many of the blocks being run have a `rescue`
        self._excess: str | None = None  # how max_fail_percentage was passed

    def run(self, gathering: list[Step]) -> None:
        for section in (gathering, *self._play.sections):
            hosts = [host for host in self._hosts if host.active]
            self.run_steps(section, hosts)
            self.flush_handlers(hosts)
        if self._excess:
            raise Ending("playbook", self._excess)
        if all(host.lost for host in self._hosts):
            raise Ending("playbook", "every host of a batch has failed")

    def run_steps(self, steps: Iterable[Step], hosts: Sequence[Host]) -> None:
        for step in steps:
            if not (hosts := [host for host in hosts if host.active]):
                return
            if isinstance(step, Block):
                self._block(step, hosts)
            elif isinstance(step, RoleTasks):
                self._role(step, hosts)
            else:
                self._task(step, hosts)

    def flush_handlers(self, hosts: Sequence[Host]) -> None:
        """In the order in which they were defined, each once."""
        forced = self._play.written.get("force_handlers", self._stage.means.run.config.force_handlers)
        with _excused(hosts if as_flag(self._of_play(forced), "'force_handlers'") else ()):
            for key, handler in list(self._play.handlers.items()):
                notified = [host for host in hosts if key in host.notified and host.active]
                for host in notified:
                    host.notified.remove(key)
                self.run_steps([handler], notified)

    def handlers_notified_by(self, task: Task, done: Done, host: Host) -> Iterator[tuple[int, str, object]]:
        """Each with its place in the order, its title and its key."""
        for name in dict.fromkeys(name for attempt in done.attempts for name in attempt.notify):
            for key in effects.handlers_for(name, task, host, self._play, self._scopes):
                yield list(self._play.handlers).index(key), self._title(self._play.handlers[key], host), key

    def run_handler_later(self, key: object, host: Host) -> None:
        """After the play has ended, because drift has been repaired."""
        host.failing, host.ended, host.notified = False, False, {key}
        report = host.ledger.start_afresh()
        with contextlib.suppress(Ending):
            self.flush_handlers([host])
        if host.failing:
            raise TrueupError(report.logs[-1].message)

    def _block(self, block: Block, hosts: Sequence[Host]) -> None:
        self._rescuers += bool(block.rescue)
        self.run_steps(block.tasks, hosts)
        self._rescuers -= bool(block.rescue)
        if block.rescue:
            fallen = [host for host in hosts if host.failing]
            for host in fallen:
                host.failing = False
            self.run_steps(block.rescue, fallen)
        with _excused(hosts):
            self.run_steps(block.always, hosts)

    def _role(self, role: RoleTasks, hosts: Sequence[Host]) -> None:
        before = {host: host.ledger.counts["ok"] for host in hosts}
        self.run_steps(
            role.tasks,
            [host for host in hosts if role.repeatable or role.identity not in host.finished_roles],
        )
        for host in hosts:
            if host.leaving is role.role:
                host.leaving = None
            if host.ledger.counts["ok"] > before[host]:  # a role whose tasks were all skipped may yet run
                host.finished_roles.add(role.identity)

    def _task(self, task: Task, hosts: Sequence[Host]) -> None:
        stage = self._stage
        if stage.observer.should_stop():
            raise Ending("playbook", "the run was interrupted")
        self._scopes.refresh(stage.title, stage.everyone, self._hosts)
        title = self._title(task, hosts[0])
        if not self._is_chosen(task, title, hosts[0]):
            return
        stage.observer.on_heading("HANDLER" if task.context.of_handlers else "TASK", title)
        once = task.action in ("add_host", "pause") or self._flag("run_once", task, hosts[0])
        finished = list(self._execute(task, title, hosts[:1] if once else hosts))
        for host, done in finished:
            for sharer in self._hosts if once else [host]:
                effects.keep_variables(task, done, sharer, stage.means.fleet)
            effects.extend_inventory(task, done, host, stage.means.run.inventory)
        self._check_failures(task, hosts, finished, once=once)
        asked = [
            (host, each)
            for host, done in finished
            for each in done.attempts
            if status_of(each.result) == "ok"
        ]
        if task.inner:
            self._include(task, title, asked)
        elif task.action == "meta" and asked:
            wish, askers = asked[0][1].result["include_args"].get(FREE_FORM), [host for host, _ in asked]
            if wish not in _META_FOR_ALL:
                self._meta(task, wish, askers)
            elif askers[0] is hosts[0]:
                self._meta(task, wish, hosts)

    def _execute(self, task: Task, title: str, hosts: Sequence[Host]) -> Iterator[tuple[Host, Done]]:
        width = int(as_number(self._keyword("throttle", task, hosts[0]) or 0, "'throttle'")) or len(hosts)
        for start in range(0, len(hosts), width):
            some = hosts[start : start + width]
            results = self._stage.in_parallel(lambda host: self._execution(task, title, host).run(), some)
            for host, done in zip(some, results, strict=True):
                if task.action != "meta" or done.result.get("failed"):
                    self._account(task, title, host, done)
                yield host, done

    def _execution(self, task: Task, title: str, host: Host) -> Execution:
        means = self._stage.means
        paused = means.run.hold and means.run.hold(host.ledger.next_entry(task, title, self._stage.title))
        return Execution(task, host, means, paused=bool(paused))

    def _account(self, task: Task, title: str, host: Host, done: Done) -> None:
        status = status_of(done.result)
        faults = [each for each in done.attempts if status_of(each.result) == status]
        if status == "unreachable":
            host.unreachable = not all(each.ignore_unreachable for each in faults)
            status = status if host.unreachable else "ignored"
        elif status == "failed" and all(each.ignore_errors for each in faults):
            status = "ignored"
        elif status == "failed" and host.unanswered:
            host.ended, status = True, "ignored"
            faults[0].withheld = f"it and the rest of the play may need the result of '{host.unanswered}'"
        elif status == "failed":
            self._fail(host, task, done)
            status = "failed" if host.failed else "rescued"
        entry = host.ledger.record(task, title, done, status, self._stage.title)
        gives_variables = "register" in task.own or task.action == "set_fact"
        if entry.uncertain and gives_variables and self._stage.means.run.inert:
            host.unanswered = title
        if status == "changed":
            host.notified.update(key for *_, key in self.handlers_notified_by(task, done, host))
        self._stage.on_done(self, task, host, done, entry)

    def _fail(self, host: Host, task: Task, done: Done) -> None:
        host.failing, host.failed = True, host.failed or not self._rescuers
        about = {"name": task.name or "", "action": task.action}
        host.assigned = {**host.assigned, "ansible_failed_task": about, "ansible_failed_result": done.result}

    def _check_failures(
        self, task: Task, hosts: Sequence[Host], finished: list[tuple[Host, Done]], *, once: bool
    ) -> None:
        fallen = [done for host, done in finished if host.failing or host.unreachable]
        if not fallen:
            return
        if once or self._flag("any_errors_fatal", task, hosts[0]):
            for host in self._hosts:
                if host.active or host.leaving:
                    self._fail(host, task, fallen[0])
                    host.cut_short = host.failed
        self._check_failure_limit()

    def _check_failure_limit(self) -> None:
        """Past it, hosts run only what they would after a failure of their own, such as `always`."""
        limit = self._of_play(self._play.written.get("max_fail_percentage"))
        if limit is None or self._excess:
            return
        failed, total = sum(host.failed for host in self._hosts), len(self._hosts)
        if 100 * failed / total > as_number(str(limit).rstrip("%"), "'max_fail_percentage'"):
            self._excess = f"{failed} of {total} hosts failed, which is more than max_fail_percentage"
            for host in self._hosts:
                host.failing = True

    def _include(self, task: Task, title: str, asked: list[tuple[Host, Attempt]]) -> None:
        """Hosts that ask for the same tasks run them together."""
        groups: dict[str, tuple[Attempt, list[Host]]] = {}
        seen: dict[tuple[Host, str], int] = {}
        for host, attempt in asked:
            wish = repr((attempt.result["include_args"], attempt.item))
            seen[host, wish] = seen.get((host, wish), 0) + 1
            groups.setdefault(f"{seen[host, wish]} {wish}", (attempt, []))[1].append(host)
        for attempt, hosts in groups.values():
            context = (task.inner or task.context).given(attempt.item)
            try:
                steps = self._stage.steps.included(task.action, attempt.result["include_args"], context)
            except TrueupError as error:
                failure = Attempt(
                    {"failed": True, "msg": error.message}, location=error.location, no_log=attempt.no_log
                )
                finished = [(host, Done(failure.result, [failure], 0.0)) for host in hosts if host.active]
                for host, done in finished:
                    self._account(task, title, host, done)
                self._check_failures(task, hosts, finished, once=False)
            else:
                self.run_steps(steps, hosts)

    def _meta(self, task: Task, wish: Value, hosts: Sequence[Host]) -> None:
        if wish in ("end_play", "end_batch"):
            if self._excess:
                raise Ending("playbook", self._excess)
            raise Ending(wish.removeprefix("end_"))
        if wish == "end_role" and (task.context.of_handlers or not task.context.roles):
            raise TrueupError("'meta: end_role' must be among a role's tasks", task.location)
        if wish == "flush_handlers":
            self.flush_handlers(hosts)
        elif wish == "clear_host_errors":
            for host in self._stage.everyone:
                if host.lost:  # it comes back with the next play
                    host.ended, host.failing, host.failed, host.unreachable = True, False, False, False
        elif wish not in ("end_host", "end_role", "reset_connection", "clear_facts", "noop"):
            raise UnsupportedError(f"'meta: {wish}' is not supported", task.location)
        for host in hosts:
            host.ended |= wish == "end_host"
            if wish == "end_role":
                host.leaving = task.context.roles[0]
            elif wish == "clear_facts":
                host.facts = {"ansible_facts": {}}

    def _is_chosen(self, task: Task, title: str, host: Host) -> bool:
        if task.context.of_handlers:
            return True
        tags = list(task.context.tags)
        if any(map(is_template, tags)):
            tags = self._scopes.templar(task.context, host).render(tags)
        selection = self._stage.selection
        begun = task.location is self._play.location or selection.has_begun(title, str(task.name))
        return begun and selection.has_tags(set(map(str, flatten(tags))))

    def _title(self, task: Task, host: Host) -> str:
        name = task.name or task.action
        if is_template(name):
            with contextlib.suppress(TrueupError):
                name = self._scopes.templar(task.context, host).render(name)
        title = " : ".join([*(role.name for role in task.context.roles[:1]), str(name).strip()])
        return self._stage.means.run.inventory.loader.vault.clean(title)

    def _keyword(self, name: str, task: Task, host: Host) -> Value:
        value = task.context.keywords.get(name)
        if not is_template(value):
            return value
        return task.context.keyword(name, self._scopes.templar(task.context, host).render)

    def _flag(self, name: str, task: Task, host: Host) -> bool:
        return as_flag(self._keyword(name, task, host), f"'{name}'")

    def _of_play(self, value: Value) -> Value:
        return self._scopes.templar(self._play.context, None).render(value) if is_template(value) else value


@contextlib.contextmanager
def _excused(hosts: Sequence[Host]) -> Iterator[None]:
    """Lets failing hosts run tasks for a while."""
    failing = [host for host in hosts if host.failing]
    for host in failing:
        host.failing = False
    yield
    for host in failing:
        host.failing = True
