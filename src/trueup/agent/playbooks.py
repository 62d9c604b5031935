"""Runs the playbook that a node is assigned."""

from trueup.agent.bundle_copy import BundleCopy
from trueup.ansible.local import apply_here
from trueup.ansible.pulled import pulled_run
from trueup.ansible.running.settings import Observer
from trueup.ansible.standing import Keeper
from trueup.dialect.run import Run
from trueup.engine.run import Engine
from trueup.model.bundles import PLAYBOOKS, PlaybookAssignment


def run_playbook(
    assigned: PlaybookAssignment, copy: BundleCopy, engine: Engine, state_dir: str, run: Run, *, watch: bool
) -> None:
    options, node = run.options, run.report.host
    job = pulled_run(assigned, copy.fetch(PLAYBOOKS), node)._replace(
        diff=options.diff, tags=options.tags, skip_tags=options.skip_tags, state_dir=state_dir, watch=watch
    )
    keeper = Keeper(job.inventory.loader.vault.clean)
    observer = Observer(run.say, should_stop=run.observer.should_stop)
    report = apply_here(job.unattended(options), observer, keeper.on_done)[node].report
    for result in report.resources:
        run.observer.on_result(result)
    run.report.resources += report.resources
    run.report.logs += report.logs
    run.report.completed = report.completed
    if watch:
        run.standing = keeper.standing(engine, run.report, options)
