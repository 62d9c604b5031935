"""Flags that several commands share, and the types of their values."""

import argparse
import os
from collections.abc import Collection

from trueup.host.locations import default_state_dir
from trueup.model.diagnostics import TrueupError
from trueup.model.durations import parse_duration


def add_state_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--state-dir",
        type=os.path.abspath,
        default=default_state_dir(),
        metavar="DIR",
        help="where trueup keeps its state (default: /var/lib/trueup for root, else under XDG_STATE_HOME)",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_last(parser: argparse.ArgumentParser, what: str, default: int) -> None:
    text = f"show this many {what} (default: {default})"
    parser.add_argument("--last", type=positive_count, default=default, metavar="N", help=text)


def refuse_flags(args: argparse.Namespace, flags: Collection[str], why: str) -> None:
    """Only on the command line. A standing setting is there for the other uses of the command."""
    for flag in args.flags_given:
        if flag in flags:
            raise TrueupError(f"{flag} {why}")


def count(text: str) -> int:
    if not text.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def positive_count(text: str) -> int:
    if count(text) == 0:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def duration(text: str) -> float:
    """Seconds."""
    try:
        return parse_duration(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a length of time such as 90s, 30m or 7d") from None


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def path_list(text: str) -> list[str]:
    return [os.path.abspath(path) for path in text.split(os.pathsep) if path]


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.strip(), value.strip()
