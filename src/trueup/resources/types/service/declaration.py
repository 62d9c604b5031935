"""What a `service` resource can say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trueup.resources.attributes import Ignored, Namevar, Parameter, Property
from trueup.resources.kinds import (
    Flag,
    ListOf,
    OneOf,
    Text,
)
from trueup.resources.resource import Resource

if TYPE_CHECKING:
    from trueup.resources.provider import Provider


class Service(Resource):
    """A long-running program. A refresh restarts it, if it is running and was not started just now."""

    refreshable = True

    name = Namevar(Text, "The name of the unit or init script.")
    ensure = Property(OneOf("running", "stopped", true="running", false="stopped"), "Whether it runs now.")
    enable = Property(
        OneOf("true", "false", "mask"),
        "Whether it starts at boot. `mask` stops systemd from ever starting it.",
    )
    start = Parameter(Text, "A shell command that starts it, in place of the provider's.")
    stop = Parameter(Text, "A shell command that stops it, in place of the provider's.")
    restart = Parameter(Text, "A shell command that a refresh runs, in place of the provider's restart.")
    status = Parameter(Text, "A shell command that exits with 0 if it is running.")
    hasstatus = Parameter(
        Flag, "Whether its init script knows `status`. If not, `pattern` is used.", default=True
    )
    hasrestart = Parameter(Flag, "Whether its init script knows `restart`.", default=False)
    binary = Parameter(Text, "For the base provider: the command that starts it.")
    pattern = Parameter(
        Text, "A regular expression that finds its process. Defaults to `binary` or the name."
    )
    path = Parameter(ListOf(Text), "Where init scripts are, if not in /etc/init.d.")
    provider = Parameter(Text, "systemd, debian, redhat, openrc, init or base.")
    timeout = Ignored("For Windows.")
    logonaccount = Ignored("For Windows.")
    logonpassword = Ignored("For Windows.")
    control = Ignored("For HP-UX.")
    flags = Ignored("For OpenBSD.")
    manifest = Ignored("For Solaris.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.service.base import Base
        from trueup.resources.types.service.init import Debian, Init, OpenRc, RedHat
        from trueup.resources.types.service.systemd import Systemd

        return (Systemd, Debian, RedHat, OpenRc, Init, Base)
