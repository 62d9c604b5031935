"""Start a server and three agents on loopback: they repair a file, and a bad commit stops at the canary.

It needs git but no root, and changes nothing outside its temporary folder. On a terminal it stays up, so that
you can visit the console. Otherwise it ends by itself.

Example:
  trueup demo
"""

import argparse
import signal
import sys
import textwrap

from trueup.cli import output
from trueup.operations.demo import Audience, run_demo


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-wait", action="store_true", help="end by itself, also on a terminal")


def run(args: argparse.Namespace) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):  # clean up after these as after Ctrl-C
        signal.signal(number, signal.default_int_handler)
    attended = sys.stdin.isatty() and sys.stdout.isatty() and not args.no_wait
    run_demo(
        Audience(
            heading=lambda text: output.print_text(f"\n{text}", "bold"),
            text=lambda text: output.print_text(textwrap.indent(text, "  ")),
            linger=sys.stdin.readline if attended else None,
        )
    )
    return 0
