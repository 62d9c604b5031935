"""The module `authorized_key`."""

from __future__ import annotations

import os
import pwd

from trueup.ansible.modules.arguments import Bool, Path, Str, choice, default, flag, optional, required
from trueup.ansible.modules.files.placing import Access, lines_of, make_directories, put
from trueup.ansible.modules.module import Module
from trueup.host import accounts
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged
from trueup.resources.types.records import Fields
from trueup.resources.types.ssh_authorized_key.key_file import KeyFile
from trueup.resources.types.ssh_authorized_key.parsed import AuthorizedKeys


class AuthorizedKey(Module):
    """Keys that may log in as a user. A key is known by its Base64, whatever its comment."""

    user = required(Str)
    key = required(Str)
    state = default(choice("absent", "present"), "present")
    path = optional(Path)
    manage_dir = default(Bool, True)
    key_options = optional(Str)
    comment = optional(Str)
    exclusive_ = flag()
    follow = flag()
    validate_certs = default(Bool, True)

    def run(self) -> None:
        account = accounts.find_user(self.user)
        if account is None and not (self.task.check and self.path):
            raise TrueupError(f"there is no user '{self.user}'")
        path = self.path or os.path.join(account.pw_dir if account else "", ".ssh/authorized_keys")
        if self.manage_dir and not os.path.dirname(path):  # the user would be given the working directory
            raise TrueupError(f"'path' names no directory for {path}")
        self.result.update(self.values, keyfile=path)
        self.task.watch(PathChanged(path))
        lines = self._read(KeyFile(path, account, drop_privileges=True))
        edited = self._edit(lines)
        if edited != lines:
            self._write(path, "".join(line.removesuffix("\n") + "\n" for line in edited), account)

    def _read(self, file: KeyFile) -> list[str]:
        try:
            return lines_of(file.read().decode(errors="surrogateescape"))
        except TrueupError:
            # Root's file becomes the user's when it is written, so it must hold keys and nothing else.
            content = file.read_roots_own()
            lines = lines_of((content or b"").decode(errors="surrogateescape"))
            entries = [line for line in lines if line.strip() and not line.startswith("#")]
            if content == b"" or (entries and all(map(self._parse, entries))):
                return lines
            raise

    @property
    def _keys(self) -> AuthorizedKeys:
        return AuthorizedKeys(self.task.driver.context)

    def _parse(self, line: str) -> Fields | None:
        return self._keys.parse(line.strip())

    def _wanted(self) -> dict[str, Fields]:
        text = self.key
        if text.startswith(("http://", "https://", "file://")):
            from trueup.ansible.modules.network.http import client_for

            text = (
                client_for(self.task, validate_certs=self.validate_certs).read(text).decode(errors="replace")
            )
        keys = {}
        for line in (line for line in text.splitlines() if line.strip() and not line.startswith("#")):
            fields = self._parse(line)
            if fields and (self.key_options is not None or self.comment is not None):
                options = ",".join(fields["options"]) if self.key_options is None else self.key_options
                comment = fields["name"] if self.comment is None else self.comment
                fields = self._parse(f"{options} {fields['type']} {fields['key']} {comment}")
            if fields is None:
                raise TrueupError("'key' or 'key_options' holds a line that is no public key")
            keys[fields["key"]] = fields
        return keys

    def _edit(self, lines: list[str]) -> list[str]:
        wanted = self._wanted()
        present = self.state == "present"
        missing = dict(wanted) if present else {}
        kept = []
        for line in lines:
            fields = self._parse(line)
            if fields is None or fields["key"] not in wanted:
                kept += [] if present and self.exclusive_ else [line]
            elif present and _is_same(fields, wanted[fields["key"]]):
                kept.append(line)
                missing.pop(fields["key"], None)
        return kept + [self._keys.format(fields) for fields in missing.values()]

    def _write(self, path: str, text: str, account: pwd.struct_passwd | None) -> None:
        own = Access(0o600, str(account.pw_uid), str(account.pw_gid)) if account else Access(0o600)
        folder = os.path.dirname(path)
        make_directories(self.task, os.path.dirname(folder) if self.manage_dir else folder)
        if self.manage_dir:
            self.task.converge(own._replace(mode=0o700).file(folder, follow=True, ensure="directory"))
        put(self.task, path, text.encode(errors="surrogateescape"), own, follow=self.follow)


def _is_same(one: Fields, other: Fields) -> bool:
    return {**one, "options": sorted(one["options"])} == {**other, "options": sorted(other["options"])}
