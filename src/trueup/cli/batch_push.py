"""`trueup push` for Puppet's and Chef's code: live progress, and a recap for each host."""

import argparse
import functools
import threading
from collections.abc import Callable
from typing import TypeVar

from trueup.cli import code_options, output, run_options
from trueup.cli.batch_options import batching
from trueup.cli.fact_options import fact_options
from trueup.cli.inventory_options import connections_of
from trueup.cli.job_output import print_tally
from trueup.cli.run_output import RunPrinter, print_result, summary
from trueup.dialect.run import Observer
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Report
from trueup.push.batches import in_batches
from trueup.push.host_push import HostPush
from trueup.push.manifests import ManifestJob, ManifestPush, Site
from trueup.push.ssh import Sessions

T = TypeVar("T")


def push_to_inventory(args: argparse.Namespace, *, is_chef: bool) -> dict[str, Report]:
    """The report of each host that had its turn."""
    hosts, connections = connections_of(args)
    push_to, sessions = (
        _recipe_push(args) if is_chef else functools.partial(ManifestPush, Site(_job(args))),
        Sessions(),
    )
    reports: dict[str, Report] = {}
    printing = threading.Lock()

    def take_turn(name: str) -> str:
        connection, observer = connections[name], _observer(f"{name}: ", printing, verbose=args.verbose)
        reports[name], ending = push_to(connection, sessions.open(connection), observer).push()
        return ending

    tally = in_batches(hosts, batching(args), args.forks, take_turn)
    for name, ending in tally.endings.items():
        recap = summary(reports[name]) if ending in ("ok", "failed") else ending
        output.print_news(f"{name}: {recap}", None if ending == "ok" else "red")
    print_tally(tally)
    return {name: reports[name] for name in connections if name in reports}


def _recipe_push(args: argparse.Namespace) -> Callable[..., HostPush]:
    from trueup.cli.recipe_apply import recipe_job
    from trueup.push.recipes import Kitchen, RecipePush

    return functools.partial(RecipePush, Kitchen(recipe_job(args, run_options.engine_options(args))))


def _job(args: argparse.Namespace) -> ManifestJob:
    if args.file is None and args.code is None:
        raise TrueupError("there is nothing to push", hint="give a FILE or --code DIR")
    return ManifestJob(
        environment=code_options.environment(args, args.file),
        compile_options=code_options.compile_options(args),
        fact_options=fact_options(args),
        engine_options=run_options.engine_options(args),
        mounts=code_options.mounts(args),
        lock_wait=args.wait_for_lock,
    )


def _observer(prefix: str, printing: threading.Lock, *, verbose: bool) -> Observer:
    def in_turn(show: Callable[[T], None]) -> Callable[[T], None]:
        def shown(news: T) -> None:
            with printing:
                show(news)

        return shown

    printer = RunPrinter(verbose=verbose, prefix=prefix)
    on_result = in_turn(functools.partial(print_result, prefix=prefix))
    return Observer(in_turn(printer.message), in_turn(printer.log), on_result, lambda: False)
