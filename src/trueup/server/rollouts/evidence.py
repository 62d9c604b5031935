"""What the database shows of the nodes that a rollout has reached."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from trueup.model import report_wire
from trueup.model.presence import WHOLE_NODE
from trueup.model.report import Report
from trueup.server.presence import states
from trueup.server.rollouts.leftovers import is_command
from trueup.server.rollouts.rollout import Rollout, Standing
from trueup.server.store import jobs, nodes, presence, reports
from trueup.server.store.database import Transaction
from trueup.server.store.nodes import NodeSummary
from trueup.server.store.reports import ReportSummary

_CLOCK_SKEW = 300.0  # a report says when its run began by the node's clock
_BACKDATED = "its report is dated before its wave opened, so its clock may be behind"
_MAX_DETAIL = 300
# A stock agent's report has no `lost_server`, and says so only in words.
_PUPPET_LOST_SERVER = re.compile(
    r"No more routes to |Request to \S+/puppet/v3/\S+ (failed|timed out|interrupted) "
)


class Fleet:
    """An environment's nodes, and whether each can be expected to answer."""

    def __init__(self, transaction: Transaction, environment: str) -> None:
        self.nodes = {it.name: it for it in nodes.summaries(transaction) if it.environment == environment}
        self._sightings = presence.load(transaction)

    def is_daemon(self, name: str) -> bool:
        """Whether it keeps a line open, on which it can be woken and sent commands."""
        sighting = self._sightings.get(name)
        return sighting is not None and states.connection_state(self.nodes[name], sighting) != "polling"

    def takes_jobs(self, name: str, since: float) -> bool:
        """A daemon may report before its line is open again, as after a restart. A job waits for it."""
        sighting = self._sightings.get(name)
        return self.is_daemon(name) or (sighting is not None and sighting.until >= since)

    def is_offline(self, name: str) -> bool:
        return states.connection_state(self.nodes[name], self._sightings.get(name)) == "silent"

    def absence(self, name: str) -> str | None:
        node, sighting = self.nodes[name], self._sightings.get(name)
        if self.is_offline(name):
            return "it is offline"
        if any(pause.subject == WHOLE_NODE for pause in states.pauses(sighting)):
            return "it is paused"
        return "it runs in noop" if node.noop else None


