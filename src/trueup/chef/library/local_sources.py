"""Data bags and nodes in folders, as a Chef repository has them."""

from __future__ import annotations

import os
from collections.abc import Sequence

from trueup.chef.forms import Statement, read_json, read_json_form
from trueup.chef.node.merging import LEVELS
from trueup.chef.run_lists import Item
from trueup.chef.settings import DataBag
from trueup.model.diagnostics import FormatError, Location
from trueup.model.values import Json


class LocalSources:
    """`DATA_BAG_PATH/BAG/ITEM.json` and `NODE_PATH/NAME.json`."""

    why_missing = "there is no such data bag"

    def __init__(self, data_bag_paths: Sequence[str], node_paths: Sequence[str] = ()) -> None:
        self._data_bag_paths = data_bag_paths
        self._node_paths = node_paths
        self._bags: dict[str, DataBag] = {}

    def data_bags(self) -> list[str]:
        entries = (entry for folder in self._data_bag_paths for entry in _entries(folder))
        return sorted({entry.name for entry in entries if entry.is_dir()})

    def data_bag(self, bag: str) -> DataBag | None:
        if bag not in self._bags and bag in self.data_bags():
            items: DataBag = {}
            for path in _json_files([os.path.join(folder, bag) for folder in self._data_bag_paths]):
                name, item = _item(path)
                if items.setdefault(name, item) != item:
                    items[name] = FormatError(
                        f"the data bag {bag} has two items named {name}", Location(path)
                    )
            self._bags[bag] = dict(sorted(items.items()))
        return self._bags.get(bag)

    def nodes(self, query: str) -> list[Json]:
        from trueup.chef.search.documents import node_fields
        from trueup.chef.search.query import parse

        matches = parse(query).matches
        return [node for node in map(_node, _json_files(self._node_paths)) if matches(node_fields(node))]


def _item(path: str) -> tuple[str, Json | FormatError]:
    try:
        item = read_json(path)
        if "json_class" in item and "raw_data" in item:
            item = Statement("raw_data", [item["raw_data"]], Location(path)).only(dict)
    except FormatError as error:
        return _stem(path), error
    return str(item.setdefault("id", _stem(path))), item


def _node(path: str) -> Json:
    node: Json = {"name": _stem(path)}
    for field in read_json_form(path):
        if field.word == "run_list":
            node[field.word] = [str(Item.parse(text, field.location)) for text in field.texts()]
        elif field.word in ("name", "chef_environment"):
            node[field.word] = field.only(str)
        elif field.word in LEVELS:
            node[field.word] = field.only(dict)
    return node


def _entries(folder: str) -> list[os.DirEntry[str]]:
    if not os.path.isdir(folder):
        return []
    with os.scandir(folder) as entries:
        return sorted((entry for entry in entries if entry.name[0] != "."), key=lambda entry: entry.name)


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".json")


def _json_files(folders: Sequence[str]) -> list[str]:
    return [entry.path for folder in folders for entry in _entries(folder) if entry.name.endswith(".json")]
