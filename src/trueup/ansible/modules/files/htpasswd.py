"""The module `htpasswd`."""

from __future__ import annotations

import re

from trueup.ansible.modules.arguments import Bool, Path, Secret, Str, choice, default, optional, required
from trueup.ansible.modules.files.placing import EditsFile, lines_of
from trueup.model.diagnostics import TrueupError, UnsupportedError

# The mark of each in a hash, which is also its option of `openssl passwd`.
_SCHEMES = {"apr_md5_crypt": "apr1", "md5_crypt": "1", "sha256_crypt": "5", "sha512_crypt": "6"}


class Htpasswd(EditsFile):
    """A user of a web server's password file. It needs openssl, and fails on a hash of another scheme."""

    path = required(Path, "dest", "destfile")
    name = required(Str, "username")
    password = optional(Secret)
    state = default(choice("absent", "present"), "present")
    hash_scheme = default(choice(*_SCHEMES), "apr_md5_crypt", "crypt_scheme")
    create = default(Bool, True)

    def run(self) -> None:
        present = self.state == "present"
        text = self.load(self.path, must_exist=present and not self.create)
        if text is None and not present:
            return
        lines = [line.rstrip("\r\n") for line in lines_of(text) if line.strip()]
        at = next((at for at, line in enumerate(lines) if line.startswith(f"{self.name}:")), len(lines))
        current = "".join(lines[at : at + 1]).partition(":")[2]
        lines[at : at + 1] = [f"{self.name}:{self._hash_for(current)}"] if present else []
        self.store(self.path, "".join(f"{line}\n" for line in lines), secret=True)

    def _hash_for(self, current: str) -> str:
        """The current one if it is of this password."""
        self.need_one_of("password")
        if re.search("[:\r\n]", self.name) or re.search("[\r\n]", self.password or ""):
            raise TrueupError("a name cannot hold a colon, and neither it nor a password a line break")
        if current:
            parts = re.fullmatch(r"\$(apr1|[156])\$(.+)\$[^$]+", current)
            if parts is None:
                raise UnsupportedError(f"the scheme of {self.name}'s present hash is not supported")
            if self._hash(parts[1], "-salt", parts[2]) == current:
                return current
        return self._hash(_SCHEMES[self.hash_scheme])

    def _hash(self, mark: str, *options: str) -> str:
        password = f"{self.password}\n".encode()
        return (
            self.task.run("openssl", "passwd", f"-{mark}", *options, "-stdin", stdin=password)
            .check()
            .stdout.strip()
        )
