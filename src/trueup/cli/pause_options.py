"""What the commands about pauses share."""

import argparse
import time

from trueup.cli import options, output
from trueup.engine.pauses import Pauses
from trueup.model.diagnostics import Diagnostic
from trueup.model.durations import format_duration
from trueup.model.presence import WHOLE_NODE, Pause
from trueup.model.refs import Ref


def add_subjects(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "subjects",
        nargs="*",
        type=_reference,
        metavar="RESOURCE",
        help="such as 'Service[nginx]' or 'Class[nginx]' (default: everything)",
    )
    options.add_state_dir(parser)


def pauses_of(args: argparse.Namespace) -> Pauses:
    return Pauses(args.state_dir, lambda text: output.print_diagnostic(Diagnostic(text, severity="warning")))


def describe(pause: Pause) -> str:
    subject = "everything" if pause.subject == WHOLE_NODE else pause.subject
    left = format_duration(max(0, pause.until - time.time()) + 1)
    return f"{subject} is paused for {left} by {pause.by}: {pause.reason}"


def _reference(text: str) -> str:
    """Also as Puppet code writes it, with quotes."""
    ref = Ref.parse(text)
    return str(Ref.of(ref.type, ref.title.strip("'\"")))
