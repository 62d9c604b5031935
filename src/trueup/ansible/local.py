"""Runs a playbook on this machine, with no SSH."""

import os
from collections.abc import Iterable

from trueup.ansible.connection import Connection
from trueup.ansible.inventory.hosts import Inventory
from trueup.ansible.inventory.patterns import LOCAL_NAMES
from trueup.ansible.loader import Loader
from trueup.host.local_target import LocalTarget
from trueup.model.target import Target, Unreachable


def inventory_of_one(name: str, groups: Iterable[str], loader: Loader) -> Inventory:
    inventory = Inventory(loader)
    for group in ["ungrouped", *groups]:
        inventory.add_host(name, group, {"ansible_connection": "local"})
    return inventory


def open_locally(connection: Connection) -> Target:
    machine = os.uname().nodename
    if connection.address not in (*LOCAL_NAMES, machine, machine.partition(".")[0]):
        raise Unreachable(f"{connection.name} is another host, and only `trueup push` reaches those")
    return LocalTarget()
