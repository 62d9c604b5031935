"""The built-in types by name. A declaration is imported when it is first asked for."""

from __future__ import annotations

import importlib

from trueup.resources.resource import Resource

# Each is "module:Class" under `trueup.resources.types`.
_PUPPET_TYPES = {
    "augeas": "augeas.declaration:Augeas",
    "cron": "cron.declaration:Cron",
    "exec": "exec.declaration:Exec",
    "file": "file.declaration:File",
    "filebucket": "filebucket:Filebucket",
    "group": "group.declaration:Group",
    "host": "host.declaration:Host",
    "mount": "mount.declaration:Mount",
    "notify": "notify:Notify",
    "package": "package.declaration:Package",
    "resources": "resources:Resources",
    "schedule": "schedule:Schedule",
    "scheduled_task": "unprovided:ScheduledTask",
    "selboolean": "selboolean:Selboolean",
    "selmodule": "unprovided:Selmodule",
    "service": "service.declaration:Service",
    "ssh_authorized_key": "ssh_authorized_key.declaration:SshAuthorizedKey",
    "sshkey": "sshkey.declaration:Sshkey",
    "stage": "stage:Stage",
    "tidy": "tidy.declaration:Tidy",
    "user": "user.declaration:User",
    "yumrepo": "yumrepo.declaration:Yumrepo",
    "zfs": "unprovided:Zfs",
    "zone": "unprovided:Zone",
    "zpool": "unprovided:Zpool",
}
# In Puppet these come from the stdlib, concat and inifile modules. Ours take the place of their Ruby.
_MODULE_TYPES = {
    "anchor": "anchor:Anchor",
    "concat_file": "concat.declaration:ConcatFile",
    "concat_fragment": "concat.declaration:ConcatFragment",
    "file_line": "file_line.declaration:FileLine",
    "ini_setting": "ini.declaration:IniSetting",
    "ini_subsetting": "ini.declaration:IniSubsetting",
}


def builtin_names() -> list[str]:
    return sorted([*_PUPPET_TYPES, *_MODULE_TYPES])


def comes_from_module(name: str) -> bool:
    """Whether Puppet knows this built-in type only when a module provides it."""
    return name in _MODULE_TYPES


def builtin_type(name: str) -> type[Resource] | None:
    """`name` is in lower case."""
    place = _PUPPET_TYPES.get(name) or _MODULE_TYPES.get(name)
    if place is None:
        return None
    module, _, class_name = place.partition(":")
    declaration: type[Resource] = getattr(
        importlib.import_module(f"trueup.resources.types.{module}"), class_name
    )
    return declaration
