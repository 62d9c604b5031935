"""One look at the suspects that are due: repair or report, name the culprit, and count towards a fight."""

import os
import time
from collections.abc import Iterator, Mapping
from typing import Literal

from trueup.engine.nodes import Step
from trueup.engine.standing import Standing
from trueup.model.report import Culprit, Report, ResourceResult, new_transaction_uuid
from trueup.watch import backoff
from trueup.watch.backoff import Backoff
from trueup.watch.suspects import Suspects, Suspicion

DriftMode = Literal["repair", "report", "interval"]


class Repairs:
    """For one applied catalog."""

    def __init__(self, standing: Standing, mode: DriftMode, suspects: Suspects, fights: Backoff) -> None:
        self._standing = standing
        self._mode = mode
        self._suspects = suspects
        self._fights = fights
        # What was last reported of each resource and not put right, so that it is not reported again.
        self._known = {result.ref: _gist(result) for result in standing.report.resources if result.events}

    def look(self, due: Mapping[Step, Suspicion], writers: dict[str, Culprit]) -> tuple[Report, list[Step]]:
        """The caller holds the run lock. Returns a report of what is news, and the steps that changed."""
        started, report = time.monotonic(), self._new_report()
        fighting = {step.result.ref: until for step in due if (until := self._not_before(step)) > started}
        outer_hold = self._standing.options.hold

        def hold(result: ResourceResult) -> str | None:
            own = "fight" if result.ref in fighting else None
            return (outer_hold and outer_hold(result)) or ("reported" if self._mode == "report" else own)

        self._standing.recheck(due, report, self._standing.options._replace(diff=True, hold=hold))
        now = time.monotonic()
        for step, suspicion in due.items():
            results = [result for result in (step.result, *step.parts) if result.events]
            for result in results:
                result.culprit = self._culprit(step, result, suspicion, writers)
            if any(result.held == "fight" for result in results):
                suspicion.fight, suspicion.due = True, fighting[step.result.ref]
            else:
                self._suspects.settle(
                    step, drifted=bool(results), seconds=(now - started) / len(due), now=now
                )
        for path in {path for step in due if step not in self._suspects.waiting for path in due[step].paths}:
            writers.pop(path, None)
        changed = [step for step in due if any(result.changed for result in (step.result, *step.parts))]
        self._count(changed, report, now)
        report.resources = list(self._news(report.resources))
        report.timings["total"] = now - started
        return report, changed

    def _not_before(self, step: Step) -> float:
        """A repair also waits if a service that it would restart has been restarted too often."""
        return max(self._fights.not_before(each.key) for each in (step, *self._standing.refreshed_by(step)))

    def _count(self, changed: list[Step], report: Report, now: float) -> None:
        disruptive = {
            str(result.ref) for result in report.resources if result.refreshed or result.refresh_failed
        }
        disruptive |= {step.key for step in changed if step.resource.refreshable}
        for key in disruptive | {step.key for step in changed}:
            self._fights.note(key, backoff.DISRUPTIVE if key in disruptive else backoff.QUIET, now)

    def _news(self, results: list[ResourceResult]) -> Iterator[ResourceResult]:
        for result in results:
            before, gist = self._known.pop(result.ref, None), _gist(result)
            if result.events and not result.changed:
                self._known[result.ref] = gist
            if result.changed or (result.events and gist != before):
                yield result

    def _culprit(
        self, step: Step, result: ResourceResult, suspicion: Suspicion, writers: dict[str, Culprit]
    ) -> Culprit | None:
        paths = list(suspicion.paths)
        if result.ref.type == step.result.ref.type == "File" and step.parts:  # a tree has many writers
            paths = [path for path in paths if f"{result.ref.title}/".startswith(os.path.join(path, ""))]
        culprit = writers.get(paths[-1]) if paths else None
        if culprit is None or culprit.command is None:
            return culprit
        # A command that changed a secret probably holds one.
        secret = step.resource.sensitive or any(event.redacted for event in result.events)
        return culprit._replace(command=None if secret else self._standing.clean(culprit.command))

    def _new_report(self) -> Report:
        whole = self._standing.report
        return Report(
            whole.host,
            new_transaction_uuid(),
            whole.environment,
            configuration_version=whole.configuration_version,
            catalog_uuid=whole.catalog_uuid,
            code_id=whole.code_id,
            noop=whole.noop or self._mode == "report",
            partial=True,
        )


def _gist(result: ResourceResult) -> object:
    return result.held, [(event.status, event.message) for event in result.events]
