"""Apply a manifest or a playbook to other hosts over SSH. They need only Python 3.9 or later.

Examples:
  trueup push site.pp -i hosts.ini --modulepath modules --become --serial 2
  trueup push site.yml -i web1,web2, --noop --diff --detailed-exitcodes
"""

import argparse
import functools
import operator
from collections.abc import Mapping

from trueup.cli import code_options, options, playbook_options, run_options
from trueup.cli.batch_options import add_batch_options
from trueup.cli.fact_options import add_fact_options
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Report
from trueup.push.ssh import Sessions

_FAILED = 4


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
    if args.report:
        _write_reports(args.report, reports)
    if args.detailed_exitcodes or args.test:
        return _detailed_exit_code(reports)
    return int(any(report.status == "failed" for report in reports.values()))


def _detailed_exit_code(reports: Mapping[str, Report]) -> int:
    """A host on which nothing could run is a failure among others, unless that goes for all."""
    codes = {report.detailed_exit_code for report in reports.values()}
    if codes == {1}:
        return 1
    return functools.reduce(operator.or_, (_FAILED if code == 1 else code for code in codes), 0)


def _write_reports(path: str, reports: Mapping[str, Report]) -> None:
    import json

    from trueup.model import report_wire

    with open(path, "w", encoding="utf-8") as file:
        json.dump({name: report_wire.to_wire(report) for name, report in reports.items()}, file, indent=2)
