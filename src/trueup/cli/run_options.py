"""What `apply` and `agent` share: their flags, and how a run ends."""

import argparse
import functools
import operator
import os
from collections.abc import Callable, Mapping

from trueup.cli import options
from trueup.cli.pause_options import pauses_of
from trueup.cli.run_output import RunPrinter, print_result, print_summary
from trueup.dialect.run import Observer
from trueup.engine.settings import Options
from trueup.host.signals import Signals
from trueup.model.report import Report
from trueup.model.values import Json

_FAILED = 4


def add_run_options(parser: argparse.ArgumentParser, *, on_this_host: bool = True) -> None:
    group = parser.add_argument_group("the run")
    group.add_argument(
        "--noop", action=argparse.BooleanOptionalAction, default=False, help="say what would change, and stop"
    )
    group.add_argument(
        "--diff", "--show_diff", "-D", action="store_true", help="show how files' contents change"
    )
    for flags, text in (
        (["--tags"], "apply only resources with one of these tags"),
        (["--skip-tags", "--skip_tags"], "leave out resources with one of these tags"),
    ):
        group.add_argument(*flags, type=options.comma_list, action="extend", metavar="A,B", help=text)
    group.add_argument(
        "--ignore-schedules", "--ignoreschedules", action="store_true", help="apply scheduled resources now"
    )
    group.add_argument(
        "--wait-for-lock",
        "--maxwaitforlock",
        type=options.duration,
        default=0,
        metavar="TIME",
        help="wait this long if another run is in progress (default: fail at once)",
    )
    group.add_argument(
        "--report", type=_writable, metavar="FILE", help="also write the run's report there, as JSON"
    )
    group.add_argument(
        "--detailed-exitcodes",
        action="store_true",
        help="exit 0: nothing changed, 1: could not run, 2: changed, 4: failures, 6: both",
    )
    group.add_argument(
        "--verbose", "--debug", "-v", "-d", action="store_true", help="also show minor messages"
    )
    group.add_argument(
        "--test",
        "-t",
        action="store_true",
        help="as in Puppet: one run, with --diff and --detailed-exitcodes (Ansible's -t is --tags here)",
    )
    if on_this_host:
        group.add_argument(
            "--certname",
            "--node-name",
            "-N",
            type=str.lower,
            metavar="NAME",
            help="this node's name (default: its FQDN)",
        )
        options.add_state_dir(parser)


def engine_options(args: argparse.Namespace, *, unattended: bool = False) -> Options:
    """An `unattended` run honours pauses, and keeps the diffs of drift for the journal."""
    return Options(
        noop=args.noop,
        diff=args.diff or args.test,
        tags=frozenset(map(str.lower, args.tags or ())),
        skip_tags=frozenset(map(str.lower, args.skip_tags or ())),
        ignore_schedules=args.ignore_schedules,
        diff_drift=unattended,
        hold=pauses_of(args).hold if unattended else None,
    )


def observer(args: argparse.Namespace, signals: Signals) -> Observer:
    printer = RunPrinter(verbose=args.verbose)
    return Observer(printer.message, printer.log, print_result, lambda: signals.stopping)


def conclude(args: argparse.Namespace, report: Report) -> int:
    """Print the summary, write the report if asked, and give the exit code."""
    if report.partial:
        for result in report.resources:
            print_result(result)
    print_summary(report)
    return exit_code(args, report)


def exit_code(args: argparse.Namespace, report: Report) -> int:
    """Also writes the report, if asked."""
    _write_report(args, lambda to_wire: to_wire(report))
    if args.detailed_exitcodes or args.test:
        return report.detailed_exit_code
    return int(report.status == "failed")


def exit_code_of_all(args: argparse.Namespace, reports: Mapping[str, Report]) -> int:
    """The same for several hosts. One on which nothing could run is a failure, unless that goes for all."""
    _write_report(args, lambda to_wire: {name: to_wire(report) for name, report in reports.items()})
    if not (args.detailed_exitcodes or args.test):
        return int(any(report.status == "failed" for report in reports.values()))
    codes = {report.detailed_exit_code for report in reports.values()}
    if codes == {1}:
        return 1
    return functools.reduce(operator.or_, (_FAILED if code == 1 else code for code in codes), 0)


def _writable(path: str) -> str:
    """Found out afterwards, it would make a run that changed the host look like one that never began."""
    place = path if os.path.exists(path) else os.path.dirname(os.path.abspath(path))
    if os.path.isdir(path) or not os.access(place, os.W_OK):
        raise argparse.ArgumentTypeError(f"{path} cannot be written")
    return path


def _write_report(args: argparse.Namespace, build: Callable[[Callable[[Report], Json]], Json]) -> None:
    if args.report:
        import json

        from trueup.model import report_wire

        with open(args.report, "w", encoding="utf-8") as file:
            json.dump(build(report_wire.to_wire), file, indent=2)
