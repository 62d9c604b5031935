"""`trueup apply` for a playbook."""

import argparse

from trueup.ansible.local import inventory_of_one, open_locally
from trueup.ansible.run import run_playbook
from trueup.cli import playbook_output, run_options
from trueup.cli.playbook_options import playbook_run
from trueup.engine.run import Engine
from trueup.host.signals import Signals
from trueup.model.diagnostics import TrueupError


def apply_playbook(args: argparse.Namespace) -> int:
    run = playbook_run(args, args.manifest)._replace(state_dir=args.state_dir)
    if not run.inventory.hosts:
        name = args.certname or "localhost"
        run = run._replace(inventory=inventory_of_one(name, (), run.inventory.loader), here=name)
    with Signals() as signals, Engine(args.state_dir, args.wait_for_lock):
        observer = playbook_output.OBSERVER._replace(should_stop=lambda: signals.stopping)
        outcomes = run_playbook(run, open_locally, observer)
    if not outcomes:
        raise TrueupError("no play is for this host", hint="name it in an inventory, and give that with -i")
    playbook_output.print_recap(outcomes)
    reports = [outcome.report for outcome in outcomes.values()]
    if len(reports) == 1:
        return run_options.exit_code(args, reports[0])
    return run_options.exit_code_of_all(args, {report.host: report for report in reports})
