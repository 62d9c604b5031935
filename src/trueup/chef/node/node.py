"""Chef::Node. It is also what `node.attributes` gives."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from trueup.chef.node import mash
from trueup.chef.node.merging import DEFAULTS, LEVELS, OVERRIDES, by_precedence, merge_all
from trueup.chef.ohai.omissions import OMITTED
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RHash, RObject, RString, Value, symbol

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

NODE = Methods()
WRITER = Methods()


class Node(RObject):
    class_name = "Chef::Node"

    def __init__(self, rt: ChefRuby, name: str, environment: str, automatic: Mapping[str, Any]) -> None:
        self._rt = rt
        self.name = name
        self.environment = environment
        self.run_list: Sequence[str] = ()
        self.run_state = RHash()
        self._levels: dict[str, RHash] = {level: mash.as_writable(rt, RHash()) for level in LEVELS}
        self._automatic = automatic
        self._asked: set[str] = set()  # the keys for which `_automatic` has been consulted
        self._merged: dict[Hashable, Value] = {}
        self._merged_at = -1

    def level(self, name: str) -> RHash:
        if name == "automatic":
            for key in self._automatic:
                self._ask(key)
        return self._levels[name]

    def assign(self, level: str, *layers: Mapping[str, Any]) -> None:
        """Merges plain values into a level, each over those before it."""
        rt = self._rt
        given = [mash.as_mash(rt, rt.to_ruby(dict(layer))) for layer in layers]
        rt.send(self._levels[level], "update", merge_all([self._levels[level], *given], join_arrays=True))

    def lookup(self, path: Sequence[Value]) -> Value:
        """The merged and read-only value, or UNSET."""
        if not path:
            keys = dict.fromkeys(key for level in LEVELS for key in self.level(level).table)
            whole = mash.as_read_only(self._rt, RHash())
            whole.table.update({key: self._top(key) for key in keys})
            return whole
        return mash.dig(self._top(mash.key_of(path[0])), path[1:])

    def read(self, *path: str) -> Any:
        """A plain value, or None."""
        value = self.lookup([RString(key) for key in path])
        return None if value is UNSET else self._rt.to_plain(value)

    def combined(self, levels: Sequence[str]) -> Value:
        return merge_all([self._levels[level] for level in levels], join_arrays=True)

    def reload_automatic(self) -> None:
        if reload := getattr(self._automatic, "reload", None):
            reload()
        for key in self._asked:
            if key in self._automatic:
                self._levels["automatic"].table.pop(key, None)
        self._asked.clear()
        self._rt.attribute_edits += 1

    def note_recipe(self, name: str) -> None:
        if name not in (self.read("recipes") or ()):
            self.assign("automatic", {"recipes": [name]})

    def summary(self) -> dict[str, Any]:
        """What a Chef server would keep of it, without Ohai's attributes."""
        groups = {"default": DEFAULTS, "normal": ("normal",), "override": OVERRIDES}
        return {
            "name": self.name,
            "chef_environment": self.environment,
            "run_list": list(self.run_list),
            "recipes": self.read("recipes"),
            "roles": self.read("roles"),
            **{name: self._rt.to_json(self.combined(levels)) for name, levels in groups.items()},
        }

    def _top(self, key: Hashable) -> Value:
        if self._merged_at != self._rt.attribute_edits:
            self._merged, self._merged_at = {}, self._rt.attribute_edits
        if key not in self._merged:
            if isinstance(key, str):
                self._ask(key)
            value = by_precedence(lambda level: self._levels[level].table.get(key, UNSET))
            self._merged[key] = mash.as_read_only(self._rt, value)
            for path, keys in OMITTED.get(str(key), {}).items() if self is self._rt.node else ():
                mash.refuse_keys(self._rt, self._merged[key], path.split(), keys.split(), str(key))
        return self._merged[key]

    def _ask(self, key: str) -> None:
        table = self._levels["automatic"].table
        if key not in self._asked and key not in table:
            self._asked.add(key)
            if key in self._automatic:
                table[key] = mash.as_writable(self._rt, self._rt.to_ruby(self._automatic[key]))


