"""Runs the playbook and the run list that came with a catalog, into the report of the whole run."""

from collections.abc import Callable
from functools import partial

from trueup.agent.bundle_copy import BundleCopy
from trueup.agent.routes import Routes
from trueup.agent.state import AgentState
from trueup.dialect.run import Run
from trueup.engine.run import Engine
from trueup.facts.collection import Facts
from trueup.model.bundles import Manifest
from trueup.model.diagnostics import TrueupError, explain
from trueup.model.refs import Ref
from trueup.model.report import Event, ResourceResult
from trueup.model.values import Json


class Assigned:
    def __init__(
        self, bundle: Json, state: AgentState, routes: Routes, secret_file: str | None = None
    ) -> None:
        self.manifest = Manifest.from_wire(bundle)
        self.copy = BundleCopy(state, routes, self.manifest.parts)
        self._state = state
        self._routes = routes
        self._secret_file = secret_file

    def apply(self, run: Run, engine: Engine, facts: Facts, *, watch: bool) -> bool:
        """False if the code could not be fetched, and so nothing was done."""
        before, endings = len(run.report.resources), []
        if playbook := self.manifest.playbook:
            from trueup.agent.playbooks import run_playbook

            play = partial(run_playbook, playbook, self.copy, engine, self._state.state_dir, watch=watch)
            endings += _join(run, Ref("Playbook", playbook.name), play)
        if (chef := self.manifest.chef) and not run.options.tags:  # which no recipe has
            from trueup.agent.run_lists import AssignedRunList

            def converge(part: Run) -> None:
                run_list = AssignedRunList(chef, self.copy, self._state, self._routes, part)
                run_list.converge(engine, facts, self._secret_file, watch=watch)

            endings += _join(run, Ref("Run_list", ", ".join(chef.run_list)), converge)
        if self.copy.interrupted and len(run.report.resources) == before:
            return False
        for ending in endings:
            run.report.resources.append(ending)
            run.observer.on_result(ending)
        return True


def _join(run: Run, whole: Ref, work: Callable[[Run], None]) -> list[ResourceResult]:
    """Does the work as a run of its own. If that does not complete, returns a failure that says so."""
    part = Run(run.report.host, run.options, run.observer)
    try:
        work(part)
    except (TrueupError, OSError) as error:
        part.say(explain(error))
        part.report.completed = False
    run.report.resources += part.report.resources
    run.report.logs += part.report.logs
    if part.standing:
        run.standing = part.standing.after(run.standing)
    if part.report.completed:
        return []
    cause = next((entry for entry in reversed(part.report.logs) if entry.level == "err"), None)
    ending = ResourceResult(whole, cause.location if cause else None)
    ending.events = [Event("failure", cause.message if cause else "it did not run to its end")]
    return [ending]
