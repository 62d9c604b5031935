"""Answer a controller on standard input and output. `trueup push` starts this where trueup is installed."""

import argparse
import sys

from trueup.model.diagnostics import TrueupError
from trueup.push.node.serving import serve


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        raise TrueupError("this command is for `trueup push` to start, and has no use at a terminal")
    serve(None)
    return 0
