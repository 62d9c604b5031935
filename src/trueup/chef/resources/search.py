"""Finds the template, file or folder of a cookbook that fits this node best."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from trueup.model.diagnostics import TrueupError

if TYPE_CHECKING:
    from trueup.chef.job import Job


def find(job: Job, segment: str, source: str | Sequence[str], cookbook: str | None = None) -> str | None:
    """A list of sources is itself the order of search."""
    found: str | None = job.cookbook(cookbook).find(segment, _candidates(job, segment, source, cookbook))
    return found


def require(job: Job, segment: str, source: str | Sequence[str], cookbook: str | None = None) -> str:
    if found := find(job, segment, source, cookbook):
        return found
    tried = ", ".join(f"{segment}/{each}" for each in _candidates(job, segment, source, cookbook))
    wanted = source if isinstance(source, str) else " or ".join(source)
    raise TrueupError(f"the cookbook {job.cookbook(cookbook).name} has no {wanted}", hint=f"tried {tried}")


def _candidates(job: Job, segment: str, source: str | Sequence[str], cookbook: str | None) -> list[str]:
    if not isinstance(source, str):
        return list(source)
    folders = _folders(job, os.path.join(job.cookbook(cookbook).path, segment))
    return [os.path.normpath(f"{folder}/{source}") for folder in folders]


def _folders(job: Job, root: str) -> Iterator[str]:
    node = job.rt.node
    if os.path.isdir(root) and any(name.startswith("host-") for name in os.listdir(root)):
        yield f"host-{node.read('fqdn')}"  # asked for only then, since it may take a look-up in the DNS
    platform, version = node.read("platform"), str(node.read("platform_version") or "")
    while version:
        yield f"{platform}-{version}"
        version = version.rpartition(".")[0]
    yield from (str(platform), "default", ".")
