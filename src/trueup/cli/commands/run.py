"""Run a command, a script, a module's task or a convergence on many hosts, in batches.

With -i it goes over SSH. With --on, --group or --query it goes through the server, to connected agents.
For each host the order is: the steps before, the work itself, the health check, the steps after.

Examples:
  trueup run uptime -i hosts.ini --limit webservers
  trueup run --task service::restart --param name=nginx --modulepath modules --group web --batch 25%
  trueup run 'systemctl restart app' --on 'web*' --batch 1 --health-check 'curl -fs localhost/health'
"""

import argparse
import math
import shlex
import sys

from trueup.cli import code_options, options, output
from trueup.cli.batch_options import add_batch_options, batching
from trueup.cli.dialects import INVENTORY_FLAGS
from trueup.cli.inventory_options import add_inventory_options, connections_of
from trueup.cli.job_output import StepPrinter
from trueup.cli.server_options import add_api_options, api
from trueup.cli.settings import only_as_flags
from trueup.model.diagnostics import TrueupError
from trueup.model.jobs import Action, Plan, Step
from trueup.operations.server_jobs import follow_job
from trueup.operations.ssh_jobs import run_over_ssh
from trueup.puppet.plugins import module_folders

_PHASES = {
    "before": "run this first; it may be repeated",
    "health-check": "repeat this until it succeeds; if it never does, no further batch begins",
    "after": "run this last, if all else went well; it may be repeated",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="COMMAND", help="for /bin/sh, or a script's arguments")
    add = parser.add_argument_group("in place of a command").add_argument
    only_as_flags(
        add("--script", metavar="FILE", help="send this program, and run it"),
        add("--task", metavar="MODULE::TASK", help="a task in Bolt's format"),
        add("--param", type=options.assignment, action="append", metavar="NAME=VALUE", help="for the task"),
        add("--converge", action="store_true", help="have the host's agent make a run now"),
    )
    _add_step_options(parser)
    add_batch_options(parser)
    add = parser.add_argument_group("through the server: the nodes that match all of these").add_argument
    only_as_flags(
        add("--on", type=options.comma_list, action="extend", metavar="NODES", help="names or globs"),
        add("--group", metavar="NAME", help="a node group"),
        add("--query", metavar="PQL", help="a query whose rows have a certname"),
    )
    add(
        "--wait-for-agent",
        type=options.duration,
        default=Plan([]).agent_wait,
        metavar="TIME",
        help="count a node as unreachable after this long (default: 1m)",
    )
    parser.add_argument("--list-hosts", action="store_true", help="only print the batches")
    options.add_json(parser)
    add_inventory_options(parser)
    code_options.add_code_options(parser, compiles=False)
    add_api_options(parser)


def _add_step_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("steps; $TRUEUP_TARGET names the host whose turn it is")
    for flag, text in _PHASES.items():
        # Both forms add to one list, which keeps their order.
        group.add_argument(
            f"--{flag}", type=lambda text: (None, text), action="append", metavar="COMMAND", help=text
        )
        group.add_argument(
            f"--{flag}-on",
            dest=flag.replace("-", "_"),
            type=options.assignment,
            action="append",
            metavar="HOST=COMMAND",
            help="the same, on another host",
        )
    for flag, default, text in (("--timeout", "10m", "a step"), ("--health-timeout", "1m", "a health check")):
        help_text = f"give up on {text} after this long (default: {default})"
        group.add_argument(flag, type=options.duration, default=default, metavar="TIME", help=help_text)


def run(args: argparse.Namespace) -> int:
    through_server = bool(args.on or args.group or args.query)
    if "--inventory" in args.flags_given if through_server else not args.inventory:
        raise TrueupError("give either -i INVENTORY, or some of --on, --group and --query")
    plan = Plan.from_wire(_plan(args).to_wire())  # checked as a server would
    return _through_server(args, plan) if through_server else _over_ssh(args, plan)


def _over_ssh(args: argparse.Namespace, plan: Plan) -> int:
    options.refuse_flags(args, ("--wait-for-agent", "--api"), "is for work through a server, not with -i")
    hosts, connections = connections_of(args, *plan.helpers)
    printer = StepPrinter(as_json=args.json)
    if args.list_hosts:
        return _list_batches(args, plan, hosts)
    return printer.conclude(run_over_ssh(plan, hosts, connections, args.forks, printer.tell))


def _through_server(args: argparse.Namespace, plan: Plan) -> int:
    for_ssh = set(INVENTORY_FLAGS) - {"--become"}
    options.refuse_flags(args, for_ssh, "is for SSH; an agent runs steps as itself")
    for flag in ("--group", "--query"):
        if args.flags_given.count(flag) > 1:  # the last alone would choose nodes that the others leave out
            raise TrueupError(f"{flag} may be given only once")
    server, printer = api(args), StepPrinter(as_json=args.json)
    choice = {"nodes": args.on, "group": args.group, "query": args.query}
    work = plan.to_wire() | {"agent_wait": math.ceil(plan.agent_wait)}
    job = server.call("POST", "jobs", **work, preview=args.list_hosts, **choice)
    if args.list_hosts:
        return _list_batches(args, plan, job["nodes"])
    output.print_text(f"job {job['id']}; `trueup jobs stop {job['id']}` stops it", "dim", sys.stderr)
    return printer.conclude(follow_job(server, job["id"], printer.tell))


def _list_batches(args: argparse.Namespace, plan: Plan, hosts: list[str]) -> int:
    batches = plan.batching.batches(hosts)
    if args.json:
        output.print_json(batches)
    else:
        output.print_text("\n".join(" ".join(batch) for batch in batches))
    return 0


def _plan(args: argparse.Namespace) -> Plan:
    def commands(phase: str, timeout: float, *, retry: bool = False) -> list[Step]:
        given = getattr(args, phase.replace(" ", "_")) or ()
        return [Step(phase, Action("command", text, timeout=timeout, retry=retry), on) for on, text in given]

    steps = [
        *commands("before", args.timeout),
        Step("main", _work(args)._replace(timeout=args.timeout)),
        *commands("health check", args.health_timeout, retry=True),
        *commands("after", args.timeout),
    ]
    return Plan(steps, batching(args), args.wait_for_agent)


def _work(args: argparse.Namespace) -> Action:
    if sum(map(bool, [args.words or args.script, args.task, args.converge])) != 1:
        raise TrueupError("give one of COMMAND, --script FILE, --task NAME and --converge")
    if args.param and not args.task:
        raise TrueupError("--param is for a task")
    if args.converge:
        return Action("converge")
    if not (args.script or args.task):
        return Action("command", shlex.join(args.words) if args.words[1:] else args.words[0])
    from trueup.operations.tasks import script_action, task_action

    if args.script:
        return script_action(args.script, args.words)
    return task_action(args.task, dict(args.param or ()), module_folders(code_options.environment(args)))
