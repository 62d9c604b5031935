"""Inventories in Ansible's INI format."""

import ast
import re
import shlex
import warnings
from collections.abc import Callable

from trueup.ansible.inventory.hosts import Inventory
from trueup.ansible.values import Source, Variables
from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value

AddHosts = Callable[[str, str, Variables], None]  # a range of hosts, their group and their variables


def read_ini(text: str, path: str, inventory: Inventory, add_hosts: AddHosts) -> None:
    group, kind = "ungrouped", "hosts"
    declared, mentioned = set(inventory.groups), dict[str, Location]()
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        place = Location(path, number)
        if not line or line[0] in "#;":
            continue
        try:
            if heading := re.fullmatch(r"\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?", line):
                group, kind = heading[1], heading[2] or "hosts"
                if kind not in ("hosts", "vars", "children"):
                    raise TrueupError(f"a section is of hosts, vars or children, not of '{kind}'")
                inventory.add_group(group)
                mentioned.setdefault(group, place)
                declared.update([group] if kind != "vars" else [])
            elif kind == "vars":
                inventory.add_group(group, dict([_assignment(line, place)]))
            elif kind == "children":
                child = line.partition("#")[0].strip()
                inventory.add_child(group, child)
                mentioned.setdefault(child, place)
            else:
                hosts, *words = _words(line)
                add_hosts(hosts, group, dict(_assignment(word, place) for word in words))
        except TrueupError as error:
            error.location = place
            raise
    for name, place in mentioned.items():
        if name not in declared:
            raise TrueupError(f"the group '{name}' has no section of hosts or children", place)


def _words(line: str) -> list[str]:
    try:
        words = shlex.split(line, comments=True)
    except ValueError:
        raise TrueupError("a quotation mark is not closed") from None
    if words[0].endswith(":") or words[0] == "---":
        raise TrueupError(f"'{words[0]}' is not a host", hint="the name of a YAML inventory ends in .yml")
    return words


def _assignment(text: str, place: Location) -> tuple[str, Value]:
    name, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise TrueupError("a variable is written NAME=VALUE")
    try:
        with warnings.catch_warnings(action="ignore"):
            return name, _trusted(ast.literal_eval(value), place)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return name, Source.at(value, place)


def _trusted(value: Value, place: Location) -> Value:
    if isinstance(value, dict):
        return {key: _trusted(item, place) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_trusted(item, place) for item in value]
    return Source.at(value, place) if isinstance(value, str) else value
