"""Hashes to which a Symbol and its String are one key: Mash, and the node's writable and read-only kinds."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from trueup.chef.node.merging import merged
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RHash, RString, Symbol, Value, symbol, to_key

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

MASH = Methods()
PATHS = Methods()
WRITABLE = Methods()
WRITABLE_ARRAY = Methods()
READ_ONLY = Methods()
READ_ONLY_ARRAY = Methods()
DEEP_MERGE = Methods()

WRITABLE_CLASSES = ("Chef::Node::VividMash", "Chef::Node::AttrArray")
READ_ONLY_CLASSES = ("Chef::Node::ImmutableMash", "Chef::Node::ImmutableArray")
_EDITS = ("clear", "compact!", "delete_if", "filter!", "keep_if", "reject!", "replace", "select!", "shift")
_HASH_EDITS = (*_EDITS, "transform_keys!", "transform_values!")
_ARRAY_EDITS = (
    *(*_EDITS, "<<", "[]=", "append", "collect!", "concat", "delete", "delete_at", "fill", "flatten!"),
    *("insert", "map!", "pop", "prepend", "push", "reverse!", "rotate!", "shuffle!", "slice!", "sort!"),
    *("sort_by!", "uniq!", "unshift"),
)


def key_of(key: Value) -> Hashable:
    return key.name if type(key) is Symbol else to_key(key)


def _rebuilt(rt: ChefRuby, value: Value, classes: Sequence[str], inner: Callable[[Value], Value]) -> Value:
    made: RHash | RArray
    if isinstance(value, RHash):
        items = value.table.items()
        made = RHash({key.name if type(key) is Symbol else key: inner(item) for key, item in items})
    else:
        made = RArray(map(inner, value))
    name = classes[isinstance(made, RArray)]
    made.cls = None if name in ("Hash", "Array") else rt.builtin(name)
    return made


def as_mash(rt: ChefRuby, value: Value) -> Value:
    if isinstance(value, RArray) or (isinstance(value, RHash) and not rt.is_a(value, "Mash")):
        return _rebuilt(rt, value, ("Mash", "Array"), partial(as_mash, rt))
    return value


def as_writable(rt: ChefRuby, value: Value) -> Value:
    if isinstance(value, RHash | RArray) and rt.class_of(value).name not in WRITABLE_CLASSES:
        return _rebuilt(rt, value, WRITABLE_CLASSES, partial(as_writable, rt))
    return value


def as_read_only(rt: ChefRuby, value: Value) -> Value:
    if isinstance(value, RHash | RArray):
        value = _rebuilt(rt, value, READ_ONLY_CLASSES, partial(as_read_only, rt))
    elif isinstance(value, RString):
        value = value.duplicate()
    else:
        return value
    value.frozen = True
    return value


def thawed(rt: ChefRuby, value: Value, hash_class: str = "Hash") -> Value:
    """A deep copy that may be changed."""
    if isinstance(value, RHash | RArray):
        return _rebuilt(rt, value, (hash_class, "Array"), lambda item: thawed(rt, item, hash_class))
    return rt.send(value, "dup") if isinstance(value, RString) else value


def dig(value: Value, path: Sequence[Value]) -> Value:
    """UNSET if the path leads nowhere."""
    for key in path:
        if isinstance(value, RHash):
            value = _entry(value, key)
        elif isinstance(value, RArray) and type(key) is int and -len(value) <= key < len(value):
            value = value[key]
        else:
            return UNSET
    return value


def _entry(holder: RHash, key: Value) -> Value:
    if key_of(key) not in holder.table and holder.frozen and holder.default_proc:
        holder.default_proc.call(holder, key)  # see `refuse_keys`
    return holder.table.get(key_of(key), UNSET)


def refuse_keys(rt: ChefRuby, value: Value, path: Sequence[str], keys: Sequence[str], label: str) -> None:
    """Makes it an error to read these keys where the read-only hashes at the path lack them."""
    if path:
        items = value.table.items() if isinstance(value, RHash) else enumerate(rt.listed(value))
        for key, item in items:
            if path[0] in ("*", key):
                refuse_keys(rt, item, path[1:], keys, f"{label}.{key}")
    elif isinstance(value, RHash):

        def refuse(holder: RHash, key: Value) -> None:
            if key_of(key) in keys:
                raise rt.unsupported_here(f"Ohai's attribute '{label}.{key_of(key)}'")

        value.default_proc = Proc(refuse)


def _inherited(
    rt: ChefRuby, owner: str, name: str, self: Value, *args: Value, block: Proc | None = None
) -> Value:
    method = rt.builtin(owner).find_method(name)
    assert method
    return method.invoke(rt, self, args, block)


def _spelled(key: Value) -> Value:
    return RString(key.name) if type(key) is Symbol else key


@MASH.method("initialize", private=True)
def _initialize(rt: ChefRuby, self: RHash, source: Value = None) -> None:
    if isinstance(source, RHash):
        _update(rt, self, source)
    else:
        self.default = source


MASH.singleton("from_hash")(lambda rt, self, source: rt.send(self, "new", source))
MASH.method("stringify_keys!")(lambda rt, self: self)
MASH.method("to_hash")(lambda rt, self: RHash(dict(self.table)))


def _with_keys(name: str, count: int | None) -> None:
    """Declares Hash's method again, with the first `count` arguments, or all, as keys."""

    @MASH.method(name)
    def method(rt: ChefRuby, self: RHash, *args: Value, block: Proc | None = None) -> Value:
        keys = [_spelled(key) for key in args[:count]]
        return _inherited(rt, "Hash", name, self, *keys, *args[len(keys) :], block=block)


