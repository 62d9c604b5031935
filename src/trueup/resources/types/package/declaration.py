"""What a `package` resource can say."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from trueup.model.values import Value
from trueup.resources.attributes import Ignored, Namevar, Parameter, Property
from trueup.resources.kinds import (
    Flag,
    Kind,
    Matching,
    OneOf,
    Scalar,
    Text,
    flatten,
)
from trueup.resources.resource import InvalidResource, Relation, Resource

if TYPE_CHECKING:
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider


def _options(value: Value) -> list[str]:
    words = []
    for option in flatten(value):
        if isinstance(option, dict):
            words += [f"{Text.parse(key)}={Scalar.parse(option[key])}" for key in sorted(option, key=str)]
        else:
            words.append(Text.parse(option))
    return words


_Options = Kind("a list of strings and of hashes such as `{'--flag' => 'value'}`", _options)
_State = OneOf("present", "absent", "purged", "latest", installed="present")
_Optional: Kind[str | None] = Text
_READ_ONLY = "Puppet only reports this, on other systems."


class Package(Resource):
    """Software from a package manager. Neighbouring packages are installed in one transaction."""

    name = Namevar(Text, "The package manager's name for it.")
    provider = Namevar(_Optional, "apt, dpkg, dnf, dnfmodule, yum, rpm, apk, pip, pip2, pip3 or gem.")
    command = Namevar(_Optional, "For pip and gem: the program to use, such as a virtual environment's.")
    ensure = Property(
        _State | Matching(r"\S.*", "a version, or a range such as `>=1.2 <2`"),
        "Whether it is installed, or which version. `purged` also removes its configuration. "
        "For dnfmodule: a stream, or `disabled`.",
        default="present",
    )
    mark = Property(OneOf("hold", "none"), "For apt and dpkg: whether upgrades are held back.")
    flavor = Property(Text, "For dnfmodule: the profile to install.")
    enable_only = Parameter(Flag, "For dnfmodule: enable the stream and install nothing.", default=False)
    source = Parameter(Text, "A package file or URL to install from; for gem, also a repository.")
    install_options = Parameter(_Options, "More arguments for the installing command.")
    uninstall_options = Parameter(_Options, "More arguments for the removing command.")
    responsefile = Parameter(Text, "For apt and dpkg: debconf answers to load first.")
    configfiles = Parameter(
        OneOf("keep", "replace"), "For apt and dpkg: what an upgrade does to edited files.", default="keep"
    )
    allow_virtual = Parameter(
        Flag, "Whether a package that provides the name will do. The default is true for rpm, dnf and yum."
    )
    allowcdrom = Parameter(Flag, "For apt: install even if sources.list names a CD-ROM.", default=False)
    install_only = Parameter(Flag, "For rpm, dnf and yum: versions stand side by side.", default=False)
    reinstall_on_refresh = Ignored("Puppet's apt, rpm, pip and gem providers do not reinstall either.")
    package_settings = Ignored("For BSD ports.")
    adminfile = Ignored("For Solaris.")
    category = Ignored(_READ_ONLY)
    description = Ignored(_READ_ONLY)
    instance = Ignored(_READ_ONLY)
    platform = Ignored(_READ_ONLY)
    root = Ignored(_READ_ONLY)
    status = Ignored(_READ_ONLY)
    vendor = Ignored(_READ_ONLY)

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.package.apk import Apk
        from trueup.resources.types.package.apt import Apt
        from trueup.resources.types.package.dnf import Dnf, Yum
        from trueup.resources.types.package.dnfmodule import DnfModule
        from trueup.resources.types.package.dpkg import Dpkg
        from trueup.resources.types.package.gem import Gem
        from trueup.resources.types.package.pip import Pip, Pip2, Pip3
        from trueup.resources.types.package.rpm import Rpm

        return (Apt, Dpkg, Dnf, DnfModule, Yum, Rpm, Apk, Pip, Pip2, Pip3, Gem)

    @property
    def version(self) -> str | None:
        """The version or range that `ensure` names, if it names one."""
        return None if self.ensure in ("present", "absent", "purged", "latest") else self.ensure

    def is_absent(self) -> bool:
        return self.ensure in ("absent", "purged")

    def identity(self) -> tuple[Value, ...]:
        return super().identity() if self.provider or self.command else (self.name,)

    def validate(self) -> None:
        if self.mark and self.is_absent():
            raise InvalidResource(f"a package that is {self.ensure} cannot have a 'mark'")
        if self.flavor and (self.enable_only or self.ensure == "disabled"):
            raise InvalidResource("a module that is disabled, or only enabled, cannot have a 'flavor'")

    def relations(self, context: Context) -> Iterable[Relation]:
        paths = (self.responsefile, self.source)
        return [Relation("file", path) for path in paths if path and path.startswith("/")]
