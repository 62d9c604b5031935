"""The settings of `ansible.cfg` that decide what a playbook means, and their `ANSIBLE_*` variables."""

import os
import stat
from typing import NamedTuple

from trueup.ansible.values import as_flag
from trueup.model.diagnostics import Location, TrueupError, UnsupportedError

_ROLES = "~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles"
_COLLECTIONS = "~/.ansible/collections:/usr/share/ansible/collections"


class Config(NamedTuple):
    roles_path: tuple[str, ...] = ()
    collections_path: tuple[str, ...] = ()
    library: tuple[str, ...] = ()
    inventory: tuple[str, ...] = ()
    vault_password_file: tuple[str, ...] = ()
    private_key_file: str | None = None
    remote_user: str | None = None
    become: bool = False
    become_user: str = "root"
    force_handlers: bool = False
    gather_facts: bool = True
    ansible_managed: str = "Ansible managed"


def load_config(folder: str = ".") -> Config:
    """From the first file that Ansible would read if it were started in the folder."""
    # Anyone could leave a file in a folder such as /tmp, and the file can name programs to run.
    nearby = [] if os.stat(folder).st_mode & stat.S_IWOTH else [os.path.join(folder, "ansible.cfg")]
    places = [os.environ.get("ANSIBLE_CONFIG", ""), *nearby, "~/.ansible.cfg", "/etc/ansible/ansible.cfg"]
    path = next(filter(os.path.isfile, map(os.path.expanduser, places)), None)
    written = _read(path) if path else {}

    def text(name: str, default: str = "") -> str:
        return os.environ.get(f"ANSIBLE_{name.upper()}") or written.get(name) or default

    def paths(name: str, default: str = "", separator: str = ":") -> tuple[str, ...]:
        base = "." if os.environ.get(f"ANSIBLE_{name.upper()}") else os.path.dirname(path or "")
        parts = (os.path.expanduser(part.strip()) for part in text(name, default).split(separator) if part)
        return tuple(os.path.abspath(os.path.join(base, part)) for part in parts)

    if text("hash_behaviour", "replace") != "replace":
        raise UnsupportedError("hash_behaviour = merge is not supported", Location(path) if path else None)
    return Config(
        roles_path=paths("roles_path", _ROLES),
        collections_path=paths("collections_path", text("collections_paths", _COLLECTIONS)),
        library=paths("library"),
        inventory=paths("inventory", separator=","),
        vault_password_file=paths("vault_password_file"),
        private_key_file=next(iter(paths("private_key_file")), None),
        remote_user=text("remote_user") or None,
        become=as_flag(text("become"), "'become'"),
        become_user=text("become_user", "root"),
        force_handlers=as_flag(text("force_handlers"), "'force_handlers'"),
        gather_facts=text("gathering") != "explicit",
        ansible_managed=written.get("ansible_managed", "Ansible managed"),
    )


def _read(path: str) -> dict[str, str]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";",))
    try:
        parser.read(path, "utf-8-sig")
    except (configparser.Error, UnicodeDecodeError) as error:
        raise TrueupError(f"this is not a valid INI file: {error}".splitlines()[0], Location(path)) from None
    sections = filter(parser.has_section, ("defaults", "privilege_escalation"))
    return {name: value for section in sections for name, value in parser.items(section)}
