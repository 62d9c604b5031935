"""The `trueup` command: choose a subcommand, run it, and turn failures into messages."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from trueup import __version__
from trueup.cli import output
from trueup.cli.settings import SettingsParser
from trueup.host.garbage import collect_rarely
from trueup.model.diagnostics import TrueupError, explain

# Only the chosen command's module is imported, which keeps the start quick.
_SECTIONS = {
    "To begin": {
        "demo": "Watch a server and three agents at work, in temporary folders",
        "validate": "List all that trueup cannot run in Puppet code, playbooks or cookbooks",
        "completion": "Print a script for your shell to complete commands and flags",
    },
    "On this host": {
        "apply": "Apply a manifest, playbook or recipe to this host, with no server",
        "agent": "Keep this host in the state that a server describes",
        "facts": "Print this host's facts",
        "resource": "Print a resource's live state as Puppet code, or set it",
        "pause": "Have this host, or some resources, left alone for a while",
        "resume": "End a pause",
        "filebucket": "List and restore the content of files that were replaced",
    },
    "On many hosts": {
        "push": "Apply a manifest, playbook or recipe to other hosts over SSH, with no agent",
        "run": "Run a command, script or task on many hosts, in batches",
        "jobs": "List, follow and stop what `run` does through the server",
        "bootstrap": "Install, enrol or upgrade agents over SSH",
    },
    "Code": {
        "compile": "Print a node's catalog as JSON",
        "lookup": "Look a key up in Hiera",
        "modules": "Install the modules of a Puppetfile",
        "describe": "Print a resource type's attributes",
    },
    "Changing a fleet": {
        "plan": "Show what a change of code would do to each node",
        "deploy": "Move environments to the heads of their git branches",
        "rollout": "Move an environment to a commit in waves, and back if that fails",
        "groups": "Give groups of nodes an environment, classes, a playbook or a run list",
    },
    "Watching a fleet": {
        "console": "Print a link that signs you in to the web console",
        "nodes": "List the nodes and how their last runs went",
        "reports": "List runs, or show what one changed",
        "drift": "Show what drifted, who did it, and what was done",
        "query": "Ask about nodes, facts, resources and reports, in PQL",
        "audit": "List what operators did through the server",
    },
    "The server": {
        "server": "Serve catalogs, files and certificates to agents",
        "ca": "List, sign and revoke certificates",
        "operators": "Give people and programs tokens for the server's API",
        "database": "Back the server's data up, restore it, or move it to PostgreSQL",
    },
}
COMMANDS = {name: summary for section in _SECTIONS.values() for name, summary in section.items()}
_FOR_TRUEUP_ITSELF = ("session",)
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    output.prepare_streams()
    if arguments is None:
        collect_rarely()
    try:
        status = _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has left. Without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("TRUEUP_TRACE"):
            raise
        output.print_diagnostic(explain(error))
        return 1
    return status


def command_parser(name: str) -> SettingsParser:
    module = import_module(f"trueup.cli.commands.{name}")
    parser = SettingsParser(prog=f"trueup {name}", description=module.__doc__)
    parser.add_argument("--config", metavar="FILE", help="read settings from this TOML file")
    parser.set_defaults(run=getattr(module, "run", None))  # or else each of its actions names its own
    module.configure(parser)
    return parser


def _dispatch(arguments: Sequence[str]) -> int:
    name, *rest = arguments or ["--help"]
    if name == "help":
        name, *rest = [*rest, "--help"]
    if name in ("-h", "--help"):
        print(_overview())
        return 0
    if name in ("-V", "--version"):
        print(f"trueup {__version__}")
        return 0
    if name not in (*COMMANDS, *_FOR_TRUEUP_ITSELF):
        raise _unknown_command(name)
    args = command_parser(name).parse_with_settings(rest, COMMANDS)
    try:
        return int(args.run(args) or 0)
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        if "state_dir" not in args or not f"{error.filename}/".startswith(f"{args.state_dir}/"):
            raise
        hint = "run this as the state folder's owner, or name another folder with --state-dir"
        raise TrueupError(explain(error).message, hint=hint) from error


def _overview() -> str:
    lines = ["usage: trueup COMMAND [OPTIONS]"]
    for heading, section in _SECTIONS.items():
        lines += ["", f"{heading}:", *(f"  {name:<12}{summary}" for name, summary in section.items())]
    return "\n".join([*lines, "", "More: trueup COMMAND --help"])


def _unknown_command(name: str) -> TrueupError:
    from difflib import get_close_matches

    if name.startswith("-"):
        return TrueupError(f"a command must come before {name}", hint="'trueup --help' lists the commands")
    similar = get_close_matches(name, COMMANDS, n=1)
    hint = f"did you mean 'trueup {similar[0]}'?" if similar else "'trueup --help' lists the commands"
    return TrueupError(f"there is no command {name!r}", hint=hint)
