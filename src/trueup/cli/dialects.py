"""Which dialects each flag of `apply` and `push` serves. With any other it is refused, never ignored."""

import argparse
import enum
from collections.abc import Mapping

from trueup.cli.recipe_options import names_cookbooks
from trueup.cli.settings import flag_of
from trueup.model.diagnostics import TrueupError


class Dialect(enum.Flag):
    PUPPET = enum.auto()
    ANSIBLE = enum.auto()
    CHEF = enum.auto()


PUPPET, ANSIBLE, CHEF = Dialect
ALL = PUPPET | ANSIBLE | CHEF
_NOUNS = {PUPPET: "manifests", ANSIBLE: "playbooks", CHEF: "recipes"}

# Each flag by its first long name. A command adds those that are its own, or that mean something else there.
SHARED_FLAGS = {
    "--check": ALL,
    "--cloud-metadata": PUPPET,
    "--code": PUPPET,
    "--config": ALL,
    "--detailed-exitcodes": ALL,
    "--diff": ALL,
    "--environment": PUPPET,
    "--external-dir": PUPPET,
    "--fact-timeout": PUPPET,
    "--force-handlers": ANSIBLE,
    "--help": ALL,
    "--hiera-config": PUPPET,
    "--ignore-schedules": PUPPET,
    "--legacy-facts": PUPPET,
    "--modulepath": PUPPET,
    "--mount": PUPPET,
    "--noop": ALL,
    "--report": ALL,
    "--skip-tags": PUPPET | ANSIBLE,
    "--start-at-task": ANSIBLE,
    "--strict": PUPPET,
    "--tags": PUPPET | ANSIBLE,
    "--test": ALL,
    "--verbose": ALL,
}
INVENTORY_FLAGS = (
    *("--inventory", "--limit", "--connection", "--user", "--private-key", "--forks"),
    *("--become", "--become-user", "--ask-become-pass", "--vault-password-file", "--ask-vault-pass"),
)


def _dialect_of(path: str | None) -> Dialect:
    name = path or ""
    return ANSIBLE if name.endswith((".yml", ".yaml")) else CHEF if name.endswith(".rb") else PUPPET


def describe_flags(parser: argparse.ArgumentParser, serves: Mapping[str, Dialect]) -> None:
    """Has the help say so of each flag that serves only some. A flag that `serves` lacks is a KeyError."""
    for action in parser._actions:
        if action.option_strings and (dialects := serves[flag_of(action)]) != ALL:
            action.help = f"{action.help} [{_in_words(dialects)}]"


def chosen_dialect(args: argparse.Namespace, serves: Mapping[str, Dialect]) -> Dialect:
    """That of the code which the arguments name. Flags that do not serve it are refused."""
    dialect = CHEF if args.file is None and names_cookbooks(args) else _dialect_of(args.file)
    for flag, served in serves.items():
        if dialect not in served and flag in args.flags_given:
            raise TrueupError(f"{flag} is for {_in_words(served)}, not for {_in_words(dialect)}")
    return dialect


def _in_words(dialects: Dialect) -> str:
    return " and ".join(_NOUNS[each] for each in dialects)
