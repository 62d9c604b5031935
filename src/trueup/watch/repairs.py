"""One look at the suspects that are due: repair or report, name the culprit, and count towards a fight."""

import os
import time
from collections.abc import Collection, Iterator, Mapping
from typing import Literal

from trueup.engine.nodes import Step
from trueup.engine.standing import Standing
from trueup.model.report import Culprit, Report, ResourceResult, new_transaction_uuid
from trueup.watch import backoff
from trueup.watch.backoff import Backoff
from trueup.watch.suspects import Suspects, Suspicion
from trueup.watch.witness import Witness

DriftMode = Literal["repair", "report", "interval"]

_MAX_COMMAND = 1000


class Repairs:
    """For one applied catalog."""

    def __init__(
        self, standing: Standing, mode: DriftMode, suspects: Suspects, fights: Backoff, witness: Witness
    ) -> None:
        self._standing = standing
        self._mode = mode
        self._suspects = suspects
        self._fights = fights
        self._witness = witness
        # What was last reported of each resource and not put right, so that it is not reported again.
        self._known = {result.ref: _gist(result) for result in standing.report.resources if result.events}
        # The whole run left these wrong, so whoever touches them next is not to blame.
        self._never_right = {step for step in standing.steps if step.blocked_by or step.result.pending}

    def unsettled(self, changed: Collection[Step]) -> list[Step]:
        """Of the steps that the whole run changed, those that at once want the very same change again."""
        made = {step: _differences(step) for step in changed}
        dry = self._standing.options._replace(diff=False, diff_drift=False, hold=lambda _: "reported")
        blocked = {step: step.blocked_by for step in self._never_right}
        self._standing.recheck(changed, self._new_report(), dry)
        for step, cause in blocked.items():
            step.blocked_by = cause  # a dry look has put nothing right
        return [step for step in changed if made[step] and _differences(step) == made[step]]

    def look(self, due: Mapping[Step, Suspicion]) -> tuple[Report, list[Step]]:
        """The caller holds the run lock. Returns a report of what is news, and the steps that wrote."""
        started, report = time.monotonic(), self._new_report()
        fighting = {step.result.ref: until for step in due if (until := self._not_before(step)) > started}
        outer_hold = self._standing.options.hold

        def hold(result: ResourceResult) -> str | None:
            own = "fight" if result.ref in fighting else None
            return (outer_hold and outer_hold(result)) or ("reported" if self._mode == "report" else own)

        self._standing.recheck(due, report, self._standing.options._replace(diff=True, hold=hold))
        now = time.monotonic()
        for step, suspicion in due.items():
            results = [result for result in step.results if result.events]
            for result in results:
                result.culprit = self._culprit(step, result, suspicion)
            if not any(result.failed or result.pending for result in results):
                self._never_right.discard(step)
            if any(result.held == "fight" for result in results):
                suspicion.fight, suspicion.due = True, fighting[step.result.ref]
            else:
                share = (now - started) / len(due)
                self._suspects.settle(step, drifted=bool(results), seconds=share, now=now)
        self._witness.forget(path for step in due for path in due[step].paths if not due[step].fight)
        # An attempt that fails counts too: a service that cannot start causes events, like one that can.
        wrote = [step for step in due if any(result.changed or result.failed for result in step.results)]
        self._count(wrote, report, now)
        report.resources = list(self._news(report.resources))
        report.timings["total"] = now - started
        return report, wrote

    def _not_before(self, step: Step) -> float:
        """A repair also waits if a service that it would restart has been restarted too often."""
        return max(self._fights.not_before(each.key) for each in (step, *self._standing.refreshed_by(step)))

    def _count(self, wrote: list[Step], report: Report, now: float) -> None:
        disruptive = {
            str(result.ref) for result in report.resources if result.refreshed or result.refresh_failed
        }
        disruptive |= {step.key for step in wrote if step.resource.refreshable}
        for key in disruptive | {step.key for step in wrote}:
            self._fights.note(key, backoff.DISRUPTIVE if key in disruptive else backoff.QUIET, now)

    def _news(self, results: list[ResourceResult]) -> Iterator[ResourceResult]:
        for result in results:
            before, gist = self._known.pop(result.ref, None), _gist(result)
            if result.events and not result.changed:
                self._known[result.ref] = gist
            if result.changed or (result.events and gist != before):
                yield result

    def _culprit(self, step: Step, result: ResourceResult, suspicion: Suspicion) -> Culprit | None:
        paths = list(suspicion.paths)
        if result.ref.type == step.result.ref.type == "File" and step.parts:  # a tree has many writers
            paths = [path for path in paths if f"{result.ref.title}/".startswith(os.path.join(path, ""))]
        culprit = None if step in self._never_right else self._witness.culprit(paths)
        if culprit is None or culprit.program is None:
            return culprit
        # A command that changed a secret probably holds one.
        secret = (
            step.resource.sensitive
            or step.resource.values.get("show_diff") is False
            or any(event.redacted for event in result.events)
        )
        clean = self._standing.clean  # before the command is cut short, which could leave half a secret
        command = None if secret or not culprit.command else clean(culprit.command)[:_MAX_COMMAND]
        return culprit._replace(program=clean(culprit.program), command=command)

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


def _differences(step: Step) -> list[object]:
    events = ((result.ref, event) for result in step.results for event in result.events)
    return [(ref, event.property, event.previous, event.desired) for ref, event in events if event.property]
