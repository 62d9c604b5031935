"""The native half of the class `Augeas`, which stands in for the gem of that name."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from ctypes import byref, c_char_p

from trueup.host import augeas
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.rubynode.interpreter import NodeRuby
from trueup.ruby.methods import Methods
from trueup.ruby.values import RObject

TREE = Methods()

# They change only the tree in memory.
_PLAIN_FUNCTIONS = frozenset(
    {"cp", "defvar", "insert", "load", "mv", "rename", "rm", "set", "setm", "text_retrieve", "text_store"}
)


class Tree(RObject):
    class_name = "Trueup::AugeasTree"

    def __init__(self, root: str, load_path: str, flags: int) -> None:
        self.root = root.rstrip("/")
        self._tree: augeas.Augeas | None = augeas.Augeas(root, load_path, flags)

    def use(self, rt: NodeRuby, action: Callable[[augeas.Augeas], Value]) -> Value:
        if self._tree is None:
            raise rt.error("Augeas::Error", "this Augeas tree has been closed")
        try:
            return rt.to_ruby(action(self._tree))
        except TrueupError as error:
            raise rt.error("Augeas::Error", error.message) from None

    def close(self) -> None:
        if self._tree:
            self._tree.__exit__()
        self._tree = None


@TREE.singleton("available?")
def is_available(rt: NodeRuby, self: Value) -> bool:
    return augeas.is_installed()


@TREE.singleton("new")
def new(rt: NodeRuby, self: Value, root: Value, load_path: Value, flags: Value) -> Tree:
    lenses = (os.path.join(lib, "augeas", "lenses") for lib in rt.surroundings.lib_dirs)
    folders = filter(None, [rt.to_s(load_path), *filter(os.path.isdir, lenses)])
    return Tree(rt.to_s(root) or "/", ":".join(folders), rt.integer(flags))


@TREE.method("call")
def call(rt: NodeRuby, self: Tree, function: Value, *arguments: Value) -> Value:
    name = rt.name(function)
    if name not in _PLAIN_FUNCTIONS:
        raise rt.unsupported(f"the method Augeas#{name}")
    rt.host.save()
    return self.use(rt, lambda tree: tree.call(name, *map(rt.to_puppet, arguments)))


@TREE.method("get")
def get(rt: NodeRuby, self: Tree, path: Value) -> Value:
    return self.use(rt, lambda tree: tree.get(rt.text(path)))


@TREE.method("match")
def match(rt: NodeRuby, self: Tree, path: Value) -> Value:
    return self.use(rt, lambda tree: tree.match(rt.text(path)))


@TREE.method("label")
def label(rt: NodeRuby, self: Tree, path: Value) -> Value:
    found = c_char_p()
    self.use(rt, lambda tree: tree.call("label", rt.text(path), byref(found)))
    return rt.to_ruby(found.value and found.value.decode(errors="surrogateescape"))


@TREE.method("defnode")
def define_node(rt: NodeRuby, self: Tree, name: Value, path: Value, value: Value) -> None:
    self.use(rt, lambda tree: tree.define_node(rt.text(name), rt.text(path), rt.to_puppet(value)))


@TREE.method("save")
def save(rt: NodeRuby, self: Tree) -> None:
    """A rehearsal tells which files would change, so that each is first permitted, checked and backed up."""
    mode = rt.to_puppet(self.use(rt, lambda tree: tree.get("/augeas/save")))
    for node in rt.to_puppet(self.use(rt, _rehearse)) if mode != "noop" else ():
        path = self.root + re.sub(r"\\(.)", r"\1", node.removeprefix("/files"))
        rt.host.permit("write", path)
        with locate(path, follow=True) as entry:  # refuses a planted link, which Augeas would follow
            if context := rt.surroundings.context:
                context.backups.keep(entry)
    self.use(rt, lambda tree: tree.call("save"))


@TREE.method("close")
def close(rt: NodeRuby, self: Tree) -> None:
    self.close()


def _rehearse(tree: augeas.Augeas) -> list[str | None]:
    mode = tree.get("/augeas/save")
    tree.call("set", "/augeas/save", "noop")
    try:
        tree.call("save")
    finally:
        tree.call("set", "/augeas/save", mode)
    return [tree.get(event) for event in tree.match("/augeas/events/saved")]
