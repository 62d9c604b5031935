"""Make the agent, and `apply --watch`, leave this host or some of its resources alone for a while.

Drift is still reported meanwhile. The pause shows on the server, and ends by itself or by `trueup resume`.

Examples:
  trueup pause --for 30m --reason 'incident 4711'
  trueup pause --for 2h --reason 'trying a fix' 'File[/etc/nginx/nginx.conf]' 'Class[haproxy]'
"""

import argparse
import os
import time

from trueup.cli import options, output
from trueup.cli.pause_options import add_subjects, describe, pauses_of
from trueup.cli.settings import only_as_flags
from trueup.host.accounts import user_name
from trueup.model.diagnostics import TrueupError
from trueup.model.presence import WHOLE_NODE, Pause
from trueup.server.node_records import describe_pause

_LONGEST = 30 * 86400


def configure(parser: argparse.ArgumentParser) -> None:
    add_subjects(parser)
    parser.add_argument(
        "--for", dest="seconds", type=options.duration, metavar="TIME", help="how long; at most 30d"
    )
    parser.add_argument("--reason", metavar="TEXT", help="for whoever wonders why")
    only_as_flags(
        parser.add_argument("--list", action="store_true", help="only show the pauses that are in force")
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    pauses = pauses_of(args)
    if not args.list:
        if not (args.seconds and args.seconds <= _LONGEST and args.reason):
            raise TrueupError("a pause needs --for TIME, of at most 30d, and --reason TEXT")
        pauses.check_known(args.subjects)
        by, until = os.environ.get("SUDO_USER") or user_name(os.getuid()), time.time() + args.seconds
        pauses.add([Pause(subject, until, args.reason, by) for subject in args.subjects or [WHOLE_NODE]])
    if args.json:
        output.print_json(list(map(describe_pause, pauses.current())))
    else:
        output.print_text("\n".join(map(describe, pauses.current())) or "nothing is paused")
    return 0
