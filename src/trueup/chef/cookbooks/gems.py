"""Finds the gems that cookbooks ask for among those already on the host. Only pure Ruby ones can load."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.ruby.values import RString, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

_HOMES = (
    *(f"/opt/{client}/embedded/lib/ruby/gems/*" for client in ("chef", "cinc")),
    *("/var/lib/gems/*", "/usr/share/rubygems-integration/all", "/usr/local/share/gems", "/usr/share/gems"),
)


def fits(rt: ChefRuby, version: str, requirements: Sequence[str]) -> bool:
    """By the rules of RubyGems, which has more forms than a cookbook's own constraints."""
    wanted = rt.call(rt.builtin("Gem::Requirement"), "new", rt.to_ruby(list(requirements)))
    actual = rt.call(rt.builtin("Gem::Version"), "new", RString(version))
    return truthy(rt.call(wanted, "satisfied_by?", actual))


def activate(rt: ChefRuby, name: str, requirements: Sequence[str]) -> bool:
    """Lets `require` find the newest version that fits, if there is one."""
    named = rt.host.environment().get("GEM_PATH", "").split(":")
    found: dict[tuple[int, ...], str] = {}
    for home in (*map(glob.escape, filter(None, named)), *_HOMES):
        for folder in glob.glob(f"{home}/gems/{glob.escape(name)}-[0-9]*"):
            version = os.path.basename(folder).removeprefix(f"{name}-")
            # Any other is a prerelease, or a build for one platform.
            if re.fullmatch(r"[0-9]+(\.[0-9]+)*", version) and fits(rt, version, requirements):
                found.setdefault(tuple(map(int, version.split("."))), folder)
    if found:
        rt.load_path.append(RString(os.path.join(found[max(found)], "lib")))
    return bool(found)
