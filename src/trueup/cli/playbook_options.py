"""The flags of a playbook's run, for `apply` and `push`."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.cli.inventory_options import add_inventory_options, inventory_of, keywords_of

# Imported when they are needed: Jinja2 and YAML would slow every `trueup apply` down.
if TYPE_CHECKING:
    from trueup.ansible.connection import Connection
    from trueup.ansible.running.settings import HostOutcome, PlaybookRun
    from trueup.model.target import Target


def add_playbook_options(parser: argparse.ArgumentParser) -> None:
    add_inventory_options(parser)
    add = parser.add_argument_group("playbooks").add_argument
    add(
        "-e",
        "--extra-vars",
        action="append",
        metavar="VARS",
        help="variables that beat all others: NAME=VALUE, JSON, YAML or @FILE",
    )
    add("--check", "-C", "--why-run", "-W", dest="noop", action="store_true", help="the same as --noop")
    add("--start-at-task", metavar="NAME", help="skip the tasks before this one")
    add("--force-handlers", action="store_true", help="run notified handlers even on a host that failed")


def playbook_run(args: argparse.Namespace) -> "PlaybookRun":
    from trueup.ansible.config import load_config
    from trueup.ansible.extra_variables import extra_variables
    from trueup.ansible.running.settings import PlaybookRun

    config = load_config()
    inventory = inventory_of(args, config)
    return PlaybookRun(
        path=args.file,
        inventory=inventory,
        config=config._replace(force_handlers=args.force_handlers or config.force_handlers),
        extra_variables=extra_variables(args.extra_vars or (), inventory.loader),
        keywords=keywords_of(args),
        limit=args.limit,
        check=args.noop,
        diff=args.diff or args.test,
        tags=frozenset(args.tags or ()),
        skip_tags=frozenset(args.skip_tags or ()),
        serial=getattr(args, "serial", None),
        start_at_task=args.start_at_task,
        forks=args.forks,
        verbosity=int(args.verbose),
    )


def playbook_outcomes(
    args: argparse.Namespace, open_target: "Callable[[Connection], Target]"
) -> "dict[str, HostOutcome]":
    """Runs the playbook, with live progress and a recap."""
    from trueup.ansible.run import run_playbook
    from trueup.cli import playbook_output

    outcomes = run_playbook(playbook_run(args), open_target, playbook_output.OBSERVER)
    playbook_output.print_recap(outcomes)
    return outcomes
