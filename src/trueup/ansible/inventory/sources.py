"""Builds an inventory from what `-i` names: files, folders, programs and lists of hosts."""

import os
from collections.abc import Sequence

from trueup.ansible.inventory.hosts import Inventory
from trueup.ansible.inventory.ini import read_ini
from trueup.ansible.inventory.patterns import hosts_and_port
from trueup.ansible.loader import Loader, decoded
from trueup.ansible.values import Variables, as_list, as_mapping, place_of
from trueup.host.commands import Command, run
from trueup.model.diagnostics import Location, TrueupError, UnsupportedError
from trueup.model.values import Value

_NOT_SOURCES = ("group_vars", "host_vars", "vars_plugins")
_IGNORED_SUFFIXES = ("~", ".bak", ".cfg", ".md", ".orig", ".pyc", ".retry", ".rpm", ".rst", ".swp", ".txt")


def load_inventory(sources: Sequence[str], loader: Loader | None = None) -> Inventory:
    loader = loader or Loader()
    inventory = Inventory(loader)
    for source in sources:
        path = os.path.abspath(os.path.expanduser(source))
        if os.path.exists(path):
            inventory.folders.append(path if os.path.isdir(path) else os.path.dirname(path))
            _Reader(inventory, loader, path).read()
        elif "," in source:
            for hosts in filter(None, map(str.strip, source.split(","))):
                _Reader(inventory, loader, None).add_hosts(hosts, "ungrouped", {})
        else:
            raise TrueupError(f"there is no inventory {source}", hint=f"for one host, write '{source},'")
    return inventory


class _Reader:
    def __init__(self, inventory: Inventory, loader: Loader, path: str | None) -> None:
        self._inventory = inventory
        self._loader = loader
        self._path = path or ""
        self._origin = {"inventory_file": path, "inventory_dir": os.path.dirname(path)} if path else {}

    def read(self) -> None:
        path = self._path
        if os.path.isdir(path):
            for name in sorted(os.listdir(path)):
                if not (name.startswith(".") or name in _NOT_SOURCES or name.endswith(_IGNORED_SUFFIXES)):
                    _Reader(self._inventory, self._loader, os.path.join(path, name)).read()
            return
        data, _ = self._loader.read(path)
        if data.startswith((b"#!", b"\x7fELF")) and os.access(path, os.X_OK):
            self._read_program()
        elif path.endswith((".yml", ".yaml", ".json")) or self._is_unnamed_yaml():
            self._read_yaml()
        else:
            read_ini(decoded(data, path), path, self._inventory, self.add_hosts)

    def add_hosts(self, hosts: str, group: str, variables: Variables) -> None:
        names, port = hosts_and_port(hosts)
        for name in names:
            first = {} if name in self._inventory.hosts else self._origin
            self._inventory.add_host(
                name, group, {**first, **({"ansible_port": port} if port else {}), **variables}
            )

    def _is_unnamed_yaml(self) -> bool:
        try:
            return "." not in os.path.basename(self._path) and isinstance(self._loader.load(self._path), dict)
        except TrueupError:
            return False

    def _read_yaml(self) -> None:
        groups = as_mapping(self._loader.load(self._path), "an inventory", Location(self._path))
        if isinstance(plugin := groups.get("plugin"), str):
            raise UnsupportedError(f"the inventory plugin {plugin} is not supported", place_of(plugin))
        for name, body in groups.items():
            try:
                self._yaml_group(name, body)
            except TrueupError as error:
                error.location = error.location or place_of(name) or Location(self._path)
                raise

    def _yaml_group(self, name: Value, body: Value) -> None:
        self._inventory.add_group(str(name))
        for key, value in as_mapping(body, f"the group '{name}'", place_of(name)).items():
            if key not in ("hosts", "vars", "children"):
                raise TrueupError(f"a group has hosts, vars and children, but no '{key}'", place_of(key))
            section = (
                {value: None} if isinstance(value, str) else as_mapping(value, f"'{key}'", place_of(key))
            )
            if key == "vars":
                self._inventory.add_group(str(name), section)
                continue
            for member, details in section.items():
                if key == "hosts":
                    self.add_hosts(str(member), str(name), as_mapping(details, f"the host '{member}'"))
                else:
                    self._inventory.add_child(str(name), str(member))
                    self._yaml_group(member, details)

    def _read_program(self) -> None:
        groups = dict(self._ask("--list"))
        known = as_mapping(groups.pop("_meta", None), "'_meta'").get("hostvars")
        hosts: dict[str, None] = {}
        for name, body in groups.items():
            group = body if isinstance(body, dict) else {"hosts": body}
            if group and not group.keys() & {"hosts", "vars", "children"}:  # to Ansible, a host's variables
                raise UnsupportedError(
                    f"the group '{name}' has no hosts, vars or children", Location(self._path)
                )
            self._inventory.add_group(str(name), as_mapping(group.get("vars"), "'vars'"))
            for host in map(str, as_list(group.get("hosts"))):
                hosts[host] = None
                self._inventory.add_host(host, str(name), self._origin)
            for child in as_list(group.get("children")):
                self._inventory.add_child(str(name), str(child))
        for host in hosts:
            own = self._ask("--host", host) if known is None else as_mapping(known, "'hostvars'").get(host)
            self._inventory.hosts[host].update(as_mapping(own, f"the host '{host}'"))

    def _ask(self, *arguments: str) -> dict[str, Value]:
        answer = run(Command([self._path, *arguments], keep_locale=True)).check().stdout_bytes
        origin = f"<the output of {self._path}>"
        return as_mapping(self._loader.parse(decoded(answer, origin), origin), origin)