for _name in ("[]", "dig", "fetch", "delete", "key?", "has_key?", "include?", "member?"):
    _with_keys(_name, 1)
for _name in ("values_at", "fetch_values", "except", "slice"):
    _with_keys(_name, None)


@MASH.method("[]=", "store")
def _store(rt: ChefRuby, self: RHash, key: Value, value: Value) -> Value:
    rt.check_frozen(self)
    self.table[key_of(key)] = as_mash(rt, value)
    return value


@MASH.method("update", "merge!")
def _update(rt: ChefRuby, self: RHash, *others: Value, block: Proc | None = None) -> RHash:
    for key, value in [pair for other in others for pair in rt.hash(other).pairs()]:
        old = self.table.get(key_of(key), UNSET)
        rt.send(self, "[]=", key, block.call(key, old, value) if block and old is not UNSET else value)
    return self


@MASH.method("merge")
def _merge(rt: ChefRuby, self: RHash, *others: Value, block: Proc | None = None) -> RHash:
    return _update(rt, rt.send(self, "dup"), *others, block=block)


@MASH.method("symbolize_keys")
def _symbolize_keys(rt: ChefRuby, self: RHash) -> RHash:
    return RHash({symbol(key) if isinstance(key, str) else key: item for key, item in self.table.items()})


@PATHS.method("read", "dig")
def _read(rt: ChefRuby, self: RHash, *path: Value) -> Value:
    value = dig(self, path)
    return None if value is UNSET else rt.evaluated(value)


@PATHS.method("read!")
def read_or_fail(rt: ChefRuby, self: Value, *path: Value) -> Value:
    if not rt.send(self, "exist?", *path):
        raise rt.error("Chef::Exceptions::NoSuchAttribute", ".".join(map(rt.to_s, path)))
    return rt.send(self, "read", *path)


PATHS.method("exist?")(lambda rt, self, *path: dig(self, path) is not UNSET)
PATHS.method("attribute?")(lambda rt, self, key: key_of(key) in self.table)


@WRITABLE.method("[]")
def _vivify(rt: ChefRuby, self: RHash, key: Value) -> Value:
    if key_of(key) not in self.table:
        _write_key(rt, self, key, RHash())
    return self.table[key_of(key)]


