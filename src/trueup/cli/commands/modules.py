"""Install the modules that a Puppetfile lists, from git and the Forge, and lock their versions.

Commit the lock file, Puppetfile.lock.json: later installs, and servers, then get the very same modules.

Example:
  trueup modules install --puppetfile control/Puppetfile
"""

import argparse
from pathlib import Path

from trueup.cli import output
from trueup.cli.actions import Actions
from trueup.cli.settings import only_as_flags
from trueup.model.diagnostics import Diagnostic
from trueup.puppet.deployment.install import InstallOptions, Outcome, install_modules
from trueup.puppet.options import default_cache_dir


def configure(parser: argparse.ArgumentParser) -> None:
    add = Actions(parser).add("install", _install).add_argument
    add("--puppetfile", default="Puppetfile", metavar="FILE", help="the list (default: Puppetfile)")
    add("--forge", metavar="URL", help="use this Forge in place of the Puppetfile's")
    add("--branch", metavar="NAME", help="the branch that :control_branch stands for")
    only_as_flags(
        add("--update", action="store_true", help="move unpinned modules on to their latest"),
        add("--force", action="store_true", help="reinstall, also over folders made by others"),
    )


def _install(args: argparse.Namespace) -> None:
    """Install and lock the modules.

    Example:
      trueup modules install --puppetfile control/Puppetfile --update
    """
    options = InstallOptions(
        Path(default_cache_dir()).with_name("modules"), args.forge, args.branch, args.update, args.force
    )
    install_modules(Path(args.puppetfile).absolute(), options, _print)


def _print(outcome: Outcome) -> None:
    output.print_text(f"{outcome.action:<10}{outcome.path} {outcome.version}".rstrip())
    for warning in outcome.warnings():
        output.print_diagnostic(Diagnostic(warning, severity="warning"))
