"""What a `sshkey` resource can say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import (
    AbsolutePath,
    Kind,
    ListOf,
    Matching,
    Text,
)
from trueup.resources.types.ensurable import Ensurable
from trueup.resources.types.ssh_key_types import KeyType

if TYPE_CHECKING:
    import builtins

    from trueup.resources.provider import Provider


_HostName = Matching(r"[^\s,]+", "a name without spaces or commas")


class Sshkey(Ensurable):
    """A host's public key in a known_hosts file. The title may be `NAME@TYPE`."""

    title_patterns = ((r"^(.*?)@(.*)$", ("name", "type")), (r"^([^@]+)$", ("name",)))

    name = Namevar(_HostName, "The first host name on the line.")
    type = Namevar(KeyType, "The kind of key.")
    key = Property(Kind("a string", lambda value: Text.parse(value).strip()), "The key itself, in Base64.")
    host_aliases = Property(ListOf(_HostName), "The host's other names and addresses.")
    target = Parameter(AbsolutePath, "The file that holds it.", default="/etc/ssh/ssh_known_hosts")
    provider = Parameter(Text, "parsed.")

    @classmethod
    def providers(cls) -> Sequence[builtins.type[Provider[Any]]]:
        from trueup.resources.types.sshkey.parsed import KnownHosts

        return (KnownHosts,)
