"""Runs a playbook on this machine, with no SSH."""

import os
from collections.abc import Iterable

from trueup.ansible.connection import Connection
from trueup.ansible.inventory.hosts import Inventory
from trueup.ansible.inventory.patterns import LOCAL_NAMES
from trueup.ansible.loader import Loader
from trueup.ansible.run import run_playbook
from trueup.ansible.running.batch import OnDone
from trueup.ansible.running.settings import HostOutcome, Observer, PlaybookRun
from trueup.host.local_target import LocalTarget
from trueup.model.target import Target, Unreachable


def inventory_of_one(name: str, groups: Iterable[str], loader: Loader) -> Inventory:
    inventory = Inventory(loader)
    for group in ["ungrouped", *groups]:
        inventory.add_host(name, group, {"ansible_connection": "local"})
    return inventory


def apply_here(
    run: PlaybookRun, observer: Observer, on_done: OnDone = lambda *_: None
) -> dict[str, HostOutcome]:
    """The caller holds the run lock."""
    return run_playbook(run, _open_locally, observer, on_done)


def _open_locally(connection: Connection) -> Target:
    machine = os.uname().nodename
    if connection.address not in (*LOCAL_NAMES, machine, machine.partition(".")[0]):
        raise Unreachable(f"{connection.name} is another host, and only `trueup push` reaches those")
    return LocalTarget()
