"""Install the modules that a Puppetfile lists, from git and the Forge, and lock their versions.

Commit the lock file, Puppetfile.lock.json: later installs, and servers, then get the very same modules.

Example:
  trueup modules install --puppetfile control/Puppetfile
"""

import argparse
from pathlib import Path

from trueup.cli import output
from trueup.puppet.deployment.install import InstallOptions, Outcome, install_modules
from trueup.puppet.options import default_cache_dir


def configure(parser: argparse.ArgumentParser) -> None:
    install = parser.add_subparsers(required=True, metavar="ACTION").add_parser(
        "install", help="install and lock the modules", description=__doc__
    )
    install.add_argument("--puppetfile", default="Puppetfile", metavar="FILE", help="(default: Puppetfile)")
    install.add_argument("--update", action="store_true", help="move unpinned modules on to their latest")
    install.add_argument("--force", action="store_true", help="reinstall, also over folders made by others")
    install.add_argument("--forge", metavar="URL", help="use this Forge in place of the Puppetfile's")
    install.add_argument("--branch", metavar="NAME", help="the branch that :control_branch stands for")


def run(args: argparse.Namespace) -> int:
    options = InstallOptions(
        Path(default_cache_dir()).with_name("modules"), args.forge, args.branch, args.update, args.force
    )
    install_modules(Path(args.puppetfile).absolute(), options, _print)
    return 0


def _print(outcome: Outcome) -> None:
    output.print_text(f"{outcome.action:<10}{outcome.path} {outcome.version}".rstrip())
