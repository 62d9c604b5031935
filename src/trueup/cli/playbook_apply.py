"""`trueup apply` for a playbook."""

import argparse

from trueup.ansible.local import apply_here, inventory_of_one
from trueup.ansible.running.settings import PlaybookRun
from trueup.cli import playbook_output, run_options
from trueup.cli.playbook_options import playbook_run
from trueup.cli.watch_options import vigil_settings
from trueup.engine.run import Engine
from trueup.engine.standing import Standing
from trueup.host.signals import Signals


def apply_playbook(args: argparse.Namespace) -> int:
    with Signals() as signals:
        observer = playbook_output.OBSERVER._replace(should_stop=lambda: signals.stopping)
        if args.watch:
            return _keep_watch(args, signals)
        with Engine(args.state_dir, args.wait_for_lock):
            outcomes = apply_here(_job(args), observer)
    playbook_output.print_recap(outcomes)
    reports = {name: outcome.report for name, outcome in outcomes.items()}
    if len(reports) == 1:
        return run_options.exit_code(args, *reports.values())
    return run_options.exit_code_of_all(args, reports)


def _job(args: argparse.Namespace) -> PlaybookRun:
    run = playbook_run(args)._replace(state_dir=args.state_dir, watch=args.watch)
    if run.inventory.hosts:
        return run
    name = args.certname or "localhost"
    return run._replace(inventory=inventory_of_one(name, (), run.inventory.loader), here=name)


def _keep_watch(args: argparse.Namespace, signals: Signals) -> int:
    from trueup.ansible.standing import Keeper
    from trueup.watch.vigil import Duties, Vigil

    options = run_options.engine_options(args, unattended=True)
    observer = playbook_output.OBSERVER._replace(should_stop=lambda: signals.stopping)

    def apply() -> Standing:
        job = _job(args).unattended(options)
        keeper = Keeper(job.inventory.loader.vault.clean)
        with Engine(args.state_dir, args.wait_for_lock) as engine:
            outcomes = apply_here(job, observer, keeper.on_done)
            standing = keeper.standing(engine, outcomes[min(outcomes)].report, options)
        playbook_output.print_recap(outcomes)
        return standing

    duties = Duties(apply, lambda report: run_options.conclude(args, report), observer.on_message)
    Vigil(vigil_settings(args), duties, signals).keep()
    return 0