class _Writer(RObject):
    """Gathers the keys of `default_unless['a']['b'] = 1`, to act once the value comes."""

    class_name = "Chef::Node::Writer"

    def __init__(self, write: Callable[..., Value], path: tuple[Value, ...] = ()) -> None:
        self.write = write
        self.path = path


WRITER.method("[]")(lambda rt, self, key: _Writer(self.write, (*self.path, key)))
WRITER.method("[]=")(lambda rt, self, key, value: self.write(*self.path, key, value))


def _declare_level(level: str, *names: str) -> None:
    NODE.method(*names)(lambda rt, self: self.level(level))

    @NODE.method(*(f"{name}=" for name in names))
    def replace(rt: ChefRuby, self: Node, values: Value) -> None:
        rt.send(self.level(level), "replace", mash.as_writable(rt, rt.hash(values)))


def _declare_writer(name: str, level: str, *, unless_set: bool = False, clears: Sequence[str] = ()) -> None:
    @NODE.method(name)
    def writer(rt: ChefRuby, self: Node, *args: Value) -> Value:
        if not args:
            return _Writer(lambda *given: writer(rt, self, *given))
        if unless_set and mash.dig(self.level(level), args[:-1]) not in (UNSET, None):
            return None
        for other in clears:
            mash.unlink(rt, self.level(other), *args[:-1])
        return mash.write(rt, self.level(level), *args)


def _declare_remover(name: str, levels: Sequence[str]) -> None:
    @NODE.method(name)
    def remove(rt: ChefRuby, self: Node, key: Value, *rest: Value) -> Value:
        path = (key, *rest)
        old = (
            self.lookup(path)
            if name == "rm"
            else mash.as_read_only(rt, mash.dig(self.combined(levels), path))
        )
        for level in levels:
            mash.unlink(rt, self.level(level), *path)
        return None if old is UNSET else old


for _level in LEVELS:
    _declare_level(_level, _level, f"{_level}_attrs")
for _level in ("default", "normal", "override"):
    _declare_writer(f"{_level}!", _level)
    _declare_writer(f"{_level}_unless", _level, unless_set=True)
_declare_level("normal", "set")
_declare_writer("set_unless", "normal", unless_set=True)
_declare_writer("force_default!", "force_default", clears=DEFAULTS)
_declare_writer("force_override!", "force_override", clears=OVERRIDES)
_declare_remover("rm", (*DEFAULTS, "normal", *OVERRIDES))
_declare_remover("rm_default", DEFAULTS)
_declare_remover("rm_normal", ("normal",))
_declare_remover("rm_override", OVERRIDES)

NODE.singleton("new")(lambda rt, self: rt.found_node({}))
NODE.method("node", "attributes", "attribute")(lambda rt, self: self)
NODE.method("run_state")(lambda rt, self: self.run_state)
NODE.method("run_context")(lambda rt, self: rt.root)
NODE.method("policy_name", "policy_group")(lambda rt, self: None)
NODE.method("to_s", "inspect")(lambda rt, self: RString(f"node[{self.name}]"))
NODE.method("exist?", "attribute?", "key?", "has_key?", "include?", "member?")(
    lambda rt, self, *path: self.lookup(path) is not UNSET
)
NODE.method("read!")(mash.read_or_fail)
NODE.method("write", "write!")(
    lambda rt, self, level, *args: mash.write(rt, rt.send(self, rt.name(level)), *args)
)
NODE.method("unlink")(lambda rt, self, level, *path: mash.unlink(rt, rt.send(self, rt.name(level)), *path))
NODE.method("combined_default")(lambda rt, self: mash.as_read_only(rt, self.combined(DEFAULTS)))
NODE.method("combined_override")(lambda rt, self: mash.as_read_only(rt, self.combined(OVERRIDES)))
NODE.method("role?")(lambda rt, self, name: rt.to_s(name) in (self.read("roles") or ()))
NODE.method("recipe?")(lambda rt, self, name: rt.to_s(name) in (self.read("recipes") or ()))
NODE.method("run_list?")(lambda rt, self, item: rt.send(rt.send(self, "run_list"), "include?", item))
NODE.method("each_attribute")(lambda rt, self, *, block: rt.send(self.lookup(()), "each", block=block))
NODE.method("to_json")(lambda rt, self, *args: rt.send(rt.to_ruby(self.summary()), "to_json", *args))
NODE.method("from_file")(lambda rt, self, path: rt.run_file(rt.text(path), self))


