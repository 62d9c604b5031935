"""Flags that several commands share, and the types of their values."""

import argparse
import os

from trueup.host.locations import default_state_dir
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
