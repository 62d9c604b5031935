"""Print a script that makes a shell complete trueup's commands, flags and paths.

Examples:
  trueup completion bash > /etc/bash_completion.d/trueup
  trueup completion zsh > /usr/local/share/zsh/site-functions/_trueup
  trueup completion fish > ~/.config/fish/completions/trueup.fish
"""

import argparse

import shtab

from trueup.cli.main import COMMANDS, command_parser

_PATHS = {"FILE": shtab.FILE, "PATH": shtab.FILE, "INVENTORY": shtab.FILE, "DIR": shtab.DIRECTORY}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish"], help="the shell that will read the script")


def run(args: argparse.Namespace) -> int:
    whole = argparse.ArgumentParser(prog="trueup")
    commands = whole.add_subparsers()
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, parents=[command_parser(name)], add_help=False)
    _mark_paths(whole)
    print(shtab.complete(whole, args.shell))
    return 0


def _mark_paths(parser: argparse.ArgumentParser) -> None:
    for action in parser._actions:
        if action.metavar in _PATHS:
            vars(action)["complete"] = _PATHS[str(action.metavar)]
        for child in action.choices.values() if isinstance(action.choices, dict) else ():
            _mark_paths(child)