@NODE.method("name")
def _name(rt: ChefRuby, self: Node, name: Value = None) -> RString:
    self.name = self.name if name is None else rt.text(name)
    return RString(self.name)


@NODE.method("chef_environment", "environment", "chef_environment=")
def _environment(rt: ChefRuby, self: Node, name: Value = None) -> RString:
    self.environment = self.environment if name is None else rt.text(name)
    return RString(self.environment)


@NODE.method("[]", "read", "dig", "merged_attributes")
def _read(rt: ChefRuby, self: Node, *path: Value) -> Value:
    value = self.lookup(path)
    if isinstance(value, RString) and [*map(mash.key_of, path)] == ["platform_version"]:
        return rt.send(rt.builtin("Chef::VersionString"), "new", value)
    return None if value is UNSET else rt.evaluated(value)


@NODE.method("fetch")
def _fetch(rt: ChefRuby, self: Node, key: Value, *fallback: Value, block: Proc | None = None) -> Value:
    if self.lookup([key]) is UNSET:
        return rt.send(RHash(), "fetch", key, *fallback, block=block)
    return _read(rt, self, key)


@NODE.method("[]=")
def _refuse_write(rt: ChefRuby, self: Node, key: Value, value: Value) -> None:
    raise rt.read_only_error()


@NODE.method("run_list", "primary_runlist")
def _run_list(rt: ChefRuby, self: Node) -> Value:
    return rt.send(rt.builtin("Chef::RunList"), "new", *map(RString, self.run_list))


@NODE.method("debug_value")
def _debug_value(rt: ChefRuby, self: Node, *path: Value) -> Value:
    found = {level: mash.dig(self.level(level), path) for level in LEVELS}
    return rt.to_ruby(
        [[level, symbol("not_present") if each is UNSET else each] for level, each in found.items()]
    )


@NODE.method("tags")
def _tags(rt: ChefRuby, self: Node) -> RArray:
    normal = self.level("normal")
    if not isinstance(normal.table.get("tags"), RArray):
        mash.write(rt, normal, RString("tags"), RArray(rt.listed(normal.table.get("tags"))))
    tags: RArray = normal.table["tags"]
    return tags


@NODE.method("tag")
def _tag(rt: ChefRuby, self: Node, *names: Value) -> Value:
    wanted = rt.to_ruby([rt.to_s(name) for name in names])
    return rt.send(_tags(rt, self), "replace", rt.send(_tags(rt, self), "|", wanted))


@NODE.method("untag")
def _untag(rt: ChefRuby, self: Node, *names: Value) -> Value:
    unwanted = set(map(rt.to_s, names))
    return rt.send(_tags(rt, self), "delete_if", block=Proc(lambda tag: rt.to_s(tag) in unwanted))


@NODE.method("include_attribute")
def _include_attribute(rt: ChefRuby, self: Node, *names: Value) -> bool:
    for name in rt.flattened(names):
        rt.loader.include_attribute(rt.to_s(name))
    return True


@NODE.method("save")
def _save(rt: ChefRuby, self: Node) -> Node:
    rt.log("info", "node.save does nothing: the node is reported at the end of the run")
    return self


@NODE.method("method_missing", private=True, forwards=True)
def _as_hash(rt: ChefRuby, self: Node, name: Value, *args: Value, block: Proc | None = None) -> Value:
    word = rt.name(name)
    if not rt.responds_to(RHash(), word):
        raise rt.error("NoMethodError", f"the node has no method `{word}`; an attribute is node['{word}']")
    return rt.send(self.lookup(()), word, *args, block=block)
