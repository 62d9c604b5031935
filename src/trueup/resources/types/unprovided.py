"""Types that come with Puppet's agent and that trueup cannot apply. Catalogs that use them still compile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trueup.resources.attributes import Attribute, Namevar, Parameter, Unsupported
from trueup.resources.kinds import Text
from trueup.resources.provider import Provider
from trueup.resources.resource import Resource

if TYPE_CHECKING:
    from trueup.resources.context import Context

_REASON = "trueup has no provider for this type"


class _Missing(Provider[Any]):
    name = "none"

    @classmethod
    def unsuitable(cls, context: Context) -> str:
        return _REASON


class _Unprovided(Resource):
    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return (_Missing,)


def _attributes(names: str, namevar: str = "name") -> dict[str, Attribute[Any]]:
    return {
        namevar: Namevar(Text, "Its name."),
        **{name: Unsupported(f"{_REASON}.") for name in names.split()},
        "provider": Parameter(Text, "There is none."),
    }


class ScheduledTask(_Unprovided):
    """A task of Windows' scheduler. It compiles, but cannot be applied."""

    attributes = _attributes(
        "ensure arguments command compatibility description enabled password trigger user working_dir"
    )


class Selmodule(_Unprovided):
    """A module of the SELinux policy. It compiles, but cannot be applied."""

    attributes = _attributes("ensure selmoduledir selmodulepath syncversion")


class Zfs(_Unprovided):
    """A ZFS data set. It compiles, but cannot be applied."""

    attributes = _attributes(
        "ensure aclinherit aclmode acltype atime canmount checksum compression copies dedup defaultuserquota "
        "devices exec logbias mountpoint nbmand overlay primarycache quota readonly recordsize refquota "
        "refreservation relatime reservation secondarycache setuid shareiscsi sharenfs sharesmb snapdir sync "
        "version volsize vscan xattr zoned"
    )


class Zone(_Unprovided):
    """A Solaris zone. It compiles, but cannot be applied."""

    attributes = _attributes(
        "ensure autoboot clone create_args dataset id inherit install_args ip iptype path pool realhostname "
        "shares sysidcfg"
    )


class Zpool(_Unprovided):
    """A ZFS pool. It compiles, but cannot be applied."""

    attributes = _attributes(
        "ensure ashift autoexpand cache disk failmode log mirror raid_parity raidz spare", namevar="pool"
    )
