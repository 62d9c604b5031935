"""Data bags and nodes in folders, as a Chef repository has them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from trueup.model.diagnostics import FormatError, Location
from trueup.model.values import Json


class LocalSources:
    """`DATA_BAG_PATH/BAG/ITEM.json` and `NODE_PATH/NAME.json`."""

    why_missing = "there is no such data bag"

    def __init__(self, data_bag_paths: Sequence[str], node_paths: Sequence[str] = ()) -> None:
        self._data_bag_paths = data_bag_paths
        self._node_paths = node_paths
        self._bags: dict[str, dict[str, Json]] = {}

    def data_bags(self) -> list[str]:
        entries = (entry for folder in self._data_bag_paths for entry in _entries(folder))
        return sorted({entry.name for entry in entries if entry.is_dir()})

    def data_bag(self, bag: str) -> dict[str, Json] | None:
        if bag not in self._bags and bag in self.data_bags():
            items: dict[str, Json] = {}
            for path, document in _documents([os.path.join(folder, bag) for folder in self._data_bag_paths]):
                item = document.get("raw_data", document) if "json_class" in document else document
                name = str(item.setdefault("id", _stem(path)))
                if items.setdefault(name, item) != item:
                    raise FormatError(f"the data bag {bag} has two items named {name}", Location(path))
            self._bags[bag] = dict(sorted(items.items()))
        return self._bags.get(bag)

    def nodes(self, query: str) -> list[Json]:
        from trueup.chef.search.documents import node_fields
        from trueup.chef.search.query import parse

        matches = parse(query).matches
        nodes = ({"name": _stem(path), **document} for path, document in _documents(self._node_paths))
        return [node for node in nodes if matches(node_fields(node))]


def _entries(folder: str) -> list[os.DirEntry[str]]:
    if not os.path.isdir(folder):
        return []
    with os.scandir(folder) as entries:
        return sorted((entry for entry in entries if entry.name[0] != "."), key=lambda entry: entry.name)


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".json")


def _documents(folders: Sequence[str]) -> Iterator[tuple[str, Json]]:
    from trueup.ruby.formats import json_text
    from trueup.ruby.formats.errors import ValueFault

    for path in (
        entry.path for folder in folders for entry in _entries(folder) if entry.name.endswith(".json")
    ):
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read()
        try:
            document = json_text.parse(text)
        except ValueFault:  # whose message would quote what may be a secret
            raise FormatError("this file is not valid JSON", Location(path)) from None
        if not isinstance(document, dict):
            raise FormatError("this file should hold one JSON object", Location(path))
        yield path, document
