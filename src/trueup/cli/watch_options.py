"""The flags of a command that keeps running and watches."""

import argparse
from typing import TYPE_CHECKING

from trueup.cli import options
from trueup.model.diagnostics import TrueupError

if TYPE_CHECKING:
    from trueup.watch.vigil import VigilSettings


def add_watch_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--interval",
        "--runinterval",
        type=options.duration,
        default="30m",
        metavar="TIME",
        help="from one whole run's start to the next (default: 30m)",
    )
    parser.add_argument(
        "--drift",
        choices=("repair", "report", "interval"),
        default="repair",
        help="between whole runs: repair drift at once, only report it, or do not watch (default: repair)",
    )


def vigil_settings(args: argparse.Namespace) -> "VigilSettings":
    from trueup.watch.vigil import VigilSettings

    if args.interval < 1:
        raise TrueupError("--interval must be a second or more")
    return VigilSettings(args.state_dir, args.interval, args.drift)
