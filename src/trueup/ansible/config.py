"""The settings of `ansible.cfg` that decide what a playbook means, and their `ANSIBLE_*` variables."""

import os
import re
import stat
from typing import NamedTuple

from trueup.ansible.values import as_flag
from trueup.model.diagnostics import Diagnostic, Location, TrueupError, UnsupportedError

_ROLES = "~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles"
_COLLECTIONS = "~/.ansible/collections:/usr/share/ansible/collections"
_SECTIONS = ("defaults", "privilege_escalation")
_READ = """ansible_managed become become_user collections_path collections_paths force_handlers gathering
    hash_behaviour inventory library private_key_file remote_user roles_path vault_password_file"""
# These only tune Ansible's own speed or output, so nothing is lost by not reading them.
_TUNING = r"""(callback_\w+|colors|diff|galaxy\S*|persistent_connection)\.\w+
    |\w+\.(\w*callback\w*|\w+_warnings|control_path\w*|cow\w+|display_\w+|force_color|forks|nocolor|nocows
    |\w*poll_interval|pipelining|retry_files_\w+|scp_if_ssh|show_\w+|transfer_method|verbosity)"""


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
    warning: Diagnostic | None = None  # names the file's settings that are not read


def load_config(folder: str = ".") -> Config:
    """From the first file that Ansible would read if it were started in the folder."""
    # Anyone could leave a file in a folder such as /tmp, and the file can name programs to run.
    nearby = [] if os.stat(folder).st_mode & stat.S_IWOTH else [os.path.join(folder, "ansible.cfg")]
    places = [os.environ.get("ANSIBLE_CONFIG", ""), *nearby, "~/.ansible.cfg", "/etc/ansible/ansible.cfg"]
    path = next(filter(os.path.isfile, map(os.path.expanduser, places)), None)
    written, warning = _read(path) if path else ({}, None)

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
        warning=warning,
    )


def _read(path: str) -> tuple[dict[str, str], Diagnostic | None]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";",))
    try:
        parser.read(path, "utf-8-sig")
    except (configparser.Error, UnicodeDecodeError) as error:
        raise TrueupError(f"this is not a valid INI file: {error}".splitlines()[0], Location(path)) from None
    written, unread = {}, []
    for section in parser.sections():
        for name, value in parser.items(section):
            if section in _SECTIONS and name in _READ.split():
                written[name] = value
            elif not re.fullmatch(_TUNING, f"{section}.{name}", re.VERBOSE):
                unread.append(name)
    message = f"trueup does not read these settings: {', '.join(unread)}"
    return written, Diagnostic(message, Location(path), "warning") if unread else None
