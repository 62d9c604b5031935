"""The modules `apt_key` and `rpm_key`."""

from __future__ import annotations

import glob
import os
import tempfile

from trueup.ansible.modules.arguments import Bool, Path, Str, Strings, choice, default, optional, required
from trueup.ansible.modules.files.placing import Access, put
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.network.http import client_for
from trueup.host.files import read_file
from trueup.host.openpgp import key_id, keys_in, lookup_url
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged

_TRUSTED = "/etc/apt/trusted.gpg"


class _ImportsKeys(Module):
    state = default(choice("absent", "present"), "present")
    validate_certs = default(Bool, True)

    def fetch(self, source: str) -> bytes:
        if "://" in source:
            return client_for(self.task, validate_certs=self.validate_certs).read(source)
        if (content := read_file(source)) is None:
            raise TrueupError(f"{source} does not exist")
        return content


class AptKey(_ImportsKeys):
    """A key that apt trusts. Where apt has dropped apt-key, and its own keyring, `keyring` is required."""

    id_ = optional(Str)
    url = optional(Str)
    data = optional(Str)
    file = optional(Path)
    keyserver = optional(Str)
    keyring = optional(Path)
    exclusive = (("data", "file", "keyserver", "url"),)

    def run(self) -> None:
        if not (self.keyring or self.task.which("apt-key")):
            raise TrueupError("this host's apt has no apt-key", hint="use deb822_repository with signed_by")
        paths = (
            [self.keyring] if self.keyring else [_TRUSTED, *sorted(glob.glob(f"{_TRUSTED}.d/*.[ag][sp][cg]"))]
        )
        rings = {path: keys_in(read_file(path) or b"") for path in paths}
        self.task.watch(PathChanged(paths[0]))
        offered = {} if self.id_ else self._offered()
        wanted = key_id(self.id_) if self.id_ else next(iter(offered))
        self.result.update(id=wanted, fp=wanted[-16:], short_id=wanted[-8:], key_id=wanted)
        holders = [path for path, keys in rings.items() if any(each.endswith(wanted) for each in keys)]
        if self.state == "absent":
            for path in holders:
                self._store(
                    path, {each: key for each, key in rings[path].items() if not each.endswith(wanted)}
                )
        elif not holders:
            offered = offered or self._offered()
            if not any(each.endswith(wanted) for each in offered):
                raise TrueupError(f"the source does not hold the key {wanted}")
            self._store(paths[0], {**rings[paths[0]], **offered})

    def _offered(self) -> dict[str, bytes]:
        self.need_one_of("data", "file", "keyserver", "url")
        if self.keyserver:
            self.need_one_of("id")
            wanted = key_id(str(self.id_))
            found = keys_in(self.fetch(lookup_url(self.keyserver, wanted)))
            return {
                each: key for each, key in found.items() if each.endswith(wanted)
            }  # a server may add others
        keys = keys_in(self.data.encode() if self.data else self.fetch(str(self.url or self.file)))
        if not keys:
            raise TrueupError("the source holds no key")
        return keys

    def _store(self, path: str, keys: dict[str, bytes]) -> None:
        if keys and path.endswith(".asc"):
            raise TrueupError(f"{path} is armoured, so its keys cannot be changed one by one")
        put(self.task, path, b"".join(keys.values()), Access(None if os.path.exists(path) else 0o644))


class RpmKey(_ImportsKeys):
    """A key that rpm trusts."""

    key = required(Str)
    fingerprint = default(Strings, [])

    def run(self) -> None:
        content = self.fetch(self.key) if "/" in self.key or self.state == "present" else None
        ids = [key_id(self.key)] if content is None else list(keys_in(content))
        if not ids:
            raise TrueupError(f"{self.key} holds no key")
        if content and self.fingerprint and set(ids).isdisjoint(map(key_id, self.fingerprint)):
            raise TrueupError(f"the key's fingerprint is {ids[0]}, which is not the one given")
        known = self.task.run("rpm", "--query", "--queryformat", r"%{VERSION}\n", "gpg-pubkey").stdout.split()
        present = [each for each in known if each.upper().endswith(ids[0][-8:])]
        if self.state == "absent" and present:
            self.task.execute("key removed", "rpm", "--erase", "--allmatches", f"gpg-pubkey-{present[0]}")
        elif self.state == "present" and content and not present:
            with tempfile.NamedTemporaryFile() as file:
                file.write(content)
                file.flush()
                self.task.execute("key imported", "rpm", "--import", file.name)
