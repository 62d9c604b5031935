"""Resources for apt's lists, repositories and pins. On other systems they do nothing, as in Chef."""

from __future__ import annotations

import os
import re
import time
import urllib.parse

from trueup.chef.declarations import Prop
from trueup.chef.resources import search
from trueup.chef.resources.adapter import Access, Adapter, flag, listed, text_of
from trueup.host.commands import Command, CommandError
from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Value

_STAMP = "/var/lib/apt/periodic/update-success-stamp"
_KEY_ID = r"(0x)?([0-9A-Fa-f]{8}|[0-9A-Fa-f]{16}|[0-9A-Fa-f]{40})"


class _ForApt(Adapter):
    def update_lists(self, *, must_succeed: bool = True) -> None:
        def update() -> None:
            done = self.start(Command(["apt-get", "-q", "update"], timeout=None))
            if done.ok:
                os.makedirs(os.path.dirname(_STAMP), exist_ok=True)
                with open(_STAMP, "wb"):
                    os.utime(_STAMP)
            elif must_succeed:
                raise CommandError(done.complaint)
            else:
                self.job.rt.log("warning", done.complaint)

        self.job.perform("updated the lists of packages", update)


class AptUpdate(_ForApt):
    """apt's lists of packages. It needs no name."""

    default_action = "periodic"

    frequency = Prop("Integer", "How many seconds old the lists may be.", default=86400)

    def action_periodic(self) -> None:
        """Fetches them, if they are too old."""
        if not os.path.exists(_STAMP) or os.stat(_STAMP).st_mtime <= time.time() - self.frequency:
            self.action_update()

    def action_update(self) -> None:
        """Fetches them."""
        if self.is_in_family("debian"):
            self.update_lists()


