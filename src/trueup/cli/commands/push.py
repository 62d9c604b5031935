"""Apply a manifest or a playbook to other hosts over SSH. They need only Python 3.9 or later.

Examples:
  trueup push site.pp -i hosts.ini --modulepath modules --become --serial 2
  trueup push site.yml -i web1,web2, --noop --diff --detailed-exitcodes
"""

import argparse

from trueup.cli import code_options, options, playbook_options, run_options
from trueup.cli.batch_options import add_batch_options
from trueup.cli.fact_options import add_fact_options
from trueup.model.diagnostics import TrueupError
from trueup.push.ssh import Sessions


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a playbook, a manifest or a folder of manifests"
    )
    parser.add_argument(
        "--mount",
        type=options.assignment,
        action="append",
        metavar="NAME=DIR",
        help="serve this folder as puppet:///NAME/",
    )
    playbook_options.add_playbook_options(parser)
    add_batch_options(parser)
    code_options.add_code_options(parser)
    run_options.add_run_options(parser, on_this_host=False)
    add_fact_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.file and playbook_options.is_playbook(args.file):
        if args.max_failures:
            raise TrueupError("--max-failures is for manifests", hint="a play has max_fail_percentage")
        outcomes = playbook_options.playbook_outcomes(args, args.file, Sessions().open)
        reports = {name: outcome.report for name, outcome in outcomes.items()}
    else:
        from trueup.cli.manifest_push import push_to_inventory

        reports = push_to_inventory(args)
    return run_options.exit_code_of_all(args, reports)
