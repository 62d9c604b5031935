"""A playbook that came from a server, run on this node alone."""

import base64
import os
import shutil

from trueup.ansible.config import load_config
from trueup.ansible.loader import Loader
from trueup.ansible.local import inventory_of_one
from trueup.ansible.running.settings import PlaybookRun
from trueup.ansible.vault import Vault, read_password
from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json


def unpacked(bundle: Json, folder: str, node: str) -> PlaybookRun:
    """Replaces the folder's content with the bundle's files."""
    fields = Document(bundle, "a playbook")
    shutil.rmtree(folder, ignore_errors=True)
    for name, (mode, content) in fields.mapping("files").items():
        path = _inside(folder, name)
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(path, "wb") as file:
            file.write(base64.b64decode(content))
        os.chmod(path, mode & 0o777)
    config = load_config(folder)
    loader = Loader(Vault(list(map(read_password, config.vault_password_file))))
    inventory = inventory_of_one(node, fields.strings("groups"), loader)
    inventory.add_host(node, variables=fields.mapping("variables"))
    inventory.folders.append(folder)
    path = _inside(folder, fields.required("name", str))
    return PlaybookRun(path, inventory, config, here=node, pulled=True)


def _inside(folder: str, name: str) -> str:
    if not (path := os.path.normpath(os.path.join(folder, name))).startswith(os.path.join(folder, "")):
        raise FormatError(f"a playbook's file cannot be named {name!r}")
    return path
