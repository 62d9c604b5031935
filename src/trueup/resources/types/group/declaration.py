"""What a `group` resource can say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trueup.model.values import Value
from trueup.resources.attributes import Ignored, Namevar, Parameter, Property
from trueup.resources.kinds import (
    Flag,
    Integer,
    Kind,
    OneOf,
    Text,
    flatten,
)
from trueup.resources.resource import Resource

if TYPE_CHECKING:
    from trueup.resources.provider import Provider


def _names(value: Value) -> list[str]:
    return [name.strip() for item in flatten(value) for name in Text.parse(item).split(",") if name.strip()]


class Group(Resource):
    """A group of users."""

    name = Namevar(Text, "The group's name.")
    ensure = Property(OneOf("present", "absent"), "Whether it exists.", default="present")
    gid = Property(Integer, "The group's number.")
    members = Property(Kind("a list of user names", _names), "Users who belong to it. See `auth_membership`.")
    auth_membership = Parameter(Flag, "Remove the members that are not listed.", default=False)
    system = Parameter(Flag, "Create it with a number from the system's range.", default=False)
    allowdupe = Parameter(Flag, "Allow a `gid` that another group has.", default=False)
    forcelocal = Parameter(Flag, "Look only in /etc/group, not in LDAP or the like.", default=False)
    provider = Parameter(Text, "groupadd.")
    attributes_ = Ignored("For AIX.")
    attribute_membership = Ignored("For AIX.")
    ia_load_module = Ignored("For AIX.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.group.groupadd import Groupadd

        return (Groupadd,)