@WRITABLE.method("[]=", "store")
def _write_key(rt: ChefRuby, self: RHash, key: Value, value: Value) -> Value:
    rt.attribute_edits += 1
    self.table[key_of(key)] = as_writable(rt, value)
    return value


@WRITABLE.method("write", "write!")
def write(rt: ChefRuby, self: Value, key: Value, *rest: Value, block: Proc | None = None) -> Value:
    """Makes whatever is in the way a hash."""
    *path, value = (key, *rest, block.call()) if block else (key, *rest)
    for step, following in pairwise(path):
        inner = dig(self, [step])
        if not (isinstance(inner, RHash) or (isinstance(inner, RArray) and type(following) is int)):
            rt.send(self, "[]=", step, RHash())
        self = dig(self, [step])
    return rt.send(self, "[]=", path[-1], value)


@WRITABLE.method("unlink")
def unlink(rt: ChefRuby, self: RHash, key: Value, *rest: Value) -> Value:
    *path, last = key, *rest
    holder = dig(self, path)
    return rt.send(holder, "delete", last) if isinstance(holder, RHash | RArray) else None


def _noting_edit(table: Methods, owner: str, name: str) -> None:
    @table.method(name)
    def edit(rt: ChefRuby, self: Value, *args: Value, block: Proc | None = None) -> Value:
        result = _inherited(rt, owner, name, self, *args, block=block)
        rt.attribute_edits += 1
        return result


for _name in (*_HASH_EDITS, "delete"):
    _noting_edit(WRITABLE, "Mash", _name)
for _name in _ARRAY_EDITS:
    _noting_edit(WRITABLE_ARRAY, "Array", _name)


@READ_ONLY.method("[]")
def _evaluated_value(rt: ChefRuby, self: RHash, key: Value) -> Value:
    return _read(rt, self, key)


@READ_ONLY_ARRAY.method("[]")
def _evaluated_item(rt: ChefRuby, self: RArray, *args: Value) -> Value:
    return rt.evaluated(_inherited(rt, "Array", "[]", self, *args))


READ_ONLY.method("to_h", "to_hash")(
    lambda rt, self, *, block=None: _inherited(rt, "Hash", "to_h", thawed(rt, self), block=block)
)
READ_ONLY_ARRAY.method("to_a", "to_array")(lambda rt, self: thawed(rt, self, "Hash"))
for _table in (WRITABLE, WRITABLE_ARRAY, READ_ONLY, READ_ONLY_ARRAY):
    _table.method("dup")(lambda rt, self: thawed(rt, self, "Mash"))
    _table.method("to_yaml")(lambda rt, self, *options: rt.send(thawed(rt, self), "to_yaml", *options))


def _in_place(rt: ChefRuby, target: Value, result: Value) -> Value:
    return (
        rt.send(target, "update", result)
        if isinstance(target, RHash) and isinstance(result, RHash)
        else result
    )


def _alike(rt: ChefRuby, lower: Value, higher: Value, *, join_arrays: bool) -> Value:
    """Merges, and gives a Mash if the lower is one."""
    if not rt.is_a(lower, "Mash"):
        return merged(lower, higher, join_arrays=join_arrays)
    return thawed(rt, merged(lower, as_mash(rt, higher), join_arrays=join_arrays), "Mash")


DEEP_MERGE.function("merge")(
    lambda rt, self, low, high: _alike(rt, as_mash(rt, low or RHash()), high or RHash(), join_arrays=True)
)
DEEP_MERGE.function("deep_merge")(lambda rt, self, high, low: _alike(rt, low, high, join_arrays=True))
DEEP_MERGE.function("deep_merge!")(
    lambda rt, self, high, low: _in_place(rt, low, _alike(rt, low, high, join_arrays=True))
)
DEEP_MERGE.function("hash_only_merge")(lambda rt, self, low, high: _alike(rt, low, high, join_arrays=False))
DEEP_MERGE.function("hash_only_merge!")(
    lambda rt, self, low, high: _in_place(rt, low, _alike(rt, low, high, join_arrays=False))
)
