"""Searches each kind of index, and makes Ruby's objects of what is found."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from trueup.chef.run_lists import read_policy, visible_files
from trueup.chef.search.documents import fields_of, node_view
from trueup.chef.search.query import parse
from trueup.chef.search.sharing import is_withheld, withheld_error
from trueup.chef.settings import DEFAULT_ENVIRONMENT
from trueup.model.values import Json
from trueup.ruby.values import Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

Wanted = Mapping[str, Sequence[str]] | None  # for a partial search: each key of a row, and where to find it


def nodes(rt: ChefRuby, query: str, wanted: Wanted) -> list[Value]:
    found = rt.settings.sources.nodes(query)
    if wanted is None:
        return [_node(rt, node) for node in found]
    for node in found:
        for path in wanted.values():
            if is_withheld(node, path):
                raise withheld_error(node["name"], path)
    return [_partial(rt, node_view(node), wanted) for node in found]


def items(rt: ChefRuby, bag: str, every: Iterable[Json], query: str, wanted: Wanted) -> list[Value]:
    documents = [{**item, "chef_type": "data_bag_item", "data_bag": bag} for item in every]
    return _rows(rt, documents, query, wanted, "Chef::DataBagItem", "from_hash")


def definitions(rt: ChefRuby, kind: str, query: str, wanted: Wanted) -> list[Value]:
    """`kind` is "role" or "environment"."""
    folders = rt.settings.role_paths if kind == "role" else rt.settings.environment_paths
    files = (file for top in folders for _, files in visible_files(top) for file in files)
    names = {stem for stem, ending in map(os.path.splitext, files) if ending in (".json", ".rb")}
    if kind == "environment":
        names.add(DEFAULT_ENVIRONMENT)
    documents = [_definition(rt, kind, name, folders) for name in sorted(names)]
    return _rows(rt, documents, query, wanted, f"Chef::{kind.capitalize()}", "new")


def _definition(rt: ChefRuby, kind: str, name: str, folders: Sequence[str]) -> Json:
    policy = read_policy(rt, kind, name, folders)
    document = {
        "name": name,
        "chef_type": kind,
        "description": policy.description,
        "default_attributes": rt.to_json(rt.to_ruby(policy.defaults)),
        "override_attributes": rt.to_json(rt.to_ruby(policy.overrides)),
    }
    if kind == "environment":
        return document | {"cookbook_versions": {book: str(constraint) for book, constraint in policy.pins}}
    run_lists = {environment: list(items) for environment, items in policy.run_lists.items()}
    return document | {"run_list": run_lists.pop(DEFAULT_ENVIRONMENT, []), "env_run_lists": run_lists}


def _rows(
    rt: ChefRuby, documents: list[Json], query: str, wanted: Wanted, ruby_class: str, maker: str
) -> list[Value]:
    matches = parse(query).matches
    found = [document for document in documents if matches(fields_of(document))]
    if wanted is not None:
        return [_partial(rt, document, wanted) for document in found]
    return [rt.send(rt.builtin(ruby_class), maker, rt.to_ruby(document)) for document in found]


def _partial(rt: ChefRuby, document: Json, wanted: Mapping[str, Sequence[str]]) -> Value:
    row = {}
    for name, path in wanted.items():
        value = document if path else None
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        row[name] = value
    return rt.to_ruby(row)


def _node(rt: ChefRuby, node: Json) -> Value:
    return rt.found_node({**node, "automatic": _Shared(node)} if node.get("withheld") else node)


class _Shared(Mapping[str, Json]):
    """Another node's attributes. One that it has and does not share is an error to read, not nil."""

    def __init__(self, node: Json) -> None:
        self._node = node

    def __getitem__(self, name: str) -> Json:
        if is_withheld(self._node, [name]):
            raise withheld_error(self._node["name"], [name])
        return self._node["automatic"][name]

    def __iter__(self) -> Iterator[str]:
        yield from self._node["automatic"]

    def __len__(self) -> int:
        return len(self._node["automatic"])
