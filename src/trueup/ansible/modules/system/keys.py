"""Modules that generate keys, with OpenSSH's and OpenSSL's own programs."""

from __future__ import annotations

import os
import re
import tempfile

from trueup.ansible.modules.arguments import (
    Int,
    Path,
    Str,
    choice,
    default,
    flag,
    needless,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.files.placing import Access, PlacesFiles, put, put_text, read_text, remove
from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError

_USUAL_SIZES = {"rsa": 4096, "dsa": 1024, "ecdsa": 256, "ed25519": 256}


class OpensshKeypair(PlacesFiles):
    """A private key and its public half. One that cannot be read is replaced only if the task says so."""

    path = required(Path)
    state = default(choice("absent", "present"), "present")
    type_ = default(choice(*_USUAL_SIZES), "rsa")
    size = optional(Int)
    comment = optional(Str)
    force = flag()
    regenerate = default(
        choice("always", "fail", "full_idempotence", "never", "partial_idempotence"), "partial_idempotence"
    )
    private_key_format = default(choice("auto", "ssh"), "auto")
    passphrase = refused("other users could read it among ssh-keygen's arguments")
    backend = needless("ssh-keygen is always used.")

    def run(self) -> None:
        size = (self.type_ != "ed25519" and self.size) or _USUAL_SIZES[self.type_]
        self.result.update(
            filename=self.path, type=self.type_, size=size, public_key="", fingerprint="", comment=""
        )
        if os.path.isdir(self.path):
            raise TrueupError(f"{self.path} is a directory")
        if self.state == "absent":
            remove(self.task, self.path)
            remove(self.task, f"{self.path}.pub")
            return
        if self._must_generate(size):
            self.task.perform(f"{self.path}: generated", lambda: self._generate(size))
            if self.task.check:
                return
        self.task.converge(self.access.file(self.path, follow=True))
        self._publish(self._public_key() or "")

    def _public_key(self) -> str | None:
        """Of a copy, since ssh-keygen refuses a key that others may read."""
        with tempfile.NamedTemporaryFile() as copy:
            copy.write(read_file(self.path) or b"")
            copy.flush()
            done = self.task.run("ssh-keygen", "-y", "-P", "", "-f", copy.name)
        return " ".join(done.stdout.split()[:2]) if done.ok else None

    def _describe(self, public: str) -> tuple[int, str, str]:
        """Its size, fingerprint and type."""
        words = self.task.run("ssh-keygen", "-l", "-f", "-", stdin=public.encode()).check().stdout.split()
        return int(words[0]), words[1], words[-1].strip("()").lower()

    def _must_generate(self, size: int) -> bool:
        if self.force or self.regenerate == "always" or not os.path.exists(self.path):
            return True
        public = self._public_key()
        if public is None and self.regenerate != "full_idempotence":
            raise TrueupError(f"{self.path} is damaged or has a passphrase", hint="force=true replaces it")
        fits = public is not None and self._describe(public)[::2] == (size, self.type_)
        if not fits and self.regenerate == "fail":
            raise TrueupError(f"{self.path} has another type or size", hint="force=true replaces it")
        return not fits and self.regenerate != "never"

    def _generate(self, size: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            options = ["-t", self.type_, "-b", str(size), "-C", self.comment or ""]
            self.task.run("ssh-keygen", "-q", "-N", "", *options, "-f", f"{folder}/key").check()
            private = read_file(f"{folder}/key") or b""
        put(self.task, self.path, private, self._access(self.path, 0o600), secret=True)

    def _publish(self, public: str) -> None:
        path = f"{self.path}.pub"
        current = (read_text(self.task, path) or "").strip()
        kept = current.removeprefix(public).strip() if current.startswith(public) else ""
        comment = kept if self.comment is None else self.comment
        put_text(self.task, path, f"{public} {comment}".strip() + "\n", self._access(path, 0o644))
        size, fingerprint, kind = self._describe(public)
        self.result.update(public_key=public, comment=comment, size=size, fingerprint=fingerprint, type=kind)

    def _access(self, path: str, usual: int) -> Access:
        return (
            self.access._replace(mode=usual)
            if self.mode is None and not os.path.exists(path)
            else self.access
        )


class OpensslDhparam(PlacesFiles):
    """Diffie-Hellman parameters of a size."""

    path = required(Path)
    state = default(choice("absent", "present"), "present")
    size = default(Int, 4096)
    force = flag()
    backup = flag()
    return_content = flag()
    select_crypto_backend = needless("openssl is always used.")

    def run(self) -> None:
        self.result.update(filename=self.path, size=self.size)
        if self.state == "absent":
            remove(self.task, self.path)
            return
        if not os.path.isdir(os.path.dirname(self.path) or "."):
            raise TrueupError(f"the directory {os.path.dirname(self.path)} does not exist")
        shown = self.task.run("openssl", "dhparam", "-text", "-noout", "-in", self.path).stdout
        if self.force or re.findall(r"Parameters:\s+\((\d+) bit", shown) != [str(self.size)]:
            self.task.perform(f"{self.path}: generated", self._generate)
        self.task.converge(self.access.file(self.path, follow=True))
        if self.return_content:
            self.result["dhparams"] = read_text(self.task, self.path)

    def _generate(self) -> None:
        parameters = self.task.run("openssl", "dhparam", str(self.size)).check().stdout
        put_text(self.task, self.path, parameters, self.access, backup=self.backup)
