"""Measure a Puppet compiler against the catalogs that real Puppet 8 makes."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from tools.catalogs.build import setup
from tools.catalogs.check import check, show
from tools.catalogs.sandbox import HOME, reference, sandbox
from tools.catalogs.suite import OPEN_SUITE


def oracle(args: argparse.Namespace) -> NoReturn:
    os.execvp("unshare", reference("compile", args.node, args.manifest, args.modulepath, args.facts))


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main(argv: list[str]) -> int:
    if argv[:1] in (["puppet"], ["ruby"]):
        os.execvp("unshare", sandbox(argv, [Path.cwd(), *HOME.glob("suites")], Path.cwd(), scratch=True))
    if argv[:2] == ["oracle", "compile"]:  # as `check --command '... oracle'` calls it
        del argv[1]
    parser = argparse.ArgumentParser(prog="python -m tools.catalogs", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="SUBCOMMAND")
    sub = {}
    for action, text in (
        (setup, "build the reference Puppet, the cases and the expected results"),
        (check, "compare a candidate with Puppet"),
        (show, "print one case"),
        (oracle, "compile with real Puppet, as a candidate would"),
    ):
        sub[action.__name__] = commands.add_parser(action.__name__, help=text)
        sub[action.__name__].set_defaults(action=action)
    for name in ("puppet", "ruby"):
        commands.add_parser(
            name, help=f"run the reference {name} in the current directory, without a network"
        )
    for name in ("setup", "check", "show"):
        sub[name].add_argument("--suite", type=Path, default=OPEN_SUITE, metavar="DIR")
        sub[name].add_argument(
            "--modules",
            type=Path,
            action="append",
            default=[],
            metavar="DIR",
            help="also measure this module, or this directory of modules",
        )
    for name in ("setup", "check"):
        sub[name].add_argument(
            "-j", "--jobs", type=positive, default=min(os.cpu_count() or 1, 8), metavar="N"
        )
    for name in ("check", "show"):
        sub[name].add_argument("--command", default="trueup", help="the candidate")
    sub["check"].add_argument("--only", default="*", metavar="GLOB", help="case names, or one module")
    sub["check"].add_argument("--sample", type=positive, metavar="N", help="a fixed pseudo-random N cases")
    sub["check"].add_argument("--failed", action="store_true", help="the cases that failed when last run")
    sub["check"].add_argument("--timeout", type=float, default=60, metavar="SECONDS")
    sub["check"].add_argument("--at-least", type=float, default=100, metavar="PERCENT")
    sub["show"].add_argument("case")
    sub["oracle"].add_argument("node")
    for option, kind in (("--manifest", Path), ("--modulepath", str), ("--facts", Path)):
        sub["oracle"].add_argument(option, type=kind, required=True)
    args = parser.parse_args(argv)
    return int(args.action(args))


sys.exit(main(sys.argv[1:]))
