"""`data_bag`, `data_bag_item` and `search`. The classes of what they return are in lib/chef/data_bag.rb."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.chef.library.mixins import Mixin
from trueup.chef.settings import DataBag
from trueup.model.diagnostics import FormatError
from trueup.model.values import Json, walk
from trueup.ruby.errors import RubyError
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RArray, RString, Value, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

DATA_QUERY = Mixin()
NODE = Methods()
QUERY = Methods()
SOURCES = Methods()

_SHORTEST_SECRET_LINE = 16  # a diff shows a key line by line, and a short line says nothing


def _not_found(rt: ChefRuby, message: str) -> RubyError:
    from trueup.chef.library.http import failure

    return failure(rt, 404, message)


def _bag(rt: ChefRuby, name: str) -> DataBag:
    items = rt.settings.sources.data_bag(name)
    if items is None:
        raise _not_found(rt, f"cannot read the data bag '{name}': {rt.settings.sources.why_missing}")
    return items


SOURCES.singleton("bags")(lambda rt, self: rt.to_ruby(rt.settings.sources.data_bags()))


@SOURCES.singleton("item")
def _item(rt: ChefRuby, self: Value, bag: Value, name: Value) -> Value:
    item = _bag(rt, rt.to_s(bag)).get(rt.to_s(name))
    if item is None:
        raise _not_found(rt, f"the data bag '{rt.to_s(bag)}' has no item '{rt.to_s(name)}'")
    return rt.to_ruby(_sound(item))


def _sound(item: Json | FormatError) -> Json:
    if isinstance(item, FormatError):
        raise item
    return item


@SOURCES.singleton("decrypt")
def _decrypt(rt: ChefRuby, self: Value, value: Value, secret: Value, label: Value) -> Value:
    from trueup.chef.library.encrypted_values import DecryptionError, decrypt

    rt.learn_secret(rt.text(secret))
    try:
        plain = decrypt(rt.to_plain(value), RString(rt.text(secret)).to_bytes())
    except DecryptionError as error:
        message = f"cannot decrypt {rt.to_s(label)}: {error.message}"
        raise rt.error("Chef::EncryptedDataBagItem::DecryptionFailure", message) from None
    lines = (line for part in walk(plain) if isinstance(part, str) for line in part.splitlines())
    rt.learn_secret([plain, *(line for line in lines if len(line) >= _SHORTEST_SECRET_LINE)])
    return rt.to_ruby(plain)


@DATA_QUERY.helper("data_bag")
@SOURCES.singleton("ids")
def _data_bag(rt: ChefRuby, self: Value, bag: Value) -> Value:
    return rt.to_ruby(list(_bag(rt, rt.to_s(bag))))


@DATA_QUERY.helper("data_bag_item")
def _data_bag_item(rt: ChefRuby, self: Value, bag: Value, name: Value, secret: Value = None) -> Value:
    item = rt.send(rt.builtin("Chef::DataBagItem"), "load", bag, name)
    if not truthy(rt.send(item, "encrypted?")):
        return item
    return rt.send(rt.builtin("Chef::EncryptedDataBagItem"), "load", bag, name, secret)


@DATA_QUERY.helper("chef_vault_item")
def _vault_item(rt: ChefRuby, self: Value, bag: Value, name: Value) -> Value:
    is_vault = f"{rt.to_s(name)}_keys" in _bag(rt, rt.to_s(bag))
    if is_vault or not rt.node.read("chef-vault", "databag_fallback"):
        raise rt.unsupported("chef-vault, whose items are encrypted for the keys of Chef's clients,")
    return _data_bag_item(rt, self, bag, name)


@DATA_QUERY.helper("search")
def _search(
    rt: ChefRuby,
    self: Value,
    index: Value,
    query: Value = None,
    options: Value = None,
    *,
    block: Proc | None = None,
) -> Value:
    answer = _query(rt, self, index, query, options, block=block)
    return answer if block else answer[0]


@QUERY.method("search")
def _query(
    rt: ChefRuby,
    self: Value,
    index: Value,
    query: Value = None,
    options: Value = None,
    *,
    block: Proc | None = None,
) -> Value:
    """The rows, where they start, and how many there are; or with a block, each row in turn."""
    asked = rt.to_plain(rt.hash(options)) if options is not None else {}
    if unknown := sorted(set(asked) - {"filter_result", "rows", "start"}):
        raise rt.unsupported(f"the option '{unknown[0]}' of search")
    try:
        rows = _rows(
            rt, rt.to_s(index), "*:*" if query is None else rt.text(query), asked.get("filter_result")
        )
    except FormatError as error:
        if error.location:  # the fault is in a file, and not in the query
            raise
        raise rt.error(
            "Chef::Exceptions::InvalidSearchQuery",
            f"{error.message}; {error.hint}" if error.hint else error.message,
        ) from None
    start = asked.get("start") or 0
    if block:  # `rows` is then only the size of a page
        for row in rows[start:]:
            block.call(row)
        return True
    page = rows[start:][: asked.get("rows") if rt.is_a(self, "Chef::Search::Query") else None]
    return RArray([RArray(page), start, len(rows)])


def _rows(rt: ChefRuby, index: str, query: str, wanted: dict[str, Sequence[str]] | None) -> list[Value]:
    from trueup.chef.library import search_results

    if index == "node":
        return search_results.nodes(rt, query, wanted)
    if index == "client":
        raise rt.unsupported("searching for clients")
    if index in ("role", "environment"):
        return search_results.definitions(rt, index, query, wanted)
    return search_results.items(rt, index, map(_sound, _bag(rt, index).values()), query, wanted)


QUERY.method("initialize", private=True)(lambda rt, self, url=None: None)


@NODE.singleton("load")
def _load_node(rt: ChefRuby, self: Value, name: Value) -> Value:
    return _load(rt, self, RString("node"), name)


@SOURCES.singleton("load")
def _load(rt: ChefRuby, self: Value, index: Value, name: Value) -> Value:
    quoted = rt.to_s(name).replace("\\", "\\\\").replace('"', '\\"')
    for found in _rows(rt, rt.to_s(index), f'name:"{quoted}"', None):
        if rt.equal(rt.send(found, "name"), RString(rt.to_s(name))):
            return found
    raise _not_found(rt, f"there is no {rt.to_s(index)} named {rt.to_s(name)}")
