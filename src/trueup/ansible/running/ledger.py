"""Keeps one host's report and recap, and tells the observer of each task. Secrets stop here."""

import json
from collections import Counter
from collections.abc import Iterator

from trueup.ansible.playbook.model import Task
from trueup.ansible.running.results import Attempt, Done, status_of
from trueup.ansible.running.settings import Observer, PlaybookRun, Progress
from trueup.ansible.values import as_json, as_list
from trueup.model.diagnostics import Diagnostic
from trueup.model.refs import Ref
from trueup.model.report import Event, LogEntry, Report, ResourceResult, new_transaction_uuid
from trueup.model.values import REDACTED, Value

HIDDEN = "the details are hidden by no_log"
_QUOTED_OUTPUT = 4000


class Ledger:
    def __init__(self, host: str, run: PlaybookRun, observer: Observer) -> None:
        self.report = Report(host, new_transaction_uuid(), noop=run.check)
        self.counts: Counter[str] = Counter()
        self._titles: Counter[str] = Counter()
        self._observer = observer
        self._verbose = run.verbosity > 0
        self._clean = run.inventory.loader.vault.clean

    def next_entry(self, task: Task, title: str, play: str) -> ResourceResult:
        """What the report will call the task, which is also the name to pause it by."""
        unique = f"{title} ({self._titles[title] + 1})" if self._titles[title] else title
        containers = [
            str(Ref("Play", play)),
            *(str(Ref("Role", role.name)) for role in task.context.roles[::-1]),
        ]
        return ResourceResult(
            Ref("Task", unique), task.location, containers, list(map(str, task.context.tags))
        )

    def record(self, task: Task, title: str, done: Done, status: str, play: str) -> ResourceResult:
        """`status` is the task's own, or else `ignored` or `rescued`."""
        result = self.next_entry(task, title, play)
        self._titles[title] += 1
        result.uncertain = next(filter(None, (attempt.withheld for attempt in done.attempts)), None)
        result.provider, result.skipped, result.seconds = task.action, status == "skipped", done.seconds
        self.report.resources.append(result)
        self._count(status, changed=bool(done.result.get("changed")))
        for attempt in done.attempts or [Attempt(done.result)]:
            self._record_attempt(task, attempt, status, result)
        return result

    def start_afresh(self) -> Report:
        self.report = Report(self.report.host, new_transaction_uuid(), noop=self.report.noop)
        return self.report

    def abort(self, problem: Diagnostic) -> None:
        self.report.logs.append(LogEntry("err", self._clean(problem.message), location=problem.location))

    def _count(self, status: str, *, changed: bool) -> None:
        self.counts[status] += status not in ("ok", "changed")
        if status in ("ok", "changed", "ignored"):
            self.counts.update(ok=1, changed=changed)

    def _record_attempt(self, task: Task, attempt: Attempt, overall: str, entry: ResourceResult) -> None:
        status = status_of(attempt.result)
        faulty = status in ("failed", "unreachable")
        message = self._message(task, attempt, faulty=faulty)
        label = attempt.label and (REDACTED if attempt.no_log else self._clean(attempt.label))
        changes = (
            list(self._changes(task, attempt, label, faulty=faulty)) if attempt.result.get("changed") else []
        )
        entry.events += changes
        place = attempt.location or task.location
        if faulty and overall in ("ignored", "rescued"):
            status = overall
            self.report.logs.append(LogEntry("warning", f"{overall}: {message}", str(entry.ref), place))
        elif faulty:
            entry.events.append(Event("failure", message or "failed", label, redacted=attempt.no_log))
            self.report.logs.append(LogEntry("err", message or "failed", str(entry.ref), place))
        elif message is not None and task.action == "debug":
            self.report.logs.append(LogEntry("notice", message, str(entry.ref), place))
        for warning in [] if attempt.no_log else as_list(attempt.result.get("warnings")):
            self._observer.on_message(Diagnostic(self._clean(str(warning)), task.location, "warning"))
        host = self.report.host + (f" -> {attempt.delegate}" if attempt.delegate else "")
        diffs = [event.diff for event in changes if event.diff]
        self._observer.on_progress(Progress(host, status, label, message, diffs, place if faulty else None))

    def _changes(self, task: Task, attempt: Attempt, label: str | None, *, faulty: bool) -> Iterator[Event]:
        plain = Event("noop" if attempt.check else "success", f"{task.action} changed the host", label)
        if attempt.no_log or not attempt.events:
            yield from [] if faulty else [plain.replace(redacted=attempt.no_log)]
            return
        for event in attempt.events:
            texts = {name: self._clean(text) for name, text in vars(event).items() if isinstance(text, str)}
            yield event.replace(**texts)

    def _message(self, task: Task, attempt: Attempt, *, faulty: bool) -> str | None:
        result = attempt.result
        if not (faulty or self._verbose or (task.action == "debug" and not result.get("skipped"))):
            return None
        if attempt.no_log:
            return HIDDEN
        if faulty and not self._verbose:
            said = str(result.get("stderr") or result.get("stdout") or "")[-_QUOTED_OUTPUT:]
            reason = result.get("msg") or "its failed_when condition holds"
            return self._clean(
                f"{reason}{f' (exit {rc})' if (rc := result.get('rc')) else ''}\n{said}".strip()
            )
        of_the_loop = attempt.item.keys() - {str(task.invocation.arguments.get("var"))}
        shown = {name: value for name, value in result.items() if name not in of_the_loop}
        if task.action == "debug":
            shown = {name: value for name, value in shown.items() if name not in ("changed", "failed")}
        if shown.keys() == {"msg"} and isinstance(shown["msg"], str):
            return self._clean(shown["msg"])
        return self._clean(json.dumps(self._cleaned(as_json(shown)), indent=2, ensure_ascii=False))

    def _cleaned(self, value: Value) -> Value:
        """Before JSON spells a secret in its own way."""
        if isinstance(value, dict):
            return {key: self._cleaned(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._cleaned(item) for item in value]
        return self._clean(value) if isinstance(value, str) else value
