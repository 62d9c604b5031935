"""Install, enrol and start the agent on hosts over SSH. Where there is one already, upgrade it.

Each new host gets a token of its own from the server, so run this on the server's host or give --api.

Examples:
  trueup bootstrap -i hosts.ini --server config.example.com --become
  trueup bootstrap -i hosts.ini --server config.example.com --wheels wheels --batch 10%
"""

import argparse
import tempfile
from pathlib import Path

from trueup import __version__
from trueup.cli import options, output
from trueup.cli.batch_options import add_batch_options, batching
from trueup.cli.inventory_options import add_inventory_options, connections_of
from trueup.cli.job_output import StepPrinter
from trueup.cli.server_options import add_api_options, api
from trueup.cli.settings import only_as_flags
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.jobs import Taken
from trueup.operations.bootstrap import Enrolment, bootstrap, taken_names
from trueup.operations.wheels import gather_wheels
from trueup.push.batches import in_batches
from trueup.push.ssh import Sessions


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--server",
        type=options.comma_list,
        action="extend",
        metavar="HOST[:PORT]",
        help="as the agents are to reach it; repeat it for several",
    )
    parser.add_argument(
        "--wheels", metavar="DIR", help="carry these wheels to the hosts, which then need no package index"
    )
    parser.add_argument("--role", metavar="NAME", help="the pp_role in new hosts' certificates")
    parser.add_argument(
        "--domain", metavar="NAME", help="in new hosts' certificates, add this to a name that has no domain"
    )
    only_as_flags(
        parser.add_argument(
            "--replace", action="store_true", help="for rebuilt hosts: revoke the certificates that they lost"
        )
    )
    parser.add_argument("--install-only", action="store_true", help="install trueup, and start no agent")
    parser.add_argument(
        "--wait-for-agent",
        type=options.duration,
        default="2m",
        metavar="TIME",
        help="count a host as failed if its agent has not connected after this long (default: 2m)",
    )
    options.add_json(parser)
    add_batch_options(parser)
    add_inventory_options(parser)
    add_api_options(parser)


def run(args: argparse.Namespace) -> int:
    hosts, connections = connections_of(args)
    enrolment = None if args.install_only else _enrolment(args)
    with tempfile.TemporaryDirectory() as scratch:
        wheels = gather_wheels(args.wheels, Path(scratch))
    if wheels.version != __version__:
        news = f"the hosts get trueup {wheels.version} from {args.wheels}, and this is {__version__}"
        hint = f"to send this release, remove {wheels.package} there"
        output.print_diagnostic(Diagnostic(news, severity="warning", hint=hint))
    sessions, printer = Sessions(), StepPrinter(as_json=args.json)

    def take_turn(name: str) -> str:
        result = bootstrap(connections[name], sessions.open(connections[name]), wheels, enrolment)
        printer.tell(Taken(name, "main", None, result))
        return result.status

    return printer.conclude(in_batches(hosts, batching(args), args.forks, take_turn))


def _enrolment(args: argparse.Namespace) -> Enrolment:
    if not args.server:
        raise TrueupError("the agents need a server", hint="give --server HOST, or --install-only")
    server = api(args)
    taken = taken_names(server)  # asked now, so that no host is touched if the server cannot be asked
    return Enrolment(args.server, server, args.role, args.domain, args.wait_for_agent, args.replace, taken)
