"""A git working tree that follows a branch, a tag or a commit of a repository."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from trueup.host.commands import Completed


class Revision(NamedTuple):
    commit: str  # perhaps abbreviated
    name: str | None  # the full name of its branch or tag

    @property
    def branch(self) -> str | None:
        return self.name[len("refs/heads/") :] if self.name and self.name.startswith("refs/heads/") else None


class Checkout(NamedTuple):
    git: Callable[[Sequence[str], str | None], Completed]  # runs git with these arguments, in this directory
    repository: str
    path: str
    remote: str = "origin"
    depth: int | None = None

    def exists(self) -> bool:
        return os.path.exists(os.path.join(self.path, ".git"))

    def ask(self, *arguments: str) -> str:
        return self.git(arguments, self.path).check().stdout.strip()

    def url_of(self, remote: str) -> str:
        return self.git(["config", f"remote.{remote}.url"], self.path).stdout.strip()

    def resolve(self, version: str, *, prefer_tag: bool = False) -> Revision:
        """Asks the repository. What is none of its names is taken for a commit."""
        listing = self.git(["ls-remote", "--symref", "--", self.repository], None).check().stdout
        commits = {name: commit for commit, name in re.findall(r"(?m)^(\w+)\t(.+)", listing)}
        head = re.findall(r"(?m)^ref: (\S+)\tHEAD$", listing) if version == "HEAD" else []
        kinds = ("tags", "heads") if prefer_tag else ("heads", "tags")
        for name in (*head, *(f"refs/{kind}/{version}" for kind in kinds), version):
            if name in commits:
                return Revision(commits.get(name + "^{}", commits[name]), name)
        if self.exists():
            known = self.git(["rev-parse", "--verify", "--quiet", version + "^{commit}"], self.path)
            version = known.stdout.strip() or version
        return Revision(version, None)

    def clone(self, revision: Revision, *options: str) -> None:
        named = revision.name and revision.name.startswith(("refs/heads/", "refs/tags/"))
        start = [f"--branch={str(revision.name).split('/', 2)[2]}"] if named else []
        arguments = [f"--origin={self.remote}", *self._depth(revision), *start, *options]
        self.git(["clone", *arguments, "--", self.repository, self.path], None).check()

    def switch(self, revision: Revision, branch: str | None, refspecs: Sequence[str] = ()) -> None:
        """Discards local changes. With no `branch` to put there, the head is detached."""
        name, upstream = revision.name, revision.branch and f"{self.remote}/{revision.branch}"
        wanted = [f"+{name}:refs/remotes/{upstream}"] if upstream else [name] if name else []
        extent = self._depth(revision) or ["--tags"]
        self.ask("fetch", "--force", *extent, "--", self.remote, *wanted, *refspecs)
        start = ["-B", branch, upstream or revision.commit] if branch else [revision.commit]
        self.ask("checkout", "--force", *start, "--")

    def update_submodules(self, *options: str) -> None:
        if os.path.exists(f"{self.path}/.gitmodules"):
            self.ask("submodule", "sync")
            self.ask("submodule", "update", "--init", "--recursive", *options)

    def _depth(self, revision: Revision) -> list[str]:
        return [f"--depth={self.depth}"] if self.depth and revision.name else []  # a commit may lie deeper
