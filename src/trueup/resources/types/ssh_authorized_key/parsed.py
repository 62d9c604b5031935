"""Entries of authorized_keys files."""

from __future__ import annotations

import os
import re
from collections.abc import Hashable, Iterable, Iterator

from trueup.host.accounts import find_user
from trueup.model.diagnostics import LimitError, TrueupError
from trueup.resources.triggers import PathChanged
from trueup.resources.types.records import Fields, RecordFile
from trueup.resources.types.ssh_authorized_key.declaration import SshAuthorizedKey
from trueup.resources.types.ssh_authorized_key.key_file import KeyFile

_MAX_LINE = 64 << 10
_QUOTED = r'"(?:\\.|[^"\\])*"'
_LINE = rf'(?:((?:{_QUOTED}|[^\s"])+)\s+)??((?:ssh|ecdsa|sk|rsa|webauthn)-[\w@.-]+)\s+(\S+)\s*(.*)'


class AuthorizedKeys(RecordFile[SshAuthorizedKey]):
    def watch(self, resource: SshAuthorizedKey) -> list[PathChanged]:
        file = _file(resource)
        return [PathChanged(file.path)] if file else []

    def parse(self, line: str) -> Fields | None:
        if len(line) > _MAX_LINE:
            raise LimitError(f"a line of the key file is longer than {_MAX_LINE >> 10} KiB")
        match = None if line.startswith("#") else re.fullmatch(_LINE, line)
        if not match:
            return None
        options = re.findall(rf'(?:{_QUOTED}|[^,"])+', match[1] or "")
        return {"options": options, "type": match[2], "key": match[3], "name": match[4]}

    def format(self, fields: Fields) -> str:
        return f"{','.join(fields['options'])} {fields['type']} {fields['key']} {fields['name']}".strip()

    def key(self, fields: Fields) -> Hashable:
        return str(fields["name"]).strip()

    def lines_of(self, resource: SshAuthorizedKey) -> dict[int, Fields]:
        lines = super().lines_of(resource)
        stray = resource.values.get("stray")  # a name may be empty or repeated, so purging goes by all fields
        return {number: fields for number, fields in lines.items() if stray in (None, fields)}

    def place(self, resource: SshAuthorizedKey) -> Hashable:
        return resource.user, resource.target, resource.drop_privileges

    def load(self, resource: SshAuthorizedKey) -> bytes:
        file = _file(resource)
        return file.read() if file else b""

    def store(self, resource: SshAuthorizedKey, content: bytes) -> None:
        file = _file(resource)
        if file is None:
            raise TrueupError(f"there is no user '{resource.user}'")
        file.write(content, self.context.backups)

    def instances(self) -> Iterable[SshAuthorizedKey]:
        """Those in the files that the catalog has keys in. There is no list of all key files."""
        samples = {self.place(key): key for key in self._declared() if key.user}
        return [
            stray
            for key in samples.values()
            if (file := _file(key))
            for stray in self._strays(key, file.path)
        ]

    def strays(self, user: str, home: str, path: str) -> list[SshAuthorizedKey]:
        """Resources that remove a file's unmanaged keys. `home` may be one that the user is about to get."""
        sample = SshAuthorizedKey.build(path, {"user": user, "target": path})
        return [stray.for_removal() for stray in self._strays(sample, path, home)]

    def _strays(
        self, sample: SshAuthorizedKey, path: str, home: str | None = None
    ) -> Iterator[SshAuthorizedKey]:
        managed = {
            self.key(key.values): key
            for key in self._declared()
            if (file := _file(key, home if key.user == sample.user else None))
            and os.path.normpath(file.path) == os.path.normpath(path)
        }
        for name, lines in self.records(sample).items():
            for number, fields in lines.items():
                owner = managed.get(name)
                if owner is None or (len(lines) > 1 and not self.says(fields, owner)):
                    values = {**sample.values, **fields, "ensure": "present", "stray": fields}
                    yield SshAuthorizedKey(f"{path}:{number + 1} {name}".strip(), values)

    def _declared(self) -> list[SshAuthorizedKey]:
        keys = self.context.neighbours.of_type(SshAuthorizedKey.type_name)
        return [key for key in keys if isinstance(key, SshAuthorizedKey) and "stray" not in key.values]


def _file(key: SshAuthorizedKey, home: str | None = None) -> KeyFile | None:
    """None if the user does not exist yet."""
    owner = find_user(key.user) if key.user else None
    if key.user and owner is None:
        return None
    if key.target and key.target != "absent":
        return KeyFile(key.target, owner, key.drop_privileges)
    if owner is None:
        return None
    return KeyFile(f"{(home or owner.pw_dir).rstrip('/')}/.ssh/authorized_keys", owner, key.drop_privileges)
