"""Which dialects each flag of `apply` and `push` serves. With any other it is refused, never ignored."""

import argparse
import enum
from collections.abc import Mapping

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


def dialect_of(path: str | None) -> Dialect:
    name = path or ""
    return ANSIBLE if name.endswith((".yml", ".yaml")) else CHEF if name.endswith(".rb") else PUPPET


def describe_flags(parser: argparse.ArgumentParser, serves: Mapping[str, Dialect]) -> None:
    """Has the help say so of each flag that serves only some. A flag that `serves` lacks is a KeyError."""
    for action in parser._actions:
        if action.option_strings and (dialects := serves[flag_of(action)]) != ALL:
            action.help = f"{action.help} [{_in_words(dialects)}]"


def refuse_other_flags(args: argparse.Namespace, serves: Mapping[str, Dialect], dialect: Dialect) -> None:
    """A standing setting is no mistake: it is there for the other code that the same command runs."""
    for name in args.flags_given:
        if dialect not in serves[name]:
            raise TrueupError(f"{name} is for {_in_words(serves[name])}, not for {_in_words(dialect)}")


def _in_words(dialects: Dialect) -> str:
    return " and ".join(_NOUNS[each] for each in dialects)
