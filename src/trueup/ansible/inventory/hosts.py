"""The inventory: hosts, the groups that hold them, and the variables of both."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from trueup.ansible.inventory import patterns
from trueup.ansible.loader import Loader
from trueup.ansible.values import Variables, as_number, place_of
from trueup.model.diagnostics import LimitError, TrueupError
from trueup.model.values import Value


@dataclass
class Group:
    variables: dict[str, Value] = field(default_factory=dict)
    hosts: dict[str, None] = field(default_factory=dict)  # an ordered set
    children: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)


class Inventory:
    def __init__(self, loader: Loader) -> None:
        self.hosts: dict[str, dict[str, Value]] = {}
        self.groups = {"all": Group(), "ungrouped": Group()}
        self.folders: list[str] = []  # each may hold group_vars and host_vars
        self.loader = loader
        self._members: dict[str, list[str]] | None = None
        self._variables: dict[tuple[str, str | None], Variables] = {}

    def add_group(self, name: str, variables: Variables | None = None) -> Group:
        self._changed()
        group = self.groups.setdefault(name, Group())
        group.variables.update(variables or {})
        return group

    def add_host(self, name: str, group: str = "all", variables: Variables | None = None) -> None:
        self.hosts.setdefault(name, {}).update(variables or {})
        self.add_group(group).hosts[name] = None
        if len(self.hosts) > patterns.MAX_HOSTS:
            raise LimitError(f"the inventory has more than {patterns.MAX_HOSTS:,} hosts")

    def add_child(self, parent: str, child: str) -> None:
        above, below = self.add_group(parent), self.add_group(child)
        if child == "all" or child in self._with_ancestors([parent]):
            raise TrueupError(f"the group '{child}' would contain itself", place_of(child))
        if child not in above.children:
            above.children.append(child)
            below.parents.append(parent)

    def select(self, pattern: str | list[str] = "all", limit: str | None = None) -> list[str]:
        """The names of the hosts that match both patterns, in the inventory's order."""
        chosen = patterns.select(pattern, self.members, self.hosts)
        if limit is None:
            return chosen
        allowed = set(patterns.select(limit, self.members, self.hosts))
        return [name for name in chosen if name in allowed]

    @property
    def members(self) -> Mapping[str, list[str]]:
        """Ansible's `groups`: every host of each group, with those of the groups below it."""
        if self._members is None:
            named = [name for name in self.groups if name not in ("all", "ungrouped")]
            grouped = {host for name in named for host in self.groups[name].hosts}
            ungrouped = [host for host in self.hosts if host not in grouped]
            tops = [name for name in named if set(self.groups[name].parents) <= {"all"}]
            everyone = [*self.groups["all"].hosts, *ungrouped, *self._hosts_below(tops)]
            self._members = {"all": list(dict.fromkeys(everyone)), "ungrouped": ungrouped}
            self._members |= {name: list(dict.fromkeys(self._hosts_below([name]))) for name in named}
        return self._members

    def variables(self, host: str, playbook_folder: str | None = None) -> Variables:
        """All that the inventory says of a host, not yet rendered, with the more specific winning."""
        key = host, playbook_folder
        if key not in self._variables:
            folders = list(dict.fromkeys([*self.folders, *filter(None, [playbook_folder])]))
            layers = self._layers(host, folders)
            self._variables[key] = {name: value for layer in layers for name, value in layer.items()}
        return self._variables[key]

    def _layers(self, host: str, folders: list[str]) -> Iterator[Variables]:
        direct = [name for name, group in self.groups.items() if host in group.hosts]
        groups = sorted(self._with_ancestors(direct) - {"all", "ungrouped"}, key=self._rank)
        if not groups and host in self.hosts:
            groups = ["ungrouped"]
        yield from (self.groups[name].variables for name in ("all", *groups))
        for names in (["all"], groups):
            for folder in folders:
                yield from (self._stored(folder, "group_vars", name) for name in names)
        yield self.hosts.get(host, {"ansible_connection": "local"} if host in patterns.LOCAL_NAMES else {})
        yield from (self._stored(folder, "host_vars", host) for folder in folders)
        is_address = host.replace(".", "").isdigit()
        yield {
            "inventory_hostname": str(host),
            "inventory_hostname_short": str(host) if is_address else host.partition(".")[0],
            "group_names": sorted(map(str, groups)),
        }

    def _stored(self, folder: str, kind: str, name: str) -> Variables:
        return {} if "/" in name else self.loader.variables_named(os.path.join(folder, kind), name)

    def _rank(self, name: str) -> tuple[int, float, str]:
        priority = self.groups[name].variables.get("ansible_group_priority", 1)
        return self._depth(name), as_number(priority, "ansible_group_priority"), name

    def _depth(self, name: str) -> int:
        depth, level = 0, {name}
        while level:
            depth += 1
            level = {parent for each in level for parent in self.groups[each].parents} - {"all"}
        return depth

    def _with_ancestors(self, names: Iterable[str]) -> set[str]:
        found, level = set[str](), set(names)
        while level:
            found |= level
            level = {parent for name in level for parent in self.groups[name].parents} - found
        return found

    def _hosts_below(self, level: list[str]) -> Iterator[str]:
        while level:
            for name in level:
                yield from map(str, self.groups[name].hosts)
            level = list(dict.fromkeys(child for name in level for child in self.groups[name].children))

    def _changed(self) -> None:
        self._members = None
        self._variables = {}
