"""The flags that say how work is spread over hosts."""

import argparse

from trueup.model.batching import Batching, Share
from trueup.model.diagnostics import FormatError


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("batches")
    group.add_argument(
        "--batch",
        "--serial",
        dest="serial",
        type=_batch_size,
        metavar="N",
        help="this many hosts at a time, or a share such as 25%% (default: all)",
    )
    group.add_argument(
        "--max-failures",
        type=share,
        metavar="N",
        help="begin no further batch once more hosts than this, or than a share, have failed (default: 0)",
    )


def batching(args: argparse.Namespace) -> Batching:
    usual = Batching()
    return Batching(Share.parse(args.serial) if args.serial else usual.size, args.max_failures or Share(0))


def share(text: str) -> Share:
    try:
        return Share.parse(text)
    except FormatError as error:
        raise argparse.ArgumentTypeError(error.message) from None


def _batch_size(text: str) -> str:
    """It stays text, which is how a playbook's `serial` takes it."""
    if share(text).number == 0:
        raise argparse.ArgumentTypeError("a batch cannot be empty")
    return text
