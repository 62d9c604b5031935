"""Finds the gems that cookbooks ask for among those already on the host. Only pure Ruby ones can load."""

from __future__ import annotations

import glob
import os
from collections.abc import Mapping, Sequence

from trueup.chef.cookbooks.versions import Constraint, parse_version
from trueup.model.diagnostics import TrueupError

_HOMES = (
    *(f"/opt/{client}/embedded/lib/ruby/gems/*" for client in ("chef", "cinc")),
    *("/var/lib/gems/*", "/usr/share/rubygems-integration/all", "/usr/local/share/gems", "/usr/share/gems"),
)


def library_of(name: str, requirements: Sequence[str], environment: Mapping[str, str]) -> str | None:
    """The `lib` folder of the newest version that fits."""
    homes = [*(glob.escape(home) for home in environment.get("GEM_PATH", "").split(":") if home), *_HOMES]
    found: dict[tuple[int, ...], str] = {}
    for folder in (path for home in homes for path in glob.glob(f"{home}/gems/{glob.escape(name)}-[0-9]*")):
        version = os.path.basename(folder).removeprefix(f"{name}-")
        try:
            if all(Constraint.parse(each).allows(version) for each in requirements):
                found.setdefault(parse_version(version), folder)
        except TrueupError:  # a prerelease, or a build for one platform
            continue
    return os.path.join(found[max(found)], "lib") if found else None
