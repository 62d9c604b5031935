"""The flags of every command that gathers facts."""

import argparse
import os

from trueup.cli import options
from trueup.facts.collection import DEFAULT_TIME_LIMIT
from trueup.puppet.plugins import FactOptions


def add_fact_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("facts")
    group.add_argument(
        "--external-dir",
        action="append",
        type=os.path.abspath,
        metavar="DIR",
        help="read external facts from here, in place of the usual facts.d folders (may be repeated)",
    )
    group.add_argument(
        "--legacy-facts",
        "--show-legacy",
        "--include_legacy_facts",
        action="store_true",
        help="include the flat facts of old, such as osfamily",
    )
    group.add_argument(
        "--fact-timeout",
        type=options.duration,
        default=DEFAULT_TIME_LIMIT,
        metavar="TIME",
        help="give up on a fact after this long (default: 30s)",
    )
    group.add_argument("--cloud-metadata", metavar="URL", help="ask this metadata service for cloud facts")


def fact_options(args: argparse.Namespace) -> FactOptions:
    return FactOptions(
        tuple(args.external_dir or ()), args.legacy_facts, args.fact_timeout, args.cloud_metadata
    )
