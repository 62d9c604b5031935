"""Enrol with a server, then pull this host's catalog, correct what differs and report, every interval.

Between runs it repairs drift as it happens, and hears from the server when its catalog changes.
SIGUSR1 starts a run now. SIGTERM stops the agent once the resource in hand is finished.

Example:
  trueup agent --server config.example.com --once --noop --diff
"""

import argparse
import functools
import os

from trueup.agent.agent import Agent
from trueup.agent.pull import RunOptions
from trueup.agent.settings import AgentSettings
from trueup.cli import options, run_options
from trueup.cli.fact_options import add_fact_options, fact_options
from trueup.cli.settings import only_as_flags
from trueup.cli.watch_options import add_watch_options, vigil_settings
from trueup.host.signals import Signals
from trueup.model.addresses import Address
from trueup.pki.tokens import EnrolmentToken

_DAEMON_CERTIFICATE_WAIT = 15


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--server",
        "--server_list",
        type=_addresses,
        action="extend",
        required=True,
        metavar="HOST[:PORT]",
        help="repeat it to fail over from one server to the next",
    )
    parser.add_argument("--once", "--onetime", action="store_true", help="make one run and exit")
    only_as_flags(
        parser.add_argument(
            "--no-daemonize", action="store_true", help="always so; accepted as Puppet spells it"
        )
    )
    add_watch_options(parser)
    parser.add_argument(
        "--splay",
        "--splaylimit",
        type=options.duration,
        metavar="TIME",
        help="put the first pull off by up to this long (default: the interval)",
    )
    parser.add_argument(
        "--environment", "-E", metavar="NAME", help="ask for this environment; the server decides"
    )
    parser.add_argument(
        "--cache-on-failure",
        "--usecacheonfailure",
        action=argparse.BooleanOptionalAction,
        help="enforce the last good catalog when no new one can be had (default: yes, except with --test)",
    )
    parser.add_argument(
        "--jobs",
        action=argparse.BooleanOptionalAction,
        help="take commands, scripts and tasks from `trueup run` (default: yes, except with --noop)",
    )
    parser.add_argument(
        "--secret-file",
        type=os.path.abspath,
        metavar="FILE",
        help="for Chef's encrypted data bags (default: /etc/chef/encrypted_data_bag_secret)",
    )
    _add_enrolment_options(parser)
    run_options.add_run_options(parser)
    add_fact_options(parser)


def _add_enrolment_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("enrolment")
    group.add_argument("--enrol-only", action="store_true", help="get a certificate, and exit with no run")
    group.add_argument(
        "--token", help="from `trueup ca token`; TRUEUP_TOKEN keeps it out of the process list"
    )
    group.add_argument(
        "--ca-fingerprint",
        "--ca_fingerprint",
        metavar="SHA256",
        help="accept only this CA (default: pin the first one seen)",
    )
    group.add_argument(
        "--ca-server",
        "--ca_server",
        type=_addresses,
        action="extend",
        metavar="HOST[:PORT]",
        help="where the CA is, if not at --server",
    )
    group.add_argument(
        "--extension",
        type=options.assignment,
        action="append",
        metavar="NAME=VALUE",
        help="ask for a trusted fact in the certificate, such as pp_role=web",
    )
    group.add_argument(
        "--ssldir",
        type=os.path.abspath,
        metavar="DIR",
        help="adopt the certificate in this Puppet SSL folder",
    )
    group.add_argument(
        "--wait-for-cert",
        "--waitforcert",
        type=options.duration,
        metavar="TIME",
        help="ask this often until the certificate is signed; 0 gives up (default: 15s, or 0 with --once)",
    )


def run(args: argparse.Namespace) -> int:
    once = args.once or args.test
    default_wait = 0 if once or args.enrol_only else _DAEMON_CERTIFICATE_WAIT
    settings = AgentSettings(
        state_dir=args.state_dir,
        servers=tuple(args.server),
        ca_servers=tuple(args.ca_server or ()),
        certname=args.certname,
        token=EnrolmentToken.parse(args.token) if args.token else None,
        ca_fingerprint=args.ca_fingerprint,
        extensions=dict(args.extension or ()),
        puppet_ssl_dir=args.ssldir,
        wait_for_certificate=default_wait if args.wait_for_cert is None else args.wait_for_cert,
        lock_wait=args.wait_for_lock,
    )
    use_cache = not args.test if args.cache_on_failure is None else args.cache_on_failure
    each_run = RunOptions(
        run_options.engine_options(args, unattended=True),
        fact_options(args),
        args.environment,
        use_cache,
        watched=not once,
        secret_file=args.secret_file,
    )
    with Signals() as signals:
        agent = Agent(settings, each_run, run_options.observer(args, signals), signals)
        if args.enrol_only:
            agent.await_certificate()
            return 0
        if once:
            return run_options.conclude(args, agent.run_once().report)
        from trueup.agent.daemon import Daemon

        vigil, splay = vigil_settings(args), args.interval if args.splay is None else args.splay
        takes_commands = not args.noop if args.jobs is None else args.jobs
        conclude = functools.partial(run_options.conclude, args)
        Daemon(agent, signals, conclude, takes_commands=takes_commands).run(vigil, splay)
    return 0


def _addresses(text: str) -> list[Address]:
    try:
        return [Address.parse(item) for item in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not HOST or HOST:PORT") from None