class AptRepository(_ForApt):
    """A file in /etc/apt/sources.list.d, and its keys in /etc/apt/keyrings. No gpg is needed."""

    default_action = "add"

    repo_name = Prop("String", "The name of both files.", name_property=True)
    uri = Prop("String", "Where the repository is, or `ppa:OWNER/NAME`.", required=("add",))
    distribution = Prop(
        "String false nil",
        "By default this release's code name. With `nil`, the line has none.",
        default=lambda rt, resource: rt.node.read("lsb", "codename"),
    )
    components = Prop("Array", "Such as `main`.", default=[])
    arch = Prop("String false nil", "The only architecture to use.")
    trusted = flag("Whether it needs no signature.")
    deb_src = flag("Whether its source packages are used too.")
    options = Prop("String Array", "More options, such as `lang=en`.", default=[])
    key = Prop("String Array false", "Each a URL, a file of the cookbook, or a key's id.", default=[])
    keyserver = Prop(
        "String false nil", "Where a key is looked up by its id.", default="keyserver.ubuntu.com"
    )
    key_proxy = Prop("String false nil", "A proxy for fetching keys.")
    signed_by = Prop(
        "String true false nil",
        "The keyring that must sign it: its own if true. If false, its keys count for all repositories.",
        default=True,
    )
    cookbook = Prop("String false nil", "The cookbook that has the key's file.")
    cache_rebuild = flag("Whether the lists are fetched after a change.", default=True)
    cache_rebuild_ignore_failure = flag("Whether a failure of that is only a warning.", default=True)

    def action_add(self) -> None:
        """Adds it. Keys from the network are fetched on each run, but for ids that it has."""
        if not self.is_in_family("debian"):
            return
        uri, sources = self._origin()
        changed = bool(sources) and self._store_keys(sources)
        has_keys = bool(sources) or os.path.exists(self._keyring())
        signer = self.signed_by if self.signed_by is not True else has_keys and self._keyring()
        options: list[Value] = [
            self.arch and f"arch={self.arch}",
            self.trusted and "trusted=yes",
            signer and f"signed-by={signer}",
            *listed(self.options),
        ]
        bracket = f"[{' '.join(filter(None, options))}]" if any(options) else None
        components = self.components or ["main"] * self.uri.startswith("ppa:")
        line = " ".join([*filter(None, [bracket, uri, self.distribution]), " ".join(components)])
        text = text_of(f"deb      {line}", f"deb-src  {line}" if self.deb_src else None)
        self._update_if(self.put(self._list(), text, Access(0o644, 0, 0)) or changed)

    def action_remove(self) -> None:
        """Removes it, with its keys."""
        if self.is_in_family("debian"):
            self.remove(self._keyring())
            self._update_if(self.remove(self._list()))

    def _update_if(self, changed: bool) -> None:
        if changed and self.cache_rebuild:
            self.update_lists(must_succeed=not self.cache_rebuild_ignore_failure)

    def _file_name(self) -> str:
        if "/" in self.repo_name:
            raise TrueupError("'repo_name' cannot hold a slash")
        return str(self.repo_name).replace(" ", "-")

    def _list(self) -> str:
        return f"/etc/apt/sources.list.d/{self._file_name()}.list"

    def _keyring(self) -> str:
        return f"/etc/apt/{'keyrings' if self.signed_by else 'trusted.gpg.d'}/{self._file_name()}.gpg"

    def _origin(self) -> tuple[str, list[str]]:
        """Its address, and where its keys are."""
        if not self.uri.startswith("ppa:"):
            parts = urllib.parse.urlsplit(self.uri)
            return self.uri + "/" * bool(parts.netloc and not parts.path), listed(self.key)
        owner, _, name = self.uri.removeprefix("ppa:").partition("/")
        archive = f"https://launchpad.net/api/1.0/~{owner}/+archive/{name or 'ppa'}"
        fingerprint = self._fetch(f"{archive}/signing_key_fingerprint").decode().strip('"\n')
        return f"http://ppa.launchpad.net/{owner}/{name or 'ppa'}/ubuntu", [*listed(self.key), fingerprint]

    def _store_keys(self, sources: list[str]) -> bool:
        from trueup.host.openpgp import keys_in

        path = self._keyring()
        present = keys_in(read_file(path) or b"")
        keys = {name: key for source in sources for name, key in self._keys_from(source, present).items()}
        self.make_directories(os.path.dirname(path), Access(0o755))
        return self.put(path, b"".join(keys.values()))

    def _keys_from(self, source: str, present: dict[str, bytes]) -> dict[str, bytes]:
        from trueup.host.openpgp import key_id, keys_in, lookup_url

        if "://" in source:
            keys = keys_in(self._fetch(source))
        elif re.fullmatch(_KEY_ID, source):
            wanted = key_id(source)
            if not any(name.endswith(wanted) for name in present):
                if not self.keyserver:
                    raise UnsupportedError("a key's id needs a 'keyserver'")
                server = self.keyserver if "://" in self.keyserver else f"hkp://{self.keyserver}:80"
                present = keys_in(self._fetch(lookup_url(server, wanted)))
            keys = {name: key for name, key in present.items() if name.endswith(wanted)}
        else:
            keys = keys_in(read_file(search.require(self.job, "files", source, self.cookbook or None)) or b"")
        if not keys:
            raise TrueupError(f"{source} gave no key")
        return keys

    def _fetch(self, url: str) -> bytes:
        from trueup.host.http import Client

        proxies = dict.fromkeys(("http_proxy", "https_proxy"), self.key_proxy) if self.key_proxy else {}
        return Client({**self.variables_now(), **proxies}, timeout=60, use_netrc=False).read(url)


class AptPreference(Adapter):
    """A pin, in a file of /etc/apt/preferences.d."""

    default_action = "add"

    package_name = Prop("String", "The package, and the file's name.", name_property=True)
    glob = Prop("String", "A pattern of packages, in place of that name.")
    pin = Prop("String", "The version or origin.", required=("add",))
    pin_priority = Prop("String Integer", "Its priority.", required=("add",))

    def action_add(self) -> None:
        """Writes the file."""
        if self.is_in_family("debian"):
            fields = {
                "Package": self.glob or self.package_name,
                "Pin": self.pin,
                "Pin-Priority": self.pin_priority,
            }
            self.make_directories(os.path.dirname(self._path()), Access(0o755))
            self.put(self._path(), text_of(*(f"{name}: {value}" for name, value in fields.items())))

    def action_remove(self) -> None:
        """Removes the file."""
        if self.is_in_family("debian"):
            self.remove(self._path())

    def _path(self) -> str:
        if not re.fullmatch(r"[\w.*+-]+", self.package_name):
            raise TrueupError(f"{self.package_name!r} is not the name of a package")
        return f"/etc/apt/preferences.d/{self.package_name.replace('.', '_').replace('*', 'wildcard')}.pref"
