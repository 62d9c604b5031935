"""Questions that are put to this host's files: `which`, `systemd?`, and the service helpers."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from trueup.chef.library.mixins import Mixin
from trueup.host.commands import search_path
from trueup.ruby.kernel.environment import variables
from trueup.ruby.values import Proc, RArray, RString, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

HOST = Mixin()
SERVICES = Mixin()

_UNIT_FOLDERS = ("/etc", "/run", "/usr/lib", "/lib")
# Each init system: its question, and the program that shows it to be there.
_INIT_SYSTEMS = {
    "debian": ("debianrcd?", "/usr/sbin/update-rc.d"),
    "invokercd": ("invokercd?", "/usr/sbin/invoke-rc.d"),
    "upstart": ("upstart?", "/sbin/initctl"),
    "insserv": ("insserv?", "/sbin/insserv"),
    "redhat": ("redhatrcd?", "/sbin/chkconfig"),
}
_SCRIPTS = {
    "initd": "/etc/init.d/{}",
    "upstart": "/etc/init/{}.conf",
    "xinetd": "/etc/xinetd.d/{}",
    "etc_rcd": "/etc/rc.d/{}",
}


def _exists(rt: ChefRuby, path: str) -> bool:
    return rt.world.access(path, os.F_OK)


def _texts(rt: ChefRuby, value: Value) -> list[str]:
    return [rt.to_s(item) for item in (value if isinstance(value, RArray) else [value]) if item is not None]


@HOST.helper("where")
def _where(
    rt: ChefRuby,
    self: Value,
    *programs: Value,
    prepend_path: Value = None,
    extra_path: Value = None,
    block: Proc | None = None,
) -> RArray:
    folders = dict.fromkeys([*_texts(rt, prepend_path), *search_path(variables(rt)), *_texts(rt, extra_path)])
    paths = (f"{folder.rstrip('/')}/{rt.to_s(name).lstrip('/')}" for name in programs for folder in folders)
    found = (RString(path) for path in paths if rt.world.access(path, os.X_OK) and not os.path.isdir(path))
    return RArray(path for path in found if block is None or truthy(block.call(path)))


@HOST.helper("which")
def _which(
    rt: ChefRuby,
    self: Value,
    *programs: Value,
    prepend_path: Value = None,
    extra_path: Value = None,
    block: Proc | None = None,
) -> Value:
    found = _where(rt, self, *programs, prepend_path=prepend_path, extra_path=extra_path, block=block)
    return found[0] if found else False


@HOST.helper("systemd?")
def _is_systemd(rt: ChefRuby, self: Value, node: Value = None) -> bool:
    return rt.settings.automatic.get("init_package") == "systemd"


@HOST.helper("has_systemd_unit?")
def _has_unit(rt: ChefRuby, self: Value, unit: Value) -> bool:
    return any(_exists(rt, f"{folder}/systemd/system/{rt.to_s(unit)}") for folder in _UNIT_FOLDERS)


@HOST.helper("has_systemd_service_unit?")
def _has_service_unit(rt: ChefRuby, self: Value, name: Value) -> bool:
    return _has_unit(rt, self, RString(re.sub("@.*", "@", rt.to_s(name)) + ".service"))


@HOST.helper("reboot_pending?")
def _is_reboot_pending(rt: ChefRuby, self: Value) -> bool:
    return _exists(rt, "/var/run/reboot-required")


HOST.helper("default_paths", "sanitized_path")(lambda rt, self: RString(":".join(search_path(variables(rt)))))
HOST.helper("kitchen?")(lambda rt, self, node=None: "TEST_KITCHEN" in variables(rt))
HOST.helper("ci?")(lambda rt, self, node=None: "CI" in variables(rt))
HOST.helper("file_exist?")(lambda rt, self, path: _exists(rt, rt.absolute(rt.to_s(path))))
HOST.helper("includes_recipe?", "include_recipe?")(
    lambda rt, self, name, node=None: rt.send(rt.node if node is None else node, "recipe?", name)
)


def _declare_init_system(question: str, program: str) -> None:
    SERVICES.helper(question)(lambda rt, self: _exists(rt, program))


for _question, _program in _INIT_SYSTEMS.values():
    _declare_init_system(_question, _program)


@SERVICES.helper("service_resource_providers")
def _providers(rt: ChefRuby, self: Value) -> RArray:
    names = [name for name, (_, program) in _INIT_SYSTEMS.items() if _exists(rt, program)]
    return RArray(map(symbol, names + ["systemd"] * _is_systemd(rt, self)))


@SERVICES.helper("service_script_exist?")
def _has_script(rt: ChefRuby, self: Value, kind: Value, name: Value) -> bool:
    if rt.name(kind) == "systemd":
        is_unit = _has_service_unit(rt, self, name) or _has_unit(rt, self, name)
        return is_unit or _has_script(rt, self, symbol("initd"), name)
    if rt.name(kind) not in _SCRIPTS:
        raise rt.error("ArgumentError", f"the kind of a service's script is systemd, {', '.join(_SCRIPTS)}")
    return _exists(rt, _SCRIPTS[rt.name(kind)].format(rt.to_s(name)))


@SERVICES.helper("config_for_service")
def _scripts(rt: ChefRuby, self: Value, name: Value) -> RArray:
    return RArray(kind for kind in map(symbol, (*_SCRIPTS, "systemd")) if _has_script(rt, self, kind, name))
