"""What groups give a node for Chef."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from trueup.model.bundles import ChefAssignment
from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json

Settings = Mapping[tuple[str, ...], Json]


class ChefLists(NamedTuple):
    """These add up over a node's groups."""

    run_list: Sequence[str] = ()
    data_bags: Sequence[str] = ()
    shared_attributes: Sequence[str] = ()

    @classmethod
    def read(cls, fields: Document) -> ChefLists:
        return cls(
            [_run_list_item(text) for text in fields.strings("run_list")],
            [_checked(text, r"[\w.*?-]+", "a data bag's name") for text in fields.strings("data_bags")],
            [
                _checked(text, r"[^.]+(\.[^.]+)*", "an attribute's path")
                for text in fields.strings("shared_attributes")
            ],
        )

    @classmethod
    def joined(cls, lists: Sequence[ChefLists]) -> ChefLists:
        """Each item once, where it first stands."""
        columns = zip(cls(), *lists, strict=True)
        return cls(*(list(dict.fromkeys(item for items in column for item in items)) for column in columns))


def read_chef_settings(fields: Document) -> dict[tuple[str, ...], Json]:
    """Those on which groups must agree. Attributes merge by their innermost keys."""
    settings = dict(_leaves(("attributes",), fields.mapping("attributes")))
    if environment := fields.optional("chef_environment", str):
        settings["chef_environment",] = _checked(environment, r"[\w-]+", "a Chef environment's name")
    return settings


def assignment(settings: Settings, lists: ChefLists) -> ChefAssignment | None:
    """`settings` has those of higher priority first."""
    if not lists.run_list:
        return None
    attributes: dict[str, Json] = {}
    for (kind, *path), value in settings.items():
        branch = attributes if kind == "attributes" else None
        for key in path[:-1]:
            branch = branch.setdefault(key, {}) if isinstance(branch, dict) else None
        if isinstance(branch, dict):
            branch.setdefault(path[-1], {} if value == {} else value)
    environment = settings.get(("chef_environment",), "_default")
    return ChefAssignment(lists.run_list, environment, attributes, lists.shared_attributes)


def _leaves(path: tuple[str, ...], tree: Mapping[str, Json]) -> Iterator[tuple[tuple[str, ...], Json]]:
    for key, value in tree.items():
        if isinstance(value, dict) and value:
            yield from _leaves((*path, key), value)
        else:
            yield (*path, key), value


def _run_list_item(text: str) -> str:
    from trueup.chef.run_lists import Item  # which brings in Ruby, and few servers need it

    return str(Item.parse(text))


def _checked(text: str, pattern: str, what: str) -> str:
    if not re.fullmatch(pattern, text, re.ASCII):
        raise FormatError(f"{text!r} cannot be {what}")
    return text
