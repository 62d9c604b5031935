"""The module `wait_for`."""

from __future__ import annotations

import os
import re
import socket
import sys
import time

from trueup.ansible.modules.arguments import Int, Path, Str, Strings, choice, default, list_of, optional
from trueup.ansible.modules.module import Module
from trueup.facts.machine import Machine
from trueup.model.diagnostics import TrueupError

_TCP_STATES = {"ESTABLISHED": 1, "SYN_SENT": 2, "SYN_RECV": 3, "FIN_WAIT1": 4, "FIN_WAIT2": 5, "TIME_WAIT": 6}
_GREETING_LIMIT = 1 << 20


class WaitFor(Module):
    """Waits for a port or a file, or for some time."""

    host = default(Str, "127.0.0.1")
    port = optional(Int)
    path = optional(Path)
    state = default(choice("absent", "drained", "present", "started", "stopped"), "started")
    search_regex = optional(Str)
    timeout = default(Int, 300)
    connect_timeout = default(Int, 5)
    delay = default(Int, 0)
    sleep = default(Int, 1)
    active_connection_states = default(list_of(choice(*_TCP_STATES)), list(_TCP_STATES))
    exclude_hosts = default(Strings, [])
    msg = optional(Str)
    exclusive = (("port", "path"),)
    checks = False

    def run(self) -> None:
        if self.state == "drained":
            self.need_one_of("port")
        started = time.monotonic()
        self.result.update(state=self.state, port=self.port, path=self.path, search_regex=self.search_regex)
        self.result.update(match_groups=[], match_groupdict={})
        time.sleep(self.delay + (0 if self.port or self.path else self.timeout))
        while (self.port or self.path) and not self._is_reached():
            self.result["elapsed"] = int(time.monotonic() - started)
            if time.monotonic() + self.sleep > started + self.timeout:
                subject = self.path or f"{self.host}:{self.port}"
                raise TrueupError(self.msg or f"{subject} was not {self.state} within {self.timeout} s")
            time.sleep(self.sleep)
        self.result["elapsed"] = int(time.monotonic() - started)

    def _is_reached(self) -> bool:
        if self.state == "drained":
            return not self._has_connections()
        is_there = self._file_is_there(self.path) if self.path else self._port_is_open()
        return is_there == (self.state in ("present", "started"))

    def _file_is_there(self, path: str) -> bool:
        return os.path.exists(path) and (
            not self.search_regex or self._matches(Machine().text(os.path.abspath(path)))
        )

    def _port_is_open(self) -> bool:
        try:
            with socket.create_connection((self.host, self.port), self.connect_timeout) as connection:
                greeting = b""
                while self.search_regex and not self._matches(greeting.decode(errors="replace")):
                    more = connection.recv(4096)
                    if not more or len(greeting) > _GREETING_LIMIT:
                        return False
                    greeting += more
        except OSError:
            return False
        return True

    def _matches(self, text: str) -> bool:
        if match := re.search(self.search_regex or "", text, re.MULTILINE):
            self.result.update(match_groups=list(match.groups()), match_groupdict=match.groupdict())
        return match is not None

    def _has_connections(self) -> bool:
        ours = _addresses(self.host)
        excluded = {address for host in self.exclude_hosts for address in _addresses(host)}
        states = {_TCP_STATES[name] for name in self.active_connection_states}
        for table in ("/proc/net/tcp", "/proc/net/tcp6"):
            for _, local, remote, state, *_ in map(str.split, Machine().text(table).splitlines()[1:]):
                address, port = _endpoint(local)
                is_ours = port == self.port and ours & {address, "0.0.0.0", "::"}
                if is_ours and int(state, 16) in states and _endpoint(remote)[0] not in excluded:
                    return True
        return False


def _addresses(host: str) -> set[str]:
    return {str(answer[4][0]) for answer in socket.getaddrinfo(host, None)}


def _endpoint(field: str) -> tuple[str, int]:
    digits, _, port = field.partition(":")
    packed = b"".join(int(word, 16).to_bytes(4, sys.byteorder) for word in re.findall(".{8}", digits))
    address = socket.inet_ntop(socket.AF_INET if len(packed) == 4 else socket.AF_INET6, packed)
    return address.removeprefix("::ffff:"), int(port, 16)