class Evidence:
    def __init__(self, transaction: Transaction, rollout: Rollout) -> None:
        self._transaction = transaction
        self._rollout = rollout
        self.fleet = Fleet(transaction, rollout.environment)
        self._opened_at = {name: wave.opened_at or 0.0 for wave in rollout.opened for name in wave.nodes}
        self._runs: dict[str, list[ReportSummary]] = defaultdict(list)  # oldest first
        self._backdated: set[str] = set()
        since = min(self._opened_at.values(), default=0.0)
        for run in reports.received_since(transaction, since, rollout.environment):
            opened_at = self._opened_at.get(run.node)
            if not opened_at or run.received_at < opened_at:
                continue
            if run.started_at >= opened_at - _CLOCK_SKEW:
                self._runs[run.node].append(run)
            elif run.code_id == rollout.commit_id:
                self._backdated.add(run.node)

    def standings(self) -> dict[str, Standing]:
        judge = self._going_forward if self._rollout.state == "rolling" else self._going_back
        present = self.fleet.nodes
        return {
            name: judge(present[name], known) if name in present else Standing("left")
            for name, known in self._rollout.reached.items()
        }

    def failed_checks(self) -> Mapping[str, Standing] | None:
        """None until the health check has ended."""
        job = self._rollout.job
        if job is None or self._rollout.gate != "health check":
            return None
        if not any(found.ended_at for found in jobs.latest(self._transaction, 1, job)):
            return None
        # Going back has a check of its own, so only this says which job has the failure's output.
        check = f"the health check (job {job})"
        return {
            node: Standing("unhealthy", brief(f"{check}: {results[-1].message if results else state}"))
            for node, state, results in jobs.turns(self._transaction, job, -1)
            if state != "ok"
        }

    def changes(self, name: str) -> tuple[list[Report], list[Report]]:
        """Its runs of the commit that may have done something, and its runs of the previous one since."""
        runs, new = self._runs[name], self._rollout.commit_id
        forward = [run for run in runs if run.code_id == new and (run.changed or run.failed)]
        if not forward:
            return [], []
        back = [run for run in runs[runs.index(forward[-1]) :] if self._is_of_previous(run)]
        return list(map(self._report, forward)), list(map(self._report, back))

    def _going_forward(self, node: NodeSummary, known: Standing) -> Standing:
        runs, new = self._runs[node.name], self._rollout.commit_id
        if known.state in ("failed", "unhealthy"):
            return known
        # A run that fails before its first resource does not say which commit it had.
        if failure := self._failure(run for run in runs if run.code_id in (new, None)):
            return Standing("failed", failure)
        if self.fleet.is_offline(node.name):
            return Standing("silent", "it is offline")
        if known.state in ("applied", "unchanged"):
            return known
        own = [run for run in runs if run.code_id == new]
        whole = [run for run in own if _is_whole(run) and run.status != "failed" and not run.noop]
        omissions = [self._omission(run) for run in whole]
        if None in omissions:
            return Standing("applied" if any(run.changed for run in own) else "unchanged")
        absence = self.fleet.absence(node.name) or (omissions[-1] if omissions else None)
        if absence:
            return Standing("silent", absence)
        return Standing("waiting", _BACKDATED if node.name in self._backdated else "")

    def _going_back(self, node: NodeSummary, known: Standing) -> Standing:
        runs, new = self._runs[node.name], self._rollout.commit_id
        fetched_at = node.catalog_at or 0.0
        if fetched_at < self._opened_at[node.name] and node.code_id != new:
            return Standing("untouched")
        if runs and all(run.noop and not run.changed for run in runs):
            return Standing("untouched", "it runs in noop")
        back = [run for run in runs if self._is_of_previous(run) and run.received_at >= fetched_at]
        if node.code_id != new and back:
            if failure := self._failure(back[-1:]):
                return Standing("stuck", f"the previous commit fails too: {failure}")
            succeeded = not (back[-1].status == "failed" or back[-1].noop)
            if known.state == "returned" or (succeeded and not self._omission(back[-1])):
                return Standing("returned")
        return Standing("returning", self.fleet.absence(node.name) or "")

    def _is_of_previous(self, run: ReportSummary) -> bool:
        return run.code_id == self._rollout.previous_commit_id and _is_whole(run)

    def _failure(self, runs: Iterable[ReportSummary]) -> str | None:
        failed = (self._report(run) for run in runs if run.status == "failed")
        return next((brief(fault) for report in failed for fault in _faults(report)), None)

    def _omission(self, run: ReportSummary) -> str | None:
        """Why it left part of the commit untried. For `noop => true`, the commit itself asks for that."""
        report = self._report(run)
        if any(result.pending and result.held == "paused" for result in report.resources):
            return "a pause holds changes back"
        return "its run was limited by tags" if report.by_tags else None

    def _report(self, run: ReportSummary) -> Report:
        return report_wire.from_wire(reports.document(self._transaction, run.id))


def brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _MAX_DETAIL else f"{line[:_MAX_DETAIL]}..."


def _is_whole(run: ReportSummary) -> bool:
    return not (run.partial or run.cached_catalog)


def _faults(report: Report) -> Iterator[str]:
    """Of a run that failed, but for those that the loss of the server may explain: the next run will tell."""

    def is_excused(cause: str) -> bool:
        return report.lost_server or bool(_PUPPET_LOST_SERVER.search(cause))

    errors = [entry for entry in report.logs if entry.level == "err"]
    failed = [result for result in report.resources if result.failed]
    for result in failed:
        said = [event.message for event in result.events if event.status == "failure"]
        logged = [entry.message for entry in errors if str(result.ref) in entry.source]
        cause = next(iter(logged or said), "it failed")
        # These need no server, and the next run may not try them again.
        if is_command(result) or result.refresh_failed or not is_excused(cause):
            yield f"{result.ref}: {cause}"
    cause = errors[0].message if errors else "the run failed"
    if not (failed or is_excused(cause)):
        yield cause
