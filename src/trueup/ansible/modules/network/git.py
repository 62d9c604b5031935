"""The module `git`."""

from __future__ import annotations

import shlex
import urllib.parse
from collections.abc import Sequence

from trueup.ansible.modules.arguments import (
    Bool,
    Int,
    Path,
    Str,
    Umask,
    default,
    flag,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.module import Module
from trueup.host.checkouts import Checkout, Revision
from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError

_BY_HAND = "run git in a command"


class Git(Module):
    """Checks out a branch, a tag or a commit. A checkout that is up to date is not fetched."""

    repo = required(Str, "name")
    dest = optional(Path)
    version = default(Str, "HEAD")
    remote = default(Str, "origin")
    refspec = optional(Str)
    reference = optional(Str)
    depth = optional(Int)
    single_branch = flag()
    force = flag()
    clone = default(Bool, True)
    update = default(Bool, True)
    recursive = default(Bool, True)
    track_submodules = refused(_BY_HAND, unless=False)
    accept_hostkey = flag()
    accept_newhostkey = flag()
    key_file = optional(Path)
    ssh_opts = default(Str, "")
    executable = default(Path, "git")
    umask = optional(Umask)
    bare = refused(_BY_HAND, unless=False)
    verify_commit = refused(_BY_HAND, unless=False)
    gpg_allowlist = refused(_BY_HAND, "gpg_whitelist")
    archive = refused(_BY_HAND)
    archive_prefix = refused(_BY_HAND)
    separate_git_dir = refused(_BY_HAND)

    def run(self) -> None:
        if self.clone:
            self.need_one_of("dest")
        if self.version.startswith("-") or self.remote.startswith("-"):
            raise TrueupError("'version' and 'remote' cannot start with '-'")
        self._configure()
        checkout = Checkout(self._git, self.repo, self.dest or "", self.remote, self.depth)
        if not (self.dest and checkout.exists()):
            self._create(checkout)
            return
        self.result["before"] = self.result["after"] = checkout.ask("rev-parse", "HEAD")
        if self.update:
            self._update(checkout, self.result["before"])

    def _configure(self) -> None:
        self.task.redactor.learn(urllib.parse.urlsplit(self.repo).password)
        ssh = f"{self.task.environment.get('GIT_SSH_COMMAND', 'ssh')} {self.ssh_opts} -o BatchMode=yes"
        if self.accept_hostkey or self.accept_newhostkey:
            ssh += f" -o StrictHostKeyChecking={'no' if self.accept_hostkey else 'accept-new'}"
        if self.key_file:
            ssh += f" -o IdentitiesOnly=yes -i {shlex.quote(self.key_file)}"
        self.task.variables.update(GIT_SSH_COMMAND=ssh, GIT_TERMINAL_PROMPT="0")

    def _git(self, arguments: Sequence[str], cwd: str | None) -> Completed:
        return self.task.run_command(Command([self.executable, *arguments], None, cwd=cwd, umask=self.umask))

    def _create(self, checkout: Checkout) -> None:
        revision = checkout.resolve(self.version)
        self.result.update(before=None, after=revision.commit)
        if not self.clone:
            self.result["changed"] = True
            return
        options = [f"--reference={self.reference}"] if self.reference else []
        options += ["--single-branch"] if self.single_branch else []

        def clone() -> None:
            checkout.clone(revision, *options)
            self._switch(checkout, revision)

        self.task.perform(f"{self.dest}: cloned", clone)

    def _update(self, checkout: Checkout, before: str) -> None:
        modified = checkout.ask("status", "--porcelain", "--untracked-files=no")
        if modified and not self.force:
            raise TrueupError(f"Local modifications exist in {self.dest}", hint="force=true discards them")
        moved = self.result["remote_url_changed"] = checkout.url_of(self.remote) != self.repo
        if moved:
            self.task.perform(
                "remote moved", lambda: checkout.ask("remote", "set-url", "--", self.remote, self.repo)
            )
        revision = self._followed(checkout)
        commit = self.result["after"] = revision.commit
        astray = revision.branch and _head_of(checkout) != revision.name
        if modified or commit != before or astray:
            self.task.perform(f"{self.dest}: moved to {commit}", lambda: self._switch(checkout, revision))

    def _followed(self, checkout: Checkout) -> Revision:
        """HEAD means the branch that is checked out, and the repository's own only if there is none."""
        head = _head_of(checkout) if self.version == "HEAD" else "HEAD"
        if head == "HEAD":
            return checkout.resolve(self.version)
        if (revision := checkout.resolve(head)).name is None:
            raise TrueupError(f"{self.dest} is on {head}, which the repository lacks", hint="give a version")
        return revision

    def _switch(self, checkout: Checkout, revision: Revision) -> None:
        checkout.switch(revision, revision.branch, [self.refspec] if self.refspec else [])
        if self.recursive:
            checkout.update_submodules(*["--force"] * self.force)
        self.result["after"] = checkout.ask("rev-parse", "HEAD")


def _head_of(checkout: Checkout) -> str:
    """The full name of its branch, or `HEAD` if it is on none."""
    return checkout.ask("rev-parse", "--symbolic-full-name", "HEAD")
