"""The resources `yum_repository` and `zypper_repository`. Each does nothing on other systems, as in Chef."""

from __future__ import annotations

import os
from collections.abc import Mapping

from trueup.chef.declarations import Prop
from trueup.chef.resources import search, templates
from trueup.chef.resources.adapter import HEADER, Access, Adapter, flag, listed, text_of
from trueup.host.commands import which
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.ruby.values import RHash, symbol


class _Setting(Prop):
    """A property that is a line of the repository's section."""

    def __init__(
        self,
        types: str = "String",
        *,
        key: str | None = None,
        default: Value = None,
        alias: str | None = None,
    ) -> None:
        doc = f"The setting `{key}`." if key else "The setting of that name."
        super().__init__(types, doc, default=default, aliases=listed(alias))
        self.key = key

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.secret = name.endswith("password")


def _switch(*, default: bool | None = None) -> _Setting:
    return _Setting("true false", default=default)


class _Repository(Adapter):
    default_action = "create"

    mode = Prop("String Integer", "The file's mode.", default="0644")
    source = Prop(
        "String",
        "A template for the file, which gets the resource as `@config`. As in Chef, it may be missing.",
    )

    def write(self, folder: str, name: str, more: Mapping[str, Value], cookbook: str | None = None) -> bool:
        path = _path(folder, name)
        if template := self.source and search.find(self.job, "templates", self.source, cookbook):
            variables = RHash.from_pairs([(symbol("config"), self.job.resource)])
            return self.put(path, templates.render(self.job, template, variables), Access(self.mode))
        declared = [each for each in self.properties().values() if isinstance(each, _Setting)]
        settings = {**{each.key or each.name: self.job.value(each.name) for each in declared}, **more}
        lines = [f"{key}={_written(value)}" for key, value in settings.items() if value not in (None, [])]
        return self.put(path, text_of(HEADER, "", f"[{name}]", *lines), Access(self.mode))


def _path(folder: str, name: str) -> str:
    if "/" in name:
        raise TrueupError("a repository's name cannot hold a slash")
    return os.path.join(folder, f"{name}.repo")


def _written(value: Value) -> str:
    return (
        "\n       ".join(map(str, value))
        if isinstance(value, list)
        else str(int(value) if isinstance(value, bool) else value)
    )


class YumRepository(_Repository):
    """A repository of dnf or yum, in a file of its own. dnf.conf(5) explains the settings."""

    repositoryid = Prop("String", "Its id, and the file's name.", name_property=True)
    reposdir = Prop("String", "Where the file is.", default="/etc/yum.repos.d/")
    make_cache = flag("Whether its metadata is fetched after a change.", default=True)
    clean_metadata = flag("Whether the old metadata is removed before that.", default=True)
    clean_headers = flag("If true, the same.")
    makecache_fast = flag("No effect, as in Chef with dnf.")
    options = Prop("Hash", "More settings.")
    description = _Setting(key="name", default="Yum Repository")
    baseurl = _Setting("String Array", alias="url")
    cost = _Setting()
    enabled = _switch(default=True)
    enablegroups = _switch()
    exclude = _Setting()
    failovermethod = _Setting()
    fastestmirror_enabled = _switch()
    gpgcheck = _switch(default=True)
    gpgkey = _Setting("String Array", alias="keyurl")
    http_caching = _Setting()
    include_config = _Setting(key="include")
    includepkgs = _Setting()
    keepalive = _switch()
    max_retries = _Setting("String Integer", key="retries")
    metadata_expire = _Setting()
    metalink = _Setting()
    mirrorlist = _Setting()
    mirror_expire = _Setting(alias="mirrorexpire")
    mirrorlist_expire = _Setting()
    priority = _Setting()
    proxy = _Setting()
    proxy_username = _Setting()
    proxy_password = _Setting()
    username = _Setting()
    password = _Setting()
    repo_gpgcheck = _switch()
    report_instanceid = _switch()
    skip_if_unavailable = _switch()
    sslcacert = _Setting()
    sslclientcert = _Setting()
    sslclientkey = _Setting()
    sslverify = _switch()
    throttle = _Setting("String Integer")
    timeout = _Setting()

    def action_create(self) -> None:
        """Writes the file."""
        if _yum() and self.write(self.reposdir, self.repositoryid, self.options or {}) and self.make_cache:
            if self.clean_metadata or self.clean_headers:
                self._yum("old metadata removed", "clean", "metadata")
            self.action_makecache()

    def action_delete(self) -> None:
        """Removes the file."""
        if _yum():
            self.remove(_path(self.reposdir, self.repositoryid))

    def action_makecache(self) -> None:
        """Fetches its metadata, if it is enabled."""
        if _yum() and self.enabled:
            self._yum("metadata fetched", "makecache")

    action_add = action_create
    action_remove = action_delete

    def _yum(self, deed: str, *words: str) -> None:
        self.change(
            deed, str(_yum()), "-q", "-y", *words, "--disablerepo=*", f"--enablerepo={self.repositoryid}"
        )


def _yum() -> str | None:
    return which("dnf") or which("yum")


class ZypperRepository(_Repository):
    """A repository of zypper, in a file of /etc/zypp/repos.d."""

    _FOLDER = "/etc/zypp/repos.d"

    repo_name = Prop("String", "Its alias, and the file's name.", name_property=True)
    description = Prop("String", "The setting `name`. By default the alias.")
    cookbook = Prop("String", "The cookbook that has `source`.")
    refresh_cache = flag("Whether its metadata is fetched after a change.", default=True)
    gpgautoimportkeys = flag("Whether zypper then imports the keys that `gpgkey` has URLs of.", default=True)
    type = _Setting(default="NONE")
    enabled = _switch(default=True)
    autorefresh = _switch(default=True)
    gpgcheck = _switch(default=True)
    gpgkey = _Setting("String Array", alias="key")
    baseurl = _Setting(alias="uri")
    mirrorlist = _Setting()
    path = _Setting()
    priority = _Setting("Integer", default=99)
    keeppackages = _switch(default=False)

    def action_create(self) -> None:
        """Writes the file."""
        name = {"name": self.description or self.repo_name}
        changed = self.is_in_family("suse") and self.write(self._FOLDER, self.repo_name, name, self.cookbook)
        if changed and self.refresh_cache:
            self.action_refresh()

    def action_delete(self) -> None:
        """Removes the file."""
        if self.is_in_family("suse"):
            self.remove(_path(self._FOLDER, self.repo_name))

    def action_refresh(self) -> None:
        """Fetches its metadata, if it is enabled."""
        if self.is_in_family("suse") and self.enabled:
            keys = ["--gpg-auto-import-keys"] if self.gpgautoimportkeys and self.gpgkey else []
            zypper = ["zypper", "--quiet", "--non-interactive", *keys]
            self.change("metadata fetched", *zypper, "refresh", "--force", "--repo", self.repo_name)

    action_add = action_create
    action_remove = action_delete
