"""One task on one host: its loop, conditions, arguments and retries. It changes nothing that hosts share."""

import contextlib
import time
from typing import NamedTuple

from trueup.ansible.actions.job import Job
from trueup.ansible.actions.table import ACTIONS, UNRENDERED
from trueup.ansible.connection import CONNECTION_SETTINGS, ROUTE, Connection, connection_for
from trueup.ansible.loader import decoded
from trueup.ansible.modules.call import ModuleCall, Outcome
from trueup.ansible.playbook.invocations import FREE_FORM, chosen_module, names_module
from trueup.ansible.playbook.model import Invocation, Task
from trueup.ansible.running.hosts import Fleet, Host, Sessions, without_facts
from trueup.ansible.running.loops import item_variables, loop_items
from trueup.ansible.running.results import Attempt, Done, Watched, of_loop
from trueup.ansible.running.scopes import Scopes
from trueup.ansible.running.settings import PlaybookRun
from trueup.ansible.templating.templar import Templar
from trueup.ansible.templating.undefined import UndefinedVariable, Withheld
from trueup.ansible.values import (
    OMIT,
    Variables,
    as_flag,
    as_json,
    as_list,
    as_mapping,
    as_number,
    is_template,
)
from trueup.model.diagnostics import TrueupError, UnsupportedError, explain
from trueup.model.target import Unreachable
from trueup.model.values import Value

_HANDS_OVER_TO = {"package": ("apk", "apt", "dnf"), "service": ("systemd",)}  # only the host knows which


class Means(NamedTuple):
    run: PlaybookRun
    scopes: Scopes
    fleet: Fleet
    sessions: Sessions


