"""The `resources` type."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from trueup.host.files import read_file
from trueup.resources.attributes import Namevar, Parameter
from trueup.resources.kinds import Flag, Integer, ListOf, Text
from trueup.resources.resource import InvalidResource, Resource

if TYPE_CHECKING:
    from trueup.resources.context import Context

_VITAL_USERS = frozenset({"root", "nobody", "bin", "noaccess", "daemon", "sys"})
_FALLBACK_LAST_SYSTEM_UID = 499


class Resources(Resource):
    """Removes every resource of one type that the catalog does not manage.

    The removals take this resource's metaparameters, so `noop => true` shows what would go.
    """

    name = Namevar(Text, "The type, which must take `ensure => absent` and be able to list its resources.")
    purge = Parameter(Flag, "Whether to remove them.", default=False)
    unless_system_user = Parameter(
        Integer | Flag,
        "Spares users up to this uid; if true, those below UID_MIN in /etc/login.defs.",
        default=True,
    )
    unless_uid = Parameter(ListOf(Integer), "Spares the users with these uids.")

    def generate(self, context: Context) -> Iterator[Resource]:
        if not self.purge:
            return
        type_name = self.name.lower()
        managed = {resource.identity() for resource in context.neighbours.of_type(type_name)}
        last_system_uid = self._last_system_uid() if type_name == "user" else -1
        for found in context.neighbours.instances(type_name):
            if not _can_be_absent(found):
                raise InvalidResource(f"the type {type_name} has no ensure => absent, so it cannot be purged")
            spared = type_name == "user" and self._spares(found, last_system_uid)
            if not spared and found.identity() not in managed:
                yield found.for_removal()

    def _spares(self, user: Resource, last_system_uid: int) -> bool:
        uid = int(user.values["uid"])
        vital = self.unless_system_user is not False and user.title in _VITAL_USERS
        return vital or uid <= last_system_uid or uid in (self.unless_uid or ())

    def _last_system_uid(self) -> int:
        if self.unless_system_user is not True:
            return -1 if self.unless_system_user is False else self.unless_system_user
        setting = re.search(rb"(?m)^\s*UID_MIN\s+(\d+)", read_file("/etc/login.defs") or b"")
        return int(setting[1]) - 1 if setting else _FALLBACK_LAST_SYSTEM_UID


def _can_be_absent(resource: Resource) -> bool:
    try:
        resource.properties["ensure"].kind.parse("absent")
    except (KeyError, ValueError):
        return False
    return True
