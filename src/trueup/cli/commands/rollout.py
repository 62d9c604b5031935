"""Move an environment to a commit in waves, and back if a wave fails. The server's code must come from git.

Examples:
  trueup rollout start production --canary canaries --health-check 'curl -fs localhost/health' --wait
  trueup rollout protect production --waves 10%,50%,100% --soak 10m --approval
  trueup rollout status
"""

import argparse
import math

from trueup.cli import options, output
from trueup.cli.actions import Actions
from trueup.cli.batch_options import share
from trueup.cli.rollout_output import print_overview, print_protection, print_rollout
from trueup.cli.server_options import add_api_options, api
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json
from trueup.operations.server_jobs import ask_again

_LISTED = 50
_TIMES = {
    "soak": "watch each wave this long before the next (default: 5m)",
    "timeout": "how long a wave's nodes have to report (default: 1h)",
    "health_timeout": "repeat the health check for this long (default: 1m)",
}
_LIMITS = {
    "max_failures": "turn back once more nodes than this, or than a share, have failed (default: 0)",
    "max_silent": "the same for nodes that do not report, are paused or run in noop (default: 0)",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser, add_api_options, default="status")
    start, status = actions.add("start", _start), actions.add("status", _status)
    approve, abort = actions.add("approve", _approve), actions.add("abort", _abort)
    protect, unprotect = (
        actions.add("protect", _protect),
        actions.add("unprotect", _unprotect),
    )
    freeze = actions.add("freeze", _freeze)
    actions.add("unfreeze", _unfreeze)
    for action in (start, protect, unprotect):
        action.add_argument("environment", metavar="ENVIRONMENT", help="its name")
    start.add_argument("commit", nargs="?", metavar="COMMIT", help="or a tag or branch (default: the head)")
    status.add_argument("rollout", nargs="?", metavar="ROLLOUT", help="its id, or its environment")
    abort.add_argument("rollout", metavar="ROLLOUT", help="its id, or its environment")
    approve.add_argument("rollout", metavar="ID", help="of the rollout")
    for action in (abort, freeze):
        action.add_argument("--reason", required=action is freeze, metavar="TEXT", help="for other operators")
    for action in (start, status, approve, abort):
        action.add_argument("--wait", action="store_true", help="follow the rollout to its end")
        options.add_json(action)
    for action in (start, protect):
        _add_policy_options(action)


def _add_policy_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("policy")
    group.add_argument("--canary", metavar="GROUP", help="goes first (default: one node that would change)")
    group.add_argument(
        "--waves",
        type=options.comma_list,
        metavar="SHARES",
        help="how much has the commit after each further wave (default: 10%%,50%%,100%%)",
    )
    check = group.add_mutually_exclusive_group()
    check.add_argument("--health-check", metavar="COMMAND", help="must succeed on each node of a wave")
    check.add_argument(
        "--health-check-on",
        type=options.assignment,
        metavar="HOST=COMMAND",
        help="the same, on another node; $TRUEUP_TARGET names the one to check",
    )
    for name, text in _TIMES.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=options.duration, metavar="TIME", help=text)
    for name, text in _LIMITS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=share, metavar="N", help=text)
    group.add_argument("--approval", action="store_true", help="begin only once another operator approves")


def _start(args: argparse.Namespace) -> None:
    """Start a rollout. With --wait, exit with 1 unless it reaches every wave.

    Example:
      trueup rollout start production --canary canaries --soak 10m --wait
    """
    asked = {"environment": args.environment, "commit": args.commit, **_policy(args)}
    _expect_success(args, _show(args, api(args).call("POST", "rollouts", **asked)))


def _status(args: argparse.Namespace) -> None:
    """Show one rollout, or list the latest with the protected environments and the freeze.

    Examples:
      trueup rollout status
      trueup rollout status production --wait
    """
    client = api(args)
    if args.rollout:
        _expect_success(args, _show(args, client.call("GET", "rollouts", args.rollout)))
        return
    if args.wait:
        raise TrueupError("--wait needs a rollout's id, or its environment")
    overview = {
        "freeze": client.call("GET", "freeze"),
        "protections": client.items("protections"),
        "rollouts": client.items("rollouts", limit=_LISTED),
    }
    (output.print_json if args.json else print_overview)(overview)


def _approve(args: argparse.Namespace) -> None:
    """Let a rollout that another operator started begin.

    Example:
      trueup rollout approve 5f3a9c01d2e4
    """
    _expect_success(args, _show(args, api(args).call("POST", "rollouts", args.rollout, "approve")))


def _abort(args: argparse.Namespace) -> None:
    """Send the nodes that it has reached back. A second abort ends the wait for them.

    Example:
      trueup rollout abort production --reason 'more errors than usual'
    """
    _show(args, api(args).call("POST", "rollouts", args.rollout, "abort", reason=args.reason))


def _protect(args: argparse.Namespace) -> None:
    """Have each new commit start a rollout with this policy, in place of going live.

    Example:
      trueup rollout protect production --waves 10%,50%,100% --approval
    """
    print_protection(api(args).call("PUT", "protections", args.environment, **_policy(args)))


def _unprotect(args: argparse.Namespace) -> None:
    """Let commits go live at once again.

    Example:
      trueup rollout unprotect production
    """
    api(args).call("DELETE", "protections", args.environment)
    output.print_text(f"{args.environment} is no longer protected")


def _freeze(args: argparse.Namespace) -> None:
    """Let no environment move, and no rollout begin, widen or end. Going back still works.

    Example:
      trueup rollout freeze --reason 'incident 4711'
    """
    api(args).call("PUT", "freeze", reason=args.reason)
    output.print_text("the fleet is frozen, until `trueup rollout unfreeze`")


def _unfreeze(args: argparse.Namespace) -> None:
    """End the freeze.

    Example:
      trueup rollout unfreeze
    """
    api(args).call("DELETE", "freeze")
    output.print_text("the fleet is no longer frozen")


def _policy(args: argparse.Namespace) -> dict[str, Json]:
    """None for what was not given, which a protected environment would refuse."""
    elsewhere = None if "--health-check" in args.flags_given else args.health_check_on  # flags beat settings
    host, command = elsewhere or (None, args.health_check)
    given = {name: value for name, value in vars(args).items() if value is not None}
    return {
        "canary": args.canary,
        "waves": args.waves,
        "health_check": command,
        "health_check_host": host,
        "approval": args.approval or None,
        **{name: math.ceil(given[name]) for name in _TIMES if name in given},
        **{name: str(given[name]) for name in _LIMITS if name in given},
    }


def _show(args: argparse.Namespace, rollout: Json) -> Json:
    said, name = "", rollout["id"]
    while args.wait and not rollout["ended_at"]:
        if not args.json and said != (said := f"{name} is {rollout['state']}: {rollout['progress']}"):
            output.print_text(said, "dim")
        rollout = ask_again(api(args), "rollouts", name, f"trueup rollout status {name} --wait")
    (output.print_json if args.json else print_rollout)(rollout)
    return rollout


def _expect_success(args: argparse.Namespace, rollout: Json) -> None:
    if args.wait and rollout["state"] != "done":
        raise TrueupError(f"the rollout {rollout['id']} was {rollout['state']}")
