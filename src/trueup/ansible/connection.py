"""How to reach a host and whom to become there, from its `ansible_*` variables."""

import functools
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
# `{method}` stands for the become_method.
_VARIABLES = {
    "connection": ("ansible_connection",),
    "address": ("ansible_ssh_host", "ansible_host"),
    "port": ("ansible_ssh_port", "ansible_port"),
    "remote_user": ("ansible_ssh_user", "ansible_user"),
    "key_file": ("ansible_ssh_private_key_file", "ansible_private_key_file"),
    "private_key": ("ansible_ssh_private_key", "ansible_private_key"),
    "pkcs11_provider": ("ansible_ssh_pkcs11_provider",),
    "ssh_executable": ("ansible_ssh_executable",),
    "ssh_args": ("ansible_ssh_args",),
    "ssh_common_args": ("ansible_ssh_common_args",),
    "ssh_extra_args": ("ansible_ssh_extra_args",),
    "ansible_paramiko_*": tuple(
        f"ansible_paramiko_{name}"
        for name in ("host", "port", "user", "pass", "password", "private_key_file", "proxy_command")
    ),
    "connect_timeout": ("ansible_ssh_timeout",),
    "python": ("ansible_python_interpreter",),
    "shell": ("ansible_shell_executable",),
    "password": ("ansible_ssh_password", "ansible_ssh_pass", "ansible_password"),
    "become": ("ansible_become",),
    "become_method": ("ansible_become_method",),
    "become_user": ("ansible_{method}_user", "ansible_become_user"),
    "become_password": ("ansible_{method}_pass", "ansible_become_pass", "ansible_become_password"),
    "become_flags": ("ansible_{method}_flags", "ansible_become_flags"),
    "become_exe": ("ansible_{method}_exe", "ansible_become_exe"),
    "sudo_chdir": ("ansible_sudo_chdir",),
}
_BECOME_METHODS = ("sudo", "su")
CONNECTION_SETTINGS = frozenset(_VARIABLES)
CONNECTION_VARIABLES = frozenset(
    name.format(method=method)
    for names in _VARIABLES.values()
    for name in names
    for method in _BECOME_METHODS
)
# These decide where the controller connects, what it runs to do so, and which secrets it sends.
ROUTE = CONNECTION_SETTINGS - {
    *("python", "shell", "sudo_chdir"),
    *("become", "become_user", "become_method", "become_flags", "become_exe"),
}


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
    shell: str | None = None  # for `shell` tasks that name none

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
    chosen = _first_set(templar, _VARIABLES["become_method"], keywords.get("become_method"))
    method = str(chosen or "sudo").rpartition(".")[2]
    variables = _variables_for(method)
    settings = {
        key: _first_set(templar, variables[key], keywords.get(key)) for key in CONNECTION_SETTINGS - ROUTE
    }
    try:
        settings |= {key: _first_set(unswayed, variables[key], keywords.get(key)) for key in ROUTE}
    except UndefinedVariable as error:
        error.message += " (facts have no say in how a host is reached)"
        raise
    kind = str(settings["connection"] or "ssh").rpartition(".")[2]
    if kind not in ("ssh", "smart", "paramiko", "paramiko_ssh", "local"):
        raise UnsupportedError(f"the connection '{kind}' is not supported", place_of(settings["connection"]))
    if kind.startswith("paramiko"):  # which is served by ssh, and so goes by ssh's variables
        _refuse(settings, "ansible_paramiko_*")
    templar.shared.loader.vault.hide([settings["password"], settings["become_password"]])
    text = {key: _text(value) for key, value in settings.items()}
    return Connection(
        name=name,
        address=text["address"] or name,
        port=int(as_number(settings["port"], "the port")) if settings["port"] else None,
        user=text["remote_user"],
        key_file=text["key_file"],
        ssh_arguments=() if kind == "local" else _ssh_arguments(settings),
        python=None if (text["python"] or "auto").startswith("auto") else text["python"],
        local=kind == "local",
        password=Sensitive(text["password"]) if text["password"] else None,
        become=_become(method, settings) if as_flag(settings["become"], "'become'") else None,
        shell=text["shell"],
    )


@functools.cache
def _variables_for(method: str) -> dict[str, tuple[str, ...]]:
    return {key: tuple(name.format(method=method) for name in names) for key, names in _VARIABLES.items()}


def _first_set(templar: Templar, names: tuple[str, ...], default: Value) -> Value:
    for name in names:
        if templar.raw(name) is not None and (value := templar.variable(name)) is not None:
            return value
    return default


def _text(value: Value) -> str | None:
    return None if value is None else str(value)


def _ssh_arguments(settings: Mapping[str, Value]) -> tuple[str, ...]:
    _refuse(settings, "private_key", "pkcs11_provider")
    if settings["ssh_executable"] not in (None, "ssh", "/usr/bin/ssh"):
        _refuse(settings, "ssh_executable")
    lines = (str(settings[name] or "") for name in ("ssh_args", "ssh_common_args", "ssh_extra_args"))
    try:
        words = [word for line in lines for word in shlex.split(line)]
    except ValueError:
        raise TrueupError("a quotation mark is not closed in the arguments for ssh") from None
    if seconds := settings["connect_timeout"]:
        words += ["-o", f"ConnectTimeout={int(as_number(seconds, 'the timeout for ssh'))}"]
    return tuple(words)


def _become(method: str, settings: Mapping[str, Value]) -> Become:
    if method not in _BECOME_METHODS:
        raise UnsupportedError(f"the become_method '{method}' is not supported")
    _refuse(settings, "become_flags", "become_exe", "sudo_chdir")
    user, password = (_text(settings[name]) for name in ("become_user", "become_password"))
    return Become(user or "root", Sensitive(password) if password else None)


def _refuse(settings: Mapping[str, Value], *names: str) -> None:
    for name in names:
        if settings[name]:
            raise UnsupportedError(f"'{name}' is not supported", place_of(settings[name]))
