"""What a `mount` resource can say."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from trueup.resources.attributes import Ignored, Namevar, Parameter, Property
from trueup.resources.kinds import (
    AbsolutePath,
    Flag,
    Kind,
    Matching,
    OneOf,
    Text,
)
from trueup.resources.resource import Relation, Resource

if TYPE_CHECKING:
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider


_Field = Matching(r"\S+", "text without spaces")
_MountPoint = Kind("a path", lambda value: Text.parse(value).rstrip("/") or "/")


def _is_in_state(wanted: str, current: str) -> bool:
    return wanted == current or (wanted == "defined" and current in ("mounted", "unmounted"))


class Mount(Resource):
    """A line of /etc/fstab, and whether that file system is mounted. A change or a refresh remounts it."""

    refreshable = True
    refreshes_itself = True

    name = Namevar(_MountPoint, "The mount point.")
    ensure = Property(
        OneOf("mounted", "unmounted", "defined", "absent", present="defined"),
        "`defined` manages only the line. One that is mounted but has no line is reported as `ghost`.",
        matches=_is_in_state,
    )
    device = Property(Text, "What is mounted: a device, `UUID=...`, `server:/export` and so on.")
    fstype = Property(_Field, "The file system's type.")
    options = Property(_Field, "The mount options, joined by commas. A new line gets `defaults`.")
    dump = Property(Matching("[012]", "0, 1 or 2"), "Whether dump(8) backs it up. Defaults to 0.")
    pass_ = Property(_Field, "The order in which it is checked at boot. Defaults to 0.")
    target = Parameter(AbsolutePath, "The file that holds the line.", default="/etc/fstab")
    remounts = Parameter(Flag, "If false, remount by unmounting and mounting.", default=True)
    provider = Parameter(Text, "parsed.")
    atboot = Ignored("For Solaris. On Linux, use the option `noauto`.")
    blockdevice = Ignored("For Solaris.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.mount.parsed import Fstab

        return (Fstab,)

    def relations(self, context: Context) -> Iterable[Relation]:
        for mount in context.neighbours.of_type("mount"):
            if mount is not self and self.name.startswith(mount.values["name"].rstrip("/") + "/"):
                yield Relation("mount", mount.title)
        for file in context.neighbours.of_type("file"):
            if file.values.get("path", "").startswith(self.name + "/"):
                yield Relation("file", file.title, "before")
