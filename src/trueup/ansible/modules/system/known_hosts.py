"""The module `known_hosts`."""

from __future__ import annotations

import base64
import hmac
import os
import re
import tempfile

from trueup.ansible.modules.arguments import Path, Str, choice, default, flag, optional, required
from trueup.ansible.modules.files.placing import lines_of, put_text, read_text
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError

_ENTRY = r"\s*(?:(?P<marker>@\S+)\s+)?(?P<hosts>[^\s#]\S*)\s+(?P<type>\S+)\s+(?P<key>\S+)"


class KnownHosts(Module):
    """A host's keys in a known_hosts file. Each replaces the host's key of the same type."""

    name = required(Str, "host")
    key = optional(Str)
    path = default(Path, "~/.ssh/known_hosts")
    hash_host = flag()
    state = default(choice("absent", "present"), "present")

    def run(self) -> None:
        if self.state == "present":
            self.need_one_of("key")
        path = os.path.expanduser(self.path)
        self.result.update(self.values, path=path)
        before = lines_of(read_text(self.task, path))
        lines, own = list(before), self._entries(before)
        given = lines_of(self.key and self.key.strip() + "\n")
        wanted = [entry for entry in (re.match(_ENTRY, line) for line in given) if entry]
        if self.key and not (wanted and (self.hash_host or self._entries(given))):
            raise TrueupError(f"'key' is no line of known_hosts for {self.name}")
        if not self.key:
            lines = [line for number, line in enumerate(lines) if number not in own]
        for entry in wanted:
            self._apply(entry, own, lines)
        if lines != before:
            put_text(self.task, path, "".join(line.removesuffix("\n") + "\n" for line in lines if line))

    def _apply(self, wanted: re.Match[str], own: dict[int, re.Match[str]], lines: list[str]) -> None:
        same = [
            number for number, entry in own.items() if _identity(entry) == _identity(wanted, self.hash_host)
        ]
        if same and self.state == "present":
            return
        rivals = (at for at, entry in own.items() if not entry["marker"] and entry["type"] == wanted["type"])
        for number in same or ([] if wanted["marker"] else rivals):
            lines[number] = ""
        if self.state == "present":
            hosts = _hashed(self.name.lower()) if self.hash_host else wanted["hosts"]
            lines.append(
                wanted.string[: wanted.start("hosts")] + hosts + wanted.string[wanted.end("hosts") :]
            )

    def _entries(self, lines: list[str]) -> dict[int, re.Match[str]]:
        """Those for this host, by their place. ssh-keygen knows all the ways to write a host's name."""
        with tempfile.NamedTemporaryFile() as copy:
            copy.write("".join(lines).encode(errors="surrogateescape"))
            copy.flush()
            said = self.task.run("ssh-keygen", "-F", self.name.lower(), "-f", copy.name).stdout
        places = (int(number) - 1 for number in re.findall(r"(?m)^#.* found: line (\d+)", said))
        return {place: entry for place in places if (entry := re.match(_ENTRY, lines[place]))}


def _identity(entry: re.Match[str], hashed: bool = False) -> tuple[str | None, ...]:
    """Two hashes of one name differ by their salt."""
    hosts = None if hashed or entry["hosts"].startswith("|1|") else entry["hosts"]
    return entry["marker"], hosts, entry["type"], entry["key"]


def _hashed(name: str) -> str:
    salt = os.urandom(20)
    parts = (base64.b64encode(part).decode() for part in (salt, hmac.digest(salt, name.encode(), "sha1")))
    return "|1|" + "|".join(parts)
