"""How to reach a host and whom to become there, from its `ansible_*` variables."""

import shlex
from collections.abc import Mapping
from typing import NamedTuple

from trueup.ansible.inventory.hosts import Inventory
from trueup.ansible.templating.templar import Templar, Templates
from trueup.ansible.templating.undefined import UndefinedVariable
from trueup.ansible.values import Variables, as_flag, as_number, place_of
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.target import Become
from trueup.model.values import Sensitive, Value

# For each keyword or setting, the variables that override it. The first that is set wins.
_VARIABLES = {
    "connection": ("ansible_connection",),
    "address": ("ansible_ssh_host", "ansible_host"),
    "port": ("ansible_ssh_port", "ansible_port"),
    "remote_user": ("ansible_ssh_user", "ansible_user"),
    "key_file": ("ansible_ssh_private_key_file", "ansible_private_key_file"),
    "common_arguments": ("ansible_ssh_common_args",),
    "extra_arguments": ("ansible_ssh_extra_args",),
    "python": ("ansible_python_interpreter",),
    "password": ("ansible_ssh_password", "ansible_ssh_pass", "ansible_password"),
    "become": ("ansible_become",),
    "become_user": ("ansible_become_user",),
    "become_method": ("ansible_become_method",),
    "become_password": ("ansible_sudo_pass", "ansible_become_pass", "ansible_become_password"),
    "become_flags": ("ansible_become_flags",),
    "become_exe": ("ansible_become_exe",),
}
CONNECTION_VARIABLES = frozenset(name for names in _VARIABLES.values() for name in names)
# These decide where the controller connects, what it runs to do so, and which secrets it sends.
ROUTE = _VARIABLES.keys() - {"python", "become", "become_user", "become_method", "become_flags", "become_exe"}


class Connection(NamedTuple):
    name: str  # in the inventory
    address: str
    port: int | None = None
    user: str | None = None
    key_file: str | None = None
    ssh_arguments: tuple[str, ...] = ()
    python: str | None = None
    local: bool = False
    password: Sensitive | None = None
    become: Become | None = None

    @property
    def ssh_options(self) -> list[str]:
        flags = {"-p": self.port, "-l": self.user, "-i": self.key_file}
        given = (word for flag, value in flags.items() if value for word in (flag, str(value)))
        return [*given, *self.ssh_arguments]


def connection_of(inventory: Inventory, name: str, keywords: Variables | None = None) -> Connection:
    """Outside a playbook. `keywords`, such as `remote_user` and `become`, yield to the host's variables."""
    templar = Templar(Templates(inventory.loader, lambda _: None), [inventory.variables(name)])
    rendered = {key: templar.render(value) for key, value in (keywords or {}).items()}
    return connection_for(name, templar, rendered, templar)


def connection_for(
    name: str, templar: Templar, keywords: Mapping[str, Value], unswayed: Templar
) -> Connection:
    """`unswayed` has no host's facts, and renders the ROUTE."""
    settings = {
        key: _first_set(templar, _VARIABLES[key], keywords.get(key)) for key in _VARIABLES.keys() - ROUTE
    }
    try:
        settings |= {key: _first_set(unswayed, _VARIABLES[key], keywords.get(key)) for key in ROUTE}
    except UndefinedVariable as error:
        error.message += " (facts have no say in how a host is reached)"
        raise
    kind = str(settings["connection"] or "ssh").rpartition(".")[2]
    if kind not in ("ssh", "smart", "paramiko", "paramiko_ssh", "local"):
        raise UnsupportedError(f"the connection '{kind}' is not supported", place_of(settings["connection"]))
    templar.shared.loader.vault.hide([settings["password"], settings["become_password"]])
    text = {key: None if value is None else str(value) for key, value in settings.items()}
    return Connection(
        name=name,
        address=text["address"] or name,
        port=int(as_number(settings["port"], "the port")) if settings["port"] else None,
        user=text["remote_user"],
        key_file=text["key_file"],
        ssh_arguments=(*_words(text["common_arguments"]), *_words(text["extra_arguments"])),
        python=None if (text["python"] or "auto").startswith("auto") else text["python"],
        local=kind == "local",
        password=Sensitive(text["password"]) if text["password"] else None,
        become=_become(text) if as_flag(settings["become"], "'become'") else None,
    )


def _first_set(templar: Templar, names: tuple[str, ...], default: Value) -> Value:
    for name in names:
        if templar.raw(name) is not None and (value := templar.variable(name)) is not None:
            return value
    return default


def _words(arguments: str | None) -> list[str]:
    try:
        return shlex.split(arguments or "")
    except ValueError:
        raise TrueupError("a quotation mark is not closed in the arguments for ssh") from None


def _become(settings: Mapping[str, str | None]) -> Become:
    if (method := (settings["become_method"] or "sudo").rpartition(".")[2]) not in ("sudo", "su"):
        raise UnsupportedError(f"the become_method '{method}' is not supported")
    for name in ("become_flags", "become_exe"):
        if settings[name]:
            raise UnsupportedError(f"'{name}' is not supported")
    password = settings["become_password"]
    return Become(settings["become_user"] or "root", Sensitive(password) if password else None)
