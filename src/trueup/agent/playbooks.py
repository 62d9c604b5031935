"""Runs the playbook that came with a catalog, and then the catalog, into one report."""

from trueup.agent.state import AgentState
from trueup.ansible.local import apply_here
from trueup.ansible.pulled import unpacked
from trueup.ansible.running.settings import Observer as PlaybookObserver
from trueup.ansible.standing import TYPES, Keeper
from trueup.engine.run import Engine
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import TrueupError, explain
from trueup.model.files import FileServer
from trueup.model.refs import Ref
from trueup.model.report import Event, ResourceResult
from trueup.model.values import Json
from trueup.puppet.plugins import Plugins
from trueup.puppet.run import Run


class AssignedPlaybook:
    def __init__(self, bundle: Json, state: AgentState, run: Run, *, watch: bool) -> None:
        self._bundle = bundle
        self._state = state
        self._run = run
        self._watch = watch

    def apply_with(self, engine: Engine, catalog: Catalog, plugins: Plugins, files: FileServer) -> bool:
        """What can drift joins the catalog, so that one watcher serves both."""
        run, whole = self._run, ResourceResult(Ref("Playbook", str(self._bundle.get("name"))))
        try:
            results, kept = self._play(whole)
        except (TrueupError, OSError) as error:
            problem = explain(error)
            whole.location, whole.events = problem.location, [Event("failure", problem.message)]
            results, kept = [whole], []
        for result in results:
            run.observer.on_result(result)
        applied = run.apply(
            engine, catalog.replace(resources=[*catalog.resources, *kept]), plugins, files, TYPES
        )
        stand_ins = {resource.ref for resource in kept}
        run.report.resources = [
            *results,
            *(each for each in run.report.resources if each.ref not in stand_ins),
        ]
        return applied

    def _play(self, whole: ResourceResult) -> tuple[list[ResourceResult], list[CatalogResource]]:
        run, options = self._run, self._run.options
        job = unpacked(self._bundle, self._state.path("playbook"), run.report.host)._replace(
            diff=options.diff,
            tags=options.tags,
            skip_tags=options.skip_tags,
            state_dir=self._state.state_dir,
            watch=self._watch,
        )
        keeper = Keeper(job.inventory.loader.vault.clean)
        observer = PlaybookObserver(run.say, should_stop=run.observer.should_stop)
        report = apply_here(job.unattended(options), observer, keeper.on_done)[run.report.host].report
        run.report.logs += report.logs
        if not report.completed:
            whole.events = [Event("failure", "the playbook did not run to its end")]
            report.resources.append(whole)
        return report.resources, keeper.resources()
