"""A playbook that came from a server, run on this node alone."""

import os

from trueup.ansible.config import load_config
from trueup.ansible.loader import Loader
from trueup.ansible.local import inventory_of_one
from trueup.ansible.running.settings import PlaybookRun
from trueup.ansible.vault import Vault, read_password
from trueup.model.bundles import PlaybookAssignment
from trueup.model.diagnostics import TrueupError


def pulled_run(assigned: PlaybookAssignment, folder: str, node: str) -> PlaybookRun:
    config = load_config(folder)
    loader = Loader(Vault(list(map(_password, config.vault_password_file))))
    inventory = inventory_of_one(node, assigned.groups, loader)
    inventory.add_host(node, variables=assigned.variables)
    inventory.folders.append(folder)
    return PlaybookRun(os.path.join(folder, assigned.name), inventory, config, here=node, pulled=True)


def _password(source: str) -> bytes:
    """A program would run even under noop, so the delivered ansible.cfg cannot choose one."""
    path = os.path.expanduser(source if os.path.exists(source) else source.rpartition("@")[2])
    named_here = os.environ.get("ANSIBLE_VAULT_PASSWORD_FILE", "") + os.environ.get(
        "ANSIBLE_VAULT_IDENTITY_LIST", ""
    )
    if os.access(path, os.X_OK) and source not in named_here:
        raise TrueupError(
            f"by pull, ansible.cfg cannot name a program for the vault password: {path}",
            hint="set ANSIBLE_VAULT_PASSWORD_FILE for the agent",
        )
    return read_password(source)
