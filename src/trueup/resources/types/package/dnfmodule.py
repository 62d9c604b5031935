"""dnf's modules, whose `ensure` is a stream. Reading starts no program."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from trueup.host.commands import Command, Completed
from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.types.package.declaration import Package
from trueup.resources.types.package.manager import TRANSACTION_TIMEOUT

_STATES = "/etc/dnf/modules.d"


class DnfModule(Provider[Package]):
    name = "dnfmodule"
    commands = ("dnf",)
    lacks = frozenset({"command", "mark", "source", "install_options", "uninstall_options"})

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return None

    def read(self, wanted: Sequence[Package]) -> Iterator[Package]:
        for module in wanted:
            if module.ensure == "latest":
                raise UnsupportedError("a module has streams, not a latest version")
            if module.name.startswith("-") or "/" in module.name:
                raise TrueupError(f"{module.name!r} is not the name of a module")
            state = (read_file(f"{_STATES}/{module.name}.module") or b"").decode(errors="replace")
            settings = dict(re.findall(r"(?m)^(\w+) *= *(.*)$", state))
            ensure = {"enabled": settings.get("stream"), "disabled": "disabled"}.get(
                settings.get("state", "")
            )
            yield module.found(ensure=ensure or "absent", flavor=settings.get("profiles") or None)

    def in_sync(self, name: str, wanted: Package, current: Package) -> bool:
        if name == "flavor":
            return wanted.flavor in (current.flavor or "").replace(",", " ").split()
        if wanted.ensure == "present":
            return current.ensure not in ("absent", "disabled")
        return current.is_absent() if wanted.is_absent() else wanted.ensure == current.ensure

    def write(self, changes: Sequence[Change[Package]]) -> Iterable[Failure]:
        for change in changes:
            module, current = change.wanted, change.current
            if module.ensure == "disabled":  # what it has installed stays
                self._dnf("disable", module.name).check()
                continue
            if "ensure" in change and current.flavor:
                self._dnf("remove", module.name).check()
            if "ensure" in change and not current.is_absent():
                self._dnf("reset", module.name).check()
            if not module.is_absent():
                self._install(module)
        return ()

    def _install(self, module: Package) -> None:
        stream = f"{module.name}:{module.version}" if module.version else module.name
        if module.flavor:
            self._dnf("install", f"{stream}/{module.flavor}").check()
            return
        done = None if module.enable_only else self._dnf("install", stream)
        # A stream that has no default profile can only be enabled.
        if done is None or (not done.ok and "groups or modules" in done.stderr):
            done = self._dnf("enable", stream)
        done.check()

    def _dnf(self, action: str, module: str) -> Completed:
        return self.context.run(Command(["dnf", "-y", "module", action, module], TRANSACTION_TIMEOUT))
