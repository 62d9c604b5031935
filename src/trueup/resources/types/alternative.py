"""The programs that can stand behind a name such as `editor`. Manifests cannot name this type."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import Anything, Integer, OneOf, Text
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.resource import Resource
from trueup.resources.triggers import PathChanged

_USUAL_PRIORITY = 50
_OFFER = r" - .*priority (-?\d+)\n((?:\s+(?:slave|follower) .*\n)*)"  # after a program's path


class Alternative(Resource):
    """One program on offer under a name, and which of those on offer is chosen."""

    name = Namevar(Text, "The common name.")
    path = Parameter(Text, "The program.")
    link = Parameter(Text, "Where the common name is. Needed only for a new name.")
    ensure = Property(OneOf("present", "absent"), "Whether the program is on offer.")
    priority = Property(Integer, "The highest is chosen automatically.")
    followers = Property(
        Anything,
        "Links that go with it, each as its link, name and path.",
        matches=lambda wanted, current: {name: path for _, name, path in wanted} == current,
    )
    choice = Property(Text, "The program that is chosen, or `auto`.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return (_UpdateAlternatives,)


class _UpdateAlternatives(Provider[Alternative]):
    def watch(self, resource: Alternative) -> list[PathChanged]:
        return [PathChanged(f"/etc/alternatives/{resource.name}")]

    def read(self, wanted: Sequence[Alternative]) -> Iterator[Alternative]:
        for each in wanted:
            shown = self._run("--display", each.name).stdout
            offered = re.search(f"(?m)^{re.escape(each.path or '')}{_OFFER}", shown)
            is_manual = "manual" in shown.partition("\n")[0].removeprefix(each.name)
            chosen = _first(r"currently points to (.+)", shown)
            yield each.found(
                ensure="present" if offered or each.ensure is None else "absent",
                priority=offered and int(offered[1]),
                followers=offered and dict(re.findall(r"(\S+): (\S+)", offered[2])),
                link=_first(rf"link {re.escape(each.name)} is (.+)", shown),
                choice="auto" if each.choice == "auto" and not is_manual else chosen,
            )

    def write(self, changes: Sequence[Change[Alternative]]) -> Iterable[Failure]:
        for change in changes:
            wanted = change.wanted
            if wanted.is_absent():
                self._run("--remove", wanted.name, str(wanted.path)).check()
                continue
            if set(change.properties) - {"choice"}:
                self._install(wanted, change.current)
            if wanted.choice and wanted.choice != change.current.choice:
                words = (
                    ["--auto", wanted.name]
                    if wanted.choice == "auto"
                    else ["--set", wanted.name, wanted.choice]
                )
                self._run(*words).check()
        return ()

    def _install(self, wanted: Alternative, current: Alternative) -> None:
        link = wanted.link or current.link
        if link is None:
            raise TrueupError(f"{wanted.name} is new, so it needs a 'link'")
        if not os.path.exists(wanted.path or ""):
            raise TrueupError(f"{wanted.path} does not exist")
        priority = next(
            each for each in (wanted.priority, current.priority, _USUAL_PRIORITY) if each is not None
        )
        followers = [word for follower in wanted.followers or () for word in ("--slave", *follower)]
        self._run("--install", link, wanted.name, str(wanted.path), str(priority), *followers).check()

    def _run(self, *arguments: str) -> Completed:
        return self.context.run(Command(["update-alternatives", *arguments]))


def _first(pattern: str, text: str) -> str | None:
    return next(iter(re.findall(pattern, text)), None)
