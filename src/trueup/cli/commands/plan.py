"""Show what going from one version of the code to another would do to each node. Nothing is changed.

FROM and TO are environments, branches, tags or commits, and TO need not be deployed. With --facts no server
is needed, and they are names in a git repository, or folders such as `.`.

It exits with 1 if a node would fail or is unknown.

Examples:
  trueup plan production feature/tls
  trueup plan origin/production HEAD --facts facts/ --markdown
"""

import argparse
import math
import os
import sys
from typing import get_args

from trueup.cli import options, output
from trueup.cli.server_options import add_api_options, api
from trueup.cli.settings import only_as_flags
from trueup.model.diagnostics import TrueupError
from trueup.operations.server_jobs import follow_plan
from trueup.plan import rendering
from trueup.plan.document import Plan
from trueup.puppet.options import Strictness
from trueup.server.plans.request import LIVE_CHOICES, PlanRequest

_DETAILED_CODES = {"changed": 2, "mended": 2, "broken": 4, "unknown": 8}
_COLOURS = {"+": "green", "-": "red"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", nargs="?", metavar="FROM", help="the version that nodes have")
    parser.add_argument("after", nargs="?", metavar="TO", help="the version that they would get")
    parser.add_argument(
        "--environment",
        "-E",
        metavar="NAME",
        help="whose nodes (default: FROM if it is one, else the default one)",
    )
    parser.add_argument(
        "--on", type=options.comma_list, action="extend", metavar="NODES", help="only these: names or globs"
    )
    parser.add_argument(
        "--detailed-exitcodes",
        action="store_true",
        help="exit with the sum of 2 for changes, 4 for nodes that would fail and 8 for unknown ones",
    )
    parser.add_argument("--markdown", action="store_true", help="print a comment for a pull request")
    options.add_json(parser)
    _add_server_options(parser)
    _add_offline_options(parser)
    add_api_options(parser)


def _add_server_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("through a server")
    only_as_flags(
        group.add_argument(
            "--show", metavar="ID", help="print a plan that the server has, such as a rollout's"
        )
    )
    group.add_argument(
        "--live",
        choices=LIVE_CHOICES,
        help="whose agents make a noop run of TO (default: needed, where a playbook or cookbook differs)",
    )
    group.add_argument(
        "--wait-for-agent",
        type=options.duration,
        metavar="TIME",
        help="count a node as unknown after this long (default: 30s)",
    )
    group.add_argument(
        "--compile-all", action="store_true", help="also the nodes that the change cannot touch"
    )


def _add_offline_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("with no server")
    group.add_argument("--facts", metavar="DIR", help="a folder with NODE.json or NODE.yaml for each node")
    group.add_argument(
        "--repository", type=os.path.abspath, metavar="DIR", help="the git repository (default: this one)"
    )
    group.add_argument(
        "--basemodulepath", type=options.path_list, metavar="DIRS", help="modules that both versions see"
    )
    group.add_argument(
        "--hiera-config", "--hiera_config", type=os.path.abspath, metavar="FILE", help="the global hiera.yaml"
    )
    group.add_argument("--strict", choices=get_args(Strictness), help="as for the server (default: error)")


def run(args: argparse.Namespace) -> int:
    if args.json and args.markdown:
        raise TrueupError("give either --json or --markdown, not both")
    if not (args.before is None if args.show else args.after):
        raise TrueupError(
            "give either FROM and TO, or --show", hint="such as: trueup plan production my-branch"
        )
    try:
        plan = _offline(args) if args.facts else _through_server(args)
    finally:
        _show_progress("")
    if args.json:
        output.print_json(plan.to_wire())
    elif args.markdown:
        output.print_text(rendering.markdown(plan))
    else:
        for line in rendering.text_lines(plan):
            output.print_text(line, _COLOURS.get(line.lstrip()[:1]) if line.startswith(" ") else "bold")
    codes = {code for outcome, code in _DETAILED_CODES.items() if plan.nodes[outcome]}
    if args.detailed_exitcodes:
        return sum(codes | ({2} if plan.plugins else set()))
    return int(bool(codes - {2}))


def _offline(args: argparse.Namespace) -> Plan:
    from trueup.server.plans.offline import Workspace, plan_offline

    options.refuse_flags(
        args, ("--live", "--wait-for-agent", "--show"), "needs a server, and --facts plans without one"
    )
    if args.hiera_config and not os.path.isfile(args.hiera_config):
        raise TrueupError(f"there is no Hiera configuration at {args.hiera_config}")
    repository, modules = args.repository or os.getcwd(), args.basemodulepath or ()
    workspace = Workspace(repository, args.facts, modules, args.hiera_config, args.strict or "error")
    return plan_offline(
        PlanRequest(args.before, args.after, args.environment, args.on or ()), workspace, _count
    )


def _through_server(args: argparse.Namespace) -> Plan:
    offline = ("--repository", "--basemodulepath", "--hiera-config", "--strict")
    options.refuse_flags(args, offline, "needs --facts, since a server has its own")
    fields = {name: getattr(args, name) for name in ("before", "after", "environment", "live", "compile_all")}
    client, wait = api(args), args.wait_for_agent and math.ceil(args.wait_for_agent)
    plan_id = args.show or client.call("POST", "plans", **fields, nodes=args.on, wait=wait)["id"]
    return Plan.from_wire(follow_plan(client, plan_id, _count))


def _count(done: int, total: int) -> None:
    _show_progress(f"{done:,} of {total:,} nodes" if total else "preparing")


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
