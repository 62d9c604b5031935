"""The flags that say which hosts to reach, and as whom."""

import argparse
from typing import TYPE_CHECKING

from trueup.cli import options, output
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value

# Imported when they are needed: Jinja2 and YAML would slow every `trueup apply` down.
if TYPE_CHECKING:
    from trueup.ansible.config import Config
    from trueup.ansible.connection import Connection
    from trueup.ansible.inventory.hosts import Inventory


def add_inventory_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("hosts").add_argument
    add(
        "-i",
        "--inventory",
        "--inventory-file",
        metavar="INVENTORY",
        action="append",
        help="a file, a folder, a program, or a list such as web1,web2,",
    )
    add("-l", "--limit", metavar="PATTERN", help="only the hosts that match this")
    add("-c", "--connection", choices=("ssh", "local"), help="how to reach hosts (default: ssh)")
    add("-u", "--user", help="log in as this user")
    add("--private-key", "--key-file", metavar="FILE", help="log in with this key")
    add("-b", "--become", action="store_true", help="act as another user, through sudo")
    add("--become-user", metavar="USER", help="which one (default: root)")
    add("-K", "--ask-become-pass", action="store_true", help="ask for sudo's password")
    add(
        "-f",
        "--forks",
        type=options.positive_count,
        default=50,
        metavar="N",
        help="hosts to work on at once (default: 50)",
    )
    add(
        "--vault-password-file",
        "--vault-pass-file",
        "--vault-id",
        action="append",
        metavar="FILE",
        help="a file or program that gives a Vault password",
    )
    add(
        "-J", "--ask-vault-pass", "--ask-vault-password", action="store_true", help="ask for a Vault password"
    )


def inventory_of(args: argparse.Namespace, config: "Config") -> "Inventory":
    from trueup.ansible.inventory.sources import load_inventory
    from trueup.ansible.loader import Loader
    from trueup.ansible.vault import Vault, read_password

    sources = [*(args.vault_password_file or config.vault_password_file), *["prompt"] * args.ask_vault_pass]
    loader = Loader(Vault(list(map(read_password, sources))))
    return load_inventory(args.inventory or config.inventory, loader)


def keywords_of(args: argparse.Namespace) -> dict[str, Value]:
    """What holds for every host unless a play or the host's variables say otherwise."""
    from trueup.host.passwords import ask_password

    given = {
        "connection": args.connection,
        "remote_user": args.user,
        "key_file": args.private_key,
        "become": args.become,
        "become_user": args.become_user,
        "become_password": ask_password("sudo password") if args.ask_become_pass else None,
    }
    return {name: value for name, value in given.items() if value}


def connections_of(args: argparse.Namespace, *others: str) -> "tuple[list[str], dict[str, Connection]]":
    """The hosts that the flags choose, and how to reach them and the `others`."""
    from trueup.ansible.config import load_config
    from trueup.ansible.connection import connection_of

    config = load_config()
    for warning in config.warnings:
        output.print_diagnostic(warning)
    inventory, keywords = inventory_of(args, config), {**config.keywords, **keywords_of(args)}
    if not inventory.hosts:
        raise TrueupError("the inventory is empty", hint="name hosts with -i FILE, or such as -i web1,web2,")
    if not (names := inventory.select("all", args.limit)):
        raise TrueupError(f"no host matches the limit '{args.limit}'")
    if unknown := set(others) - inventory.hosts.keys() - {"localhost"}:
        raise TrueupError(f"the inventory has no host {min(unknown)}")
    return names, {name: connection_of(inventory, name, keywords) for name in (*names, *others)}
