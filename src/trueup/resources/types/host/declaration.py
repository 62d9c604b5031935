"""What a `host` resource can say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trueup.model.values import Value
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import (
    AbsolutePath,
    Kind,
    ListOf,
    Matching,
    Text,
)
from trueup.resources.types.ensurable import Ensurable

if TYPE_CHECKING:
    from trueup.resources.provider import Provider


def _address(value: Value) -> str:
    from ipaddress import ip_address

    text = Text.parse(value)
    try:
        ip_address(text)
    except ValueError:
        raise ValueError from None
    return text


_Line = Matching(r"[^\r\n]*", "one line of text")
_Comment = Kind(_Line.description, lambda value: _Line.parse(value).strip())


class Host(Ensurable):
    """A line of /etc/hosts."""

    name = Namevar(Matching(r"\w[\w.-]*", "a host name"), "The first name on the line.")
    ip = Property(Kind("an IPv4 or IPv6 address", _address), "The address.")
    host_aliases = Property(ListOf(Matching(r"[^\s#]+", "a name without spaces")), "The other names.")
    comment = Property(_Comment, "A comment at the end of the line.")
    target = Parameter(AbsolutePath, "The file that holds it.", default="/etc/hosts")
    provider = Parameter(Text, "parsed.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.host.parsed import HostsFile

        return (HostsFile,)
