"""The settings of `ansible.cfg` that decide what a playbook means, and their `ANSIBLE_*` variables."""

import os
import re
import stat
from types import MappingProxyType
from typing import NamedTuple

from trueup.ansible.values import Variables, as_flag
from trueup.ansible.words import unquoted
from trueup.model.diagnostics import Diagnostic, Location, TrueupError, UnsupportedError

_ROLES = "~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles"
_COLLECTIONS = "~/.ansible/collections:/usr/share/ansible/collections"
_OF_BECOME = ("become", "become_exe", "become_flags", "become_method", "become_user")
_OF_SSH = ("ssh_args", "ssh_common_args", "ssh_extra_args")
# Where each setting counts, if not under [defaults] alone. Of two sections, the later wins.
_SECTIONS = {
    **dict.fromkeys(_OF_BECOME, ("privilege_escalation",)),
    **dict.fromkeys(_OF_SSH, ("ssh_connection",)),
    **dict.fromkeys(("run", "skip"), ("tags",)),
    "timeout": ("defaults", "ssh_connection"),
}
# The settings that are defaults for every play, with the keyword of each.
_KEYWORDS = {
    **{name: name for name in (*_OF_BECOME, *_OF_SSH, "any_errors_fatal", "no_log", "remote_user")},
    "executable": "shell",
    "interpreter_python": "python",
    "remote_port": "port",
    "timeout": "connect_timeout",
}
_READ = (
    *_KEYWORDS,
    *("ansible_managed", "collections_path", "collections_paths", "force_handlers", "gathering"),
    *("filter_plugins", "test_plugins"),
    *("hash_behaviour", "inventory", "library", "private_key_file", "roles_path", "run", "skip"),
    *("vault_identity_list", "vault_password_file"),
)
_ODD_VARIABLES = {"interpreter_python": "python_interpreter", "run": "run_tags", "skip": "skip_tags"}
# These only tune Ansible's own speed or output, so nothing is lost by not reading them.
_TUNING = r"""(colors?|diff|galaxy|persistent)_\w+
    |\w*(callback\w*|_warnings?|control_path\w*|cow_\w+|display_\w+|force_color|forks|nocolor|nocows
    |poll_interval|pipelining|retry_files_\w+|scp_if_ssh|show_\w+|transfer_method|verbosity)"""


class Config(NamedTuple):
    path: str | None = None
    roles_path: tuple[str, ...] = ()
    collections_path: tuple[str, ...] = ()
    library: tuple[str, ...] = ()
    plugin_paths: tuple[str, ...] = ()  # of filters and tests
    inventory: tuple[str, ...] = ()
    vault_password_file: tuple[str, ...] = ()  # each as for --vault-id
    keywords: Variables = MappingProxyType({})
    tags: frozenset[str] = frozenset()
    skip_tags: frozenset[str] = frozenset()
    force_handlers: bool = False
    gather_facts: bool = True
    ansible_managed: str = "Ansible managed"
    warnings: tuple[Diagnostic, ...] = ()  # they name the settings and variables that are not read


def load_config(folder: str = ".") -> Config:
    """From the first file that Ansible would read if it were started in the folder."""
    # Anyone could leave a file in a folder such as /tmp, and the file can name programs to run.
    nearby = [] if os.stat(folder).st_mode & stat.S_IWOTH else [os.path.join(folder, "ansible.cfg")]
    places = [os.environ.get("ANSIBLE_CONFIG", ""), *nearby, "~/.ansible.cfg", "/etc/ansible/ansible.cfg"]
    path = next(filter(os.path.isfile, map(os.path.expanduser, places)), None)
    written, unread = _read(path) if path else ({}, [])
    place = Location(path) if path else None

    def text(name: str, default: str = "") -> str:
        return os.environ.get(_variable(name), written.get(name)) or default

    def words(name: str, default: str = "", separator: str = ",") -> list[str]:
        return [part.strip() for part in text(name, default).split(separator) if part.strip()]

    def paths(name: str, default: str = "", separator: str = ":") -> tuple[str, ...]:
        base = "." if os.environ.get(_variable(name)) else os.path.dirname(path or "")
        parts = (os.path.expanduser(os.path.expandvars(part)) for part in words(name, default, separator))
        return tuple(os.path.abspath(os.path.join(base, part)) for part in parts)

    if text("hash_behaviour", "replace") != "replace":
        raise UnsupportedError("hash_behaviour = merge is not supported", place)
    if (gathering := text("gathering", "implicit")) not in ("implicit", "explicit", "smart"):
        raise TrueupError(f"'gathering' should be implicit, explicit or smart, not {gathering!r}", place)
    keywords = {keyword: text(name) for name, keyword in _KEYWORDS.items() if text(name)}
    if key_files := paths("private_key_file"):
        keywords["key_file"] = key_files[0]
    return Config(
        path=path and os.path.abspath(path),
        roles_path=paths("roles_path", _ROLES),
        collections_path=paths("collections_path", text("collections_paths", _COLLECTIONS)),
        library=paths("library"),
        plugin_paths=(*paths("filter_plugins"), *paths("test_plugins")),
        inventory=paths("inventory", separator=","),
        vault_password_file=(*paths("vault_password_file"), *words("vault_identity_list")),
        keywords=keywords,
        tags=frozenset(words("run")),
        skip_tags=frozenset(words("skip")),
        force_handlers=as_flag(text("force_handlers"), "'force_handlers'"),
        gather_facts=gathering != "explicit",
        ansible_managed=written.get("ansible_managed", "Ansible managed"),
        warnings=(*_warning("settings", unread, place), *_warning("variables", _unread_variables(), None)),
    )


def _variable(setting: str) -> str:
    return f"ANSIBLE_{_ODD_VARIABLES.get(setting, setting).upper()}"


def _only_tunes(name: str) -> bool:
    return re.fullmatch(_TUNING, name, re.VERBOSE) is not None


def _unread_variables() -> list[str]:
    names = {name for name in os.environ if name.startswith("ANSIBLE_")} - {
        *map(_variable, ("config", *_READ))
    }
    return sorted(name for name in names if not _only_tunes(name.removeprefix("ANSIBLE_").lower()))


def _warning(kind: str, names: list[str], place: Location | None) -> list[Diagnostic]:
    message = f"trueup does not read these {kind}: {', '.join(names)}"
    return [Diagnostic(message, place, "warning")] if names else []


def _read(path: str) -> tuple[dict[str, str], list[str]]:
    """The settings that trueup reads, and the names of those that it should warn of."""
    import configparser

    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";",))
    try:
        parser.read(path, "utf-8-sig")
    except (configparser.Error, UnicodeDecodeError) as error:
        raise TrueupError(
            f"this is not a valid INI file: {' '.join(str(error).split())}", Location(path)
        ) from None
    written, unread = {}, []
    for section in sorted(parser.sections(), key=lambda section: section != "defaults"):
        for name, value in parser.items(section):
            if name in _READ and section in _SECTIONS.get(name, ("defaults",)):
                written[name] = unquoted(value)
            elif not _only_tunes(re.sub(r"\W", "_", f"{section}_{name}")):
                unread.append(f"{name} under [{section}]" if name in _READ else name)
    return written, unread
