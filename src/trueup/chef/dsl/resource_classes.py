"""What the body of a custom resource may say, besides its properties."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from trueup.chef.dsl.ivars import declare_accessors, ivars
from trueup.ruby import procs
from trueup.ruby.errors import current_places
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.values import UNSET, Proc, RArray, RHash, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

RESOURCE_CLASS = Methods()

declare_accessors(
    RESOURCE_CLASS.singleton,
    *("description", "introduced", "examples", "deprecated", "skip_docs", "default_description"),
    *("preview_resource", "target_mode", "chef_version_for_provides"),
)
RESOURCE_CLASS.singleton("node")(lambda rt, self: rt.node)
RESOURCE_CLASS.singleton("run_context")(lambda rt, self: rt.root)
RESOURCE_CLASS.singleton("resource_for_node")(
    lambda rt, self, name, node: rt.handlers.resource_class(rt.name(name))
)


@RESOURCE_CLASS.singleton("provides")
def _provides(
    rt: ChefRuby, self: RModule, name: Value, options: Value = None, *, block: Proc | None = None
) -> None:
    kind = rt.kinds[self]
    kind.name = kind.name or rt.name(name)
    filters = RHash({symbol("chef_version"): ivars(self).get("@chef_version_for_provides")})
    filters.table.update({} if options is None else rt.hash(options).table)
    rt.handlers.provide(self, rt.name(name), filters, block)


@RESOURCE_CLASS.singleton("resource_name", "resource_name=")
def _resource_name(rt: ChefRuby, self: RModule, name: Value = None) -> Value:
    if name is not None:
        rt.kinds[self].name = rt.name(name)
        rt.handlers.answer_to(self, rt.name(name))
    return next((symbol(kind.name) for kind in rt.kinds.along(self) if kind.name), None)


@RESOURCE_CLASS.singleton("unified_mode")
def _unified_mode(rt: ChefRuby, self: RModule, flag: Value = None) -> bool:
    if flag is not None:
        rt.kinds[self].is_unified = truthy(flag)
    return rt.kinds[self].is_unified


@RESOURCE_CLASS.singleton("allowed_actions", "allowed_actions=", "actions", "actions=")
def _allowed_actions(rt: ChefRuby, self: RModule, *names: Value) -> RArray:
    rt.kinds[self].actions += map(rt.name, rt.flattened(names))
    return RArray(map(symbol, rt.kinds.actions(self)))


@RESOURCE_CLASS.singleton("default_action", "default_action=")
def _default_action(rt: ChefRuby, self: RModule, names: Value = UNSET) -> RArray:
    if names is not UNSET:
        rt.kinds[self].default_actions = [rt.name(each) for each in rt.listed(names)]
        _allowed_actions(rt, self, names)
    return RArray(map(symbol, rt.kinds.default_actions(self)))


@RESOURCE_CLASS.singleton("action")
def _action(rt: ChefRuby, self: RModule, name: Value, *, description: Value = None, block: Proc) -> None:
    """The first action is the default one."""
    rt.send(_action_class(rt, self), "action", name, block=block)
    _allowed_actions(rt, self, name)
    if rt.kinds.default_actions(self) == ["nothing"]:
        _default_action(rt, self, name)


@RESOURCE_CLASS.singleton("action_class", "declare_action_class")
def _action_class(rt: ChefRuby, self: RModule, *, block: Proc | None = None) -> RModule:
    kind = rt.kinds[self]
    if kind.action_class is None:
        kind.action_class = rt.new_class(
            rt.kinds.action_class(self) or rt.builtin("Chef::Resource::ActionClass")
        )
        ivars(kind.action_class)["@resource_class"] = self
    if block:
        procs.class_exec(rt, block, kind.action_class, kind.action_class)
    return kind.action_class


@RESOURCE_CLASS.singleton("load_current_value")
def _load_current_value(rt: ChefRuby, self: RModule, *, block: Proc) -> None:
    self.define("load_current_value!", procs.method_from_proc(rt, self, "load_current_value!", block))


@RESOURCE_CLASS.singleton("use")
def use_partial(rt: ChefRuby, self: RModule, partial: Value) -> None:
    """Beside the file that says so, or beside the resource that is using that file."""
    folder, name = os.path.split(rt.to_s(partial))
    relative = os.path.join(folder, f"_{name.removeprefix('_').removesuffix('.rb')}.rb")
    for file, _, _ in current_places():
        if os.path.isfile(path := os.path.normpath(os.path.join(os.path.dirname(file), relative))):
            rt.run_file(path, self)
            return
    raise rt.error("LoadError", f"there is no partial {relative}")
