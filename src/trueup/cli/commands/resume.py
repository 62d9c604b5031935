"""End a pause before its time. The agent then makes a run at once.

Example:
  trueup resume
"""

import argparse

from trueup.cli import output
from trueup.cli.pause_options import add_subjects, describe, pauses_of


def configure(parser: argparse.ArgumentParser) -> None:
    add_subjects(parser)


def run(args: argparse.Namespace) -> int:
    lifted = pauses_of(args).lift(args.subjects)
    output.print_text("\n".join(f"ended: {describe(pause)}" for pause in lifted) or "there was no such pause")
    return 0
