"""Finds the template, file or folder of a cookbook that fits this node best."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from trueup.model.diagnostics import TrueupError

if TYPE_CHECKING:
    from trueup.chef.cookbooks.cookbook import Cookbook
    from trueup.chef.job import Job
    from trueup.chef.node.node import Node


def find(job: Job, segment: str, source: str | Sequence[str], cookbook: str | None = None) -> str | None:
    """A list of sources is itself the order of search."""
    book = job.cookbook(cookbook)
    return book.find(segment, candidates(job.rt.node, book, segment, source))


def require(job: Job, segment: str, source: str | Sequence[str], cookbook: str | None = None) -> str:
    if found := find(job, segment, source, cookbook):
        return found
    book = job.cookbook(cookbook)
    tried = ", ".join(f"{segment}/{each}" for each in candidates(job.rt.node, book, segment, source))
    wanted = source if isinstance(source, str) else " or ".join(source)
    raise TrueupError(f"the cookbook {book.name} has no {wanted}", hint=f"tried {tried}")


def candidates(node: Node, cookbook: Cookbook, segment: str, source: str | Sequence[str]) -> list[str]:
    if not isinstance(source, str):
        return list(source)
    folders = _folders(node, os.path.join(cookbook.path, segment))
    return [os.path.normpath(f"{folder}/{source}") for folder in folders]


def _folders(node: Node, root: str) -> Iterator[str]:
    if os.path.isdir(root) and any(name.startswith("host-") for name in os.listdir(root)):
        yield f"host-{node.read('fqdn')}"  # asked for only then, since it may take a look-up in the DNS
    platform, version = node.read("platform"), str(node.read("platform_version") or "")
    while version:
        yield f"{platform}-{version}"
        version = version.rpartition(".")[0]
    yield from (str(platform), "default", ".")
