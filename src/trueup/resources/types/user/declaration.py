"""What a `user` resource can say."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from trueup.resources.attributes import Ignored, Namevar, Parameter, Property
from trueup.resources.kinds import (
    Flag,
    Integer,
    ListOf,
    Matching,
    OneOf,
    Text,
)
from trueup.resources.resource import Relation
from trueup.resources.types.ensurable import Ensurable

if TYPE_CHECKING:
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider


def _is_same_group(wanted: str | int, current: int | None) -> bool:
    from trueup.host.accounts import find_gid

    return find_gid(wanted) == current


def _is_same_home(wanted: str, current: str) -> bool:
    """usermod drops a final slash."""
    return wanted.rstrip("/") == current.rstrip("/")


_GroupName = Matching(r"(?!\d+$)[^,\n]+", "a group's name (not its number)")
_KeyFile = Matching(r"(/|~/|%h/).*", "a path that starts with /, ~/ or %h/")
_SOLARIS = "For Solaris."


class User(Ensurable):
    """A user account. It comes after the groups that it belongs to."""

    name = Namevar(Text, "The login name.")
    uid = Property(Integer, "The user's number.")
    gid = Property(Integer | Text, "The primary group, by name or number.", matches=_is_same_group)
    groups = Property(ListOf(_GroupName), "Further groups. See `membership`.")
    comment = Property(Text, "The full name, or another description.")
    home = Property(Text, "The home directory. Changing it moves no files.", matches=_is_same_home)
    shell = Property(Text, "The login shell, which must exist.")
    password = Property(
        Matching(r"[^:\n]*", "a password hash"), "The hash, as /etc/shadow has it.", secret=True
    )
    password_min_age = Property(Integer, "Days before the password may be changed again; -1 for none.")
    password_max_age = Property(Integer, "Days until the password must be changed; -1 for never.")
    password_warn_days = Property(Integer, "Days of warning before the password expires.")
    expiry = Property(
        OneOf("absent") | Matching(r"\d{4}-\d\d-\d\d", "a date such as 2030-12-31"),
        "The day when the account is locked; `absent` for never.",
    )
    membership = Parameter(
        OneOf("minimum", "inclusive"),
        "`inclusive` removes the user from groups not listed.",
        default="minimum",
    )
    managehome = Parameter(Flag, "Create and remove the home directory with the user.", default=False)
    system = Parameter(Flag, "Create it with a number from the system's range.", default=False)
    allowdupe = Parameter(Flag, "Allow a `uid` that another user has.", default=False)
    forcelocal = Parameter(Flag, "Look only in the local files, not in LDAP or the like.", default=False)
    purge_ssh_keys = Parameter(
        Flag | ListOf(_KeyFile),
        "Remove keys that no `ssh_authorized_key` manages from ~/.ssh/authorized_keys, or from these files.",
    )
    provider = Parameter(Text, "useradd.")
    attributes_ = Ignored("For AIX.")
    attribute_membership = Ignored("For AIX.")
    ia_load_module = Ignored("For AIX.")
    iterations = Ignored("For macOS.")
    salt = Ignored("For macOS.")
    loginclass = Ignored("For OpenBSD.")
    auths = Ignored(_SOLARIS)
    auth_membership = Ignored(_SOLARIS)
    keys = Ignored(_SOLARIS)
    key_membership = Ignored(_SOLARIS)
    profiles = Ignored(_SOLARIS)
    profile_membership = Ignored(_SOLARIS)
    project = Ignored(_SOLARIS)
    roles = Ignored(_SOLARIS)
    role_membership = Ignored(_SOLARIS)

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.user.useradd import Useradd

        return (Useradd,)

    def relations(self, context: Context) -> Iterable[Relation]:
        names = {self.gid, *(self.groups or ())} - {None}
        for group in context.neighbours.of_type("group") if names else ():
            if names & {group.values["name"], group.values.get("gid")}:
                # A group cannot be removed while it is someone's primary group.
                both_go = self.is_absent() and group.is_absent()
                yield Relation("group", group.title, "before" if both_go else "require")