class Execution:
    def __init__(self, task: Task, host: Host, means: Means, *, paused: bool) -> None:
        self._task = task
        self._host = host
        self._means = means
        self._run = means.run
        self._inert = paused or means.run.inert

    def run(self) -> Done:
        started = time.perf_counter()
        templar = self._means.scopes.templar(self._task.context, self._host)
        whole = Attempt()
        if "loop" not in self._task.own:
            attempts = [self._attempt(whole, templar)]
        else:
            try:
                attempts = self._loop(templar)
                whole.result = of_loop(attempts)
            except TrueupError as error:
                attempts = [self._attempt(whole, templar, error)]
        return Done(whole.result, attempts, time.perf_counter() - started)

    def _loop(self, outer: Templar) -> list[Attempt]:
        task, control = self._task, self._task.own.get("loop_control") or {}
        attempts: list[Attempt] = []
        carried: dict[str, Value] = {}  # what earlier items have set
        for item in item_variables(loop_items(task, outer), control, outer):
            if attempts and "pause" in control:
                time.sleep(max(0.0, as_number(outer.render(control["pause"]), "'pause'")))
            templar = outer.over({**carried, **item})
            label = _label(control.get("label", item[item["ansible_loop_var"]]), templar)
            attempts.append(attempt := self._attempt(Attempt(item=item, label=label), templar))
            attempt.result |= item
            if task.action in ("set_fact", "include_vars"):
                carried |= attempt.result.get("ansible_facts", {})
            carried |= self._registered(attempt.result)
            stop = as_list(control.get("break_when"))
            if attempt.result.get("unreachable") or (stop and all(map(templar.over(carried).holds, stop))):
                break
        return attempts

    def _attempt(self, attempt: Attempt, templar: Templar, loop_error: TrueupError | None = None) -> Attempt:
        try:
            self._read_flags(attempt, templar)
            attempt.result = self._skipped(templar, loop_error) or self._with_retries(attempt, templar)
            # If any item of a loop changes something, the handlers of all that ran are notified.
            item_ran = attempt.item and not attempt.result.get("skipped")
            may_notify = attempt.result.get("changed") or attempt.watched or item_ran
            # A task that is held by itself has changed nothing for a handler to follow up.
            if may_notify and self._inert == self._run.inert:
                attempt.notify = [str(name) for name in as_list(self._keyword("notify", templar))]
        except Withheld as error:
            attempt.withheld, attempt.result = error.message, {"changed": False, "skipped": True}
        except Unreachable as error:
            attempt.result = {"changed": False, "unreachable": True, "msg": error.message}
        except Exception as error:
            problem = explain(error)
            attempt.result, attempt.location = (
                {"changed": False, "failed": True, "msg": problem.message},
                problem.location,
            )
        return attempt

    def _read_flags(self, attempt: Attempt, templar: Templar) -> None:
        """A flag that names a missing variable is an error only if the task is not skipped."""
        attempt.no_log = True  # until it is known
        for name in ("ignore_errors", "ignore_unreachable", "no_log"):
            with contextlib.suppress(UndefinedVariable):
                setattr(attempt, name, self._flag(name, templar))

    def _skipped(self, templar: Templar, loop_error: TrueupError | None) -> dict[str, Value] | None:
        """A loop over a missing variable is harmless if the task's condition does not hold."""
        try:
            for condition in self._task.context.when:
                if not templar.holds(condition):
                    reason = {
                        "skip_reason": "Conditional result was False",
                        "false_condition": as_json(condition),
                    }
                    return {"changed": False, "skipped": True, **reason}
        except UndefinedVariable as error:
            raise loop_error or error from None
        if loop_error:
            raise loop_error
        return None

    def _with_retries(self, attempt: Attempt, templar: Templar) -> dict[str, Value]:
        own = self._task.own
        if self._task.refusal:
            raise UnsupportedError(self._task.refusal)
        until = as_list(own.get("until"))
        if not until and own.get("retries") is None:
            return self._once(attempt, templar)
        retries = max(0, int(as_number(templar.render(own.get("retries", 3)), "'retries'")))
        for number in range(1, retries + 2):
            result = self._once(attempt, templar) | {"attempts": min(number, max(retries, 1))}
            if attempt.withheld:
                return result
            judge = templar.over(self._registered(result))
            if all(map(judge.holds, until)) if until else not result["failed"]:
                return result | {"attempts": number}
            if number <= retries:
                time.sleep(max(0.0, as_number(templar.render(own.get("delay", 5)), "'delay'")))
        return {"msg": f"gave up after {retries} retries", **result, "failed": True}

    def _once(self, attempt: Attempt, templar: Templar) -> dict[str, Value]:
        outcome = self._act(attempt, templar)
        attempt.events, result = outcome.events, {"changed": False, **outcome.result}
        result.setdefault("failed", result.get("rc", 0) not in (0, "0"))
        if self._task.own.get("async"):
            result = {"started": True, "finished": True, **result}
        for stream in ("stdout", "stderr"):
            if isinstance(result.get(stream), str):
                result.setdefault(f"{stream}_lines", result[stream].splitlines())
        for verdict in () if result.get("skipped") else ("changed", "failed"):
            if conditions := as_list(self._task.own.get(f"{verdict}_when")):
                try:
                    result[verdict] = all(map(templar.over(self._registered(result)).holds, conditions))
                except Withheld:
                    raise
                except TrueupError as error:  # the module has run, so what it did is still reported
                    attempt.location = error.location
                    return result | {"failed": True, "msg": error.message}
                result |= {"failed_when_result": result["failed"]} if verdict == "failed" else {}
        return result

    def _act(self, attempt: Attempt, templar: Templar) -> Outcome:
        invocation = self._task.invocation
        if is_template(invocation.action):
            invocation = invocation._replace(action=chosen_module(templar.render(invocation.action)))
        arguments = self._arguments(invocation, templar)
        if invocation.action == "meta" and arguments.get(FREE_FORM) == "reset_connection":
            self._means.sessions.log_out(self._connection(None, templar))
        if self._task.inner or invocation.action == "meta":
            return Outcome({"include_args": arguments})  # the play acts on them
        attempt.check = self._inert or self._flag("check_mode", templar, self._run.check)
        attempt.facts_to_delegate = self._flag("delegate_facts", templar)
        attempt.delegate = str(self._keyword("delegate_to", templar) or "") or None
        diff = self._flag("diff", templar, self._run.diff) and not self._flag("no_log", templar)
        job = Job(
            invocation.action,
            arguments,
            templar,
            attempt.check,
            diff,
            lambda call: self._send(call, attempt, templar),
            attempt.delegate,
            lambda delegate: self._connection(delegate, templar),
            lambda call: self._timed(call, templar),
        )
        if invocation.library:
            if self._inert:
                raise Withheld("its module is the playbook's own")
            source = decoded(templar.shared.loader.read(invocation.library)[0], invocation.library)
            return job.send(job.call(job.action, arguments)._replace(source=source))
        if job.action not in ACTIONS:
            return job.run(job.action, arguments)
        try:
            return ACTIONS[job.action](job)
        except (Unreachable, UndefinedVariable, Withheld):
            raise
        except TrueupError as error:  # `failed_when` may overrule this, as it may a module
            attempt.location = error.location
            return Outcome({"failed": True, "msg": error.message})

    def _defaults(self, action: str, templar: Templar, library: str | None = None) -> dict[str, Value]:
        arguments: dict[str, Value] = {}
        for defaults in self._task.context.module_defaults:
            for name, values in as_mapping(defaults, "'module_defaults'").items():
                if str(name).startswith("group/"):
                    raise UnsupportedError(f"'module_defaults' for {name} is not supported: name each module")
                if names_module(str(name), action, library):
                    arguments = dict(as_mapping(templar.render(values), f"the defaults of {name}"))
        return arguments

    def _arguments(self, invocation: Invocation, templar: Templar) -> dict[str, Value]:
        action, written, more, library = invocation
        arguments = self._defaults("setup", templar) if action == "gather_facts" else {}
        arguments |= self._defaults(action, templar, library)
        arguments |= as_mapping(templar.render(more), f"the arguments of {action}")
        kept = {name: written[name] for name in UNRENDERED.get(action, ()) if name in written}
        rendered: dict[str, Value] = templar.render(
            {name: value for name, value in written.items() if name not in kept}
        )
        return arguments | rendered | kept

    def _send(self, call: ModuleCall, attempt: Attempt, templar: Templar) -> Outcome:
        connection = self._connection(attempt.delegate, templar)
        if call.name == "shell" and connection.shell and not call.arguments.get("executable"):
            call = call._replace(arguments={**call.arguments, "executable": connection.shell})
        call = call._replace(
            arguments=as_json(call.arguments), environment=self._environment(templar), watch=self._run.watch
        )
        defaults = {name: self._defaults(name, templar) for name in _HANDS_OVER_TO.get(call.name, ())}
        call = self._timed(call._replace(defaults=as_json(defaults)), templar)
        if call.watch and call.upload and call.upload.data is None:
            return Outcome({}, needs_upload=True)  # a call that may be repeated must be complete
        if not call.check:
            templar.shared.passwords.save()
        outcome = self._means.sessions.send(connection, call)
        if (
            self._inert
            and outcome.result.get("skipped")
            and not call.arguments.keys() & {"creates", "removes"}
        ):
            attempt.withheld = "only running it would tell what it does"
        # What the playbook itself only checks must never be repaired.
        if outcome.triggers and connection.local and not self._flag("check_mode", templar):
            attempt.watched.append(Watched(call, connection.become, outcome.triggers))
        return outcome

    def _timed(self, call: ModuleCall, templar: Templar) -> ModuleCall:
        """A task with `async` that is polled until it ends is one with a time limit."""
        own = self._task.own
        patience = as_number(templar.render(own.get("async")) or 0, "'async'")
        if patience and not call.check and not as_number(templar.render(own.get("poll", 1)), "'poll'"):
            if self._task.action in ACTIONS:
                raise UnsupportedError(f"{self._task.action} cannot run with 'poll: 0'")
            return call._replace(time_limit=patience, background=True)
        limits = (patience, as_number(self._keyword("timeout", templar) or 0, "'timeout'"))
        return call._replace(time_limit=min(filter(None, limits), default=None))

    def _environment(self, templar: Templar) -> dict[str, str]:
        environment: dict[str, str] = {}
        for written in self._task.context.environment:
            try:
                parts = [part for part in as_list(templar.render(written)) if part is not OMIT]
            except UndefinedVariable:
                if self._task.action in ("setup", "gather_facts"):
                    continue  # it may name the very facts that are being gathered
                raise
            for part in parts:
                environment |= {
                    str(name): str(value) for name, value in as_mapping(part, "'environment'").items()
                }
        return environment

    def _connection(self, delegate: str | None, templar: Templar) -> Connection:
        unswayed = without_facts(templar)
        keywords = {
            name: self._keyword(name, unswayed if name in ROUTE else templar)
            for name in self._task.context.keywords
            if name in CONNECTION_SETTINGS
        }
        name = delegate or self._host.name
        if delegate and delegate != self._host.name:
            templar = self._means.scopes.templar(self._task.context, self._means.fleet.host(delegate))
            unswayed = without_facts(templar)
        connection = connection_for(name, templar, keywords, unswayed)
        return connection._replace(local=True) if name == self._run.here else connection

    def _registered(self, result: Variables) -> Variables:
        return {self._task.own["register"]: result} if "register" in self._task.own else {}

    def _keyword(self, name: str, templar: Templar) -> Value:
        return self._task.context.keyword(name, templar.render)

    def _flag(self, name: str, templar: Templar, default: bool = False) -> bool:
        value = self._keyword(name, templar)
        return default if value is None else as_flag(value, f"'{name}'")


def _label(written: Value, templar: Templar) -> str:
    try:
        return str(templar.render(written))
    except TrueupError:  # which is no reason for the item to fail
        return "?"
