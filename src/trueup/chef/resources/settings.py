"""The resources `hostname`, `timezone`, `locale` and `alternatives`."""

from __future__ import annotations

import os

from trueup.chef.declarations import Prop
from trueup.chef.resources.adapter import Adapter, flag, text_of, windows_only
from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Value
from trueup.resources.lines import NumberedLines
from trueup.resources.types import machine
from trueup.resources.types.alternative import Alternative
from trueup.resources.types.compiled_locale import CompiledLocale
from trueup.resources.types.package.declaration import Package
from trueup.resources.types.records import store_file

_HOSTS = "/etc/hosts"


class Hostname(Adapter):
    """The host's name, and its line in /etc/hosts. Unless `compile_time` is false, it acts when declared."""

    default_action = "set"

    hostname = Prop("String", "The name.", name_property=True)
    fqdn = Prop("String", "The full name, for that line.")
    aliases = Prop("Array", "More names for that line.")
    ipaddress = Prop(
        "String",
        "Its address, by default the node's.",
        default=lambda rt, resource: rt.node.read("ipaddress"),
    )
    compile_time = flag("Whether it acts as soon as it is declared.", default=True)
    windows_reboot = flag("No effect, as in Chef on Linux.", default=True)
    domain_user = windows_only()
    domain_password = windows_only()

    def action_set(self) -> None:
        """Sets it."""
        address = self.ipaddress
        changed = self.job.converge([machine.Hostname.of(self.hostname)])
        if (address and self._list(address)) or changed:
            self.job.rt.node.reload_automatic()

    def _list(self, address: str) -> bool:
        name = self.hostname
        wanted = " ".join(
            filter(None, [address, self.fqdn, name, *(self.aliases or ()), name.partition(".")[0]])
        )
        lines = NumberedLines(read_file(_HOSTS) or b"")
        if wanted in lines:
            return False
        for number, words in enumerate([line.split() for line in lines]):
            if words[:1] == [address] or (name in words[1:-1] and not words[0].startswith("#")):
                lines.replace(number)
        lines.append(wanted)
        self.job.perform(
            f"listed in {_HOSTS}", lambda: store_file(self.job.driver.context, _HOSTS, bytes(lines))
        )
        return True


class Timezone(Adapter):
    """The host's time zone."""

    default_action = "set"

    timezone = Prop("String", "Such as `Europe/Oslo`.", name_property=True)

    def action_set(self) -> None:
        """Sets it. The package tzdata is installed if there are no zones."""
        if not os.path.isdir("/usr/share/zoneinfo"):
            self.job.converge([Package.build("tzdata", {})])
        self.job.converge([machine.TimeZone.of(self.timezone)])


class Locale(Adapter):
    """The system's locale, in /etc/locale.conf. As in Chef, it is only for Debian's family."""

    default_action = "update"

    lang = Prop("String", "Sets LANG.")
    lc_env = Prop("Hash", "Variables such as LC_TIME.", default={})
    lc_all = Prop("String", "No effect, as in Chef.")

    def action_update(self) -> None:
        """Compiles the locales that are missing, and writes the file."""
        if not self.is_in_family("debian"):
            raise UnsupportedError("locale is only for Debian's family")
        variables = dict(self.lc_env or {})
        if wrong := [name for name in variables if not name.startswith("LC_") or name == "LC_ALL"]:
            raise TrueupError(f"'lc_env' cannot set {wrong[0]}")
        variables.update({"LANG": self.lang} if self.lang else {})
        if variables:
            self.job.converge([CompiledLocale.build(name, {}) for name in sorted(set(variables.values()))])
            self.put(
                "/etc/locale.conf", text_of(*(f"{name}={variables[name]}" for name in sorted(variables)))
            )


class Alternatives(Adapter):
    """One of the programs that can stand behind a name such as `editor`."""

    default_action = "install"

    link_name = Prop("String", "The common name.", name_property=True)
    link = Prop("String", "Where that name is. By default in /usr/bin.")
    path = Prop("String", "The program.", required=("install", "set", "remove"))
    priority = Prop("String Integer", "The highest is chosen automatically.", required=("install",))

    def action_install(self) -> None:
        """Puts the program on offer."""
        self._converge(
            ensure="present", priority=self.priority, link=self.link or f"/usr/bin/{self.link_name}"
        )

    def action_set(self) -> None:
        """Chooses it."""
        self._converge(choice=self.path)

    def action_remove(self) -> None:
        """Takes it off offer."""
        self._converge(ensure="absent")

    def action_auto(self) -> None:
        """Leaves the choice to the priorities."""
        self._converge(choice="auto")

    def action_refresh(self) -> None:
        """Makes the links again. Only Red Hat's family can."""
        self.change("refreshed", "update-alternatives", "--refresh", self.link_name)

    def _converge(self, **wanted: Value) -> None:
        self.job.converge([Alternative.build(self.link_name, {"path": self.path, **wanted})])
