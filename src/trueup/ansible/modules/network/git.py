"""The module `git`."""

from __future__ import annotations

import os
import re
import shlex
import urllib.parse

from trueup.ansible.modules.arguments import Bool, Int, Path, Str, default, flag, optional, refused, required
from trueup.ansible.modules.files.placing import Mode
from trueup.ansible.modules.module import Module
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
    umask = optional(Mode)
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
        if not (self.dest and os.path.exists(os.path.join(self.dest, ".git"))):
            self._create()
            return
        self.result["before"] = self.result["after"] = self._ask("rev-parse", "HEAD")
        if self.update:
            self._update(self.result["before"])

    def _configure(self) -> None:
        self.task.redactor.learn(urllib.parse.urlsplit(self.repo).password)
        ssh = f"{self.task.environment.get('GIT_SSH_COMMAND', 'ssh')} {self.ssh_opts} -o BatchMode=yes"
        if self.accept_hostkey or self.accept_newhostkey:
            ssh += f" -o StrictHostKeyChecking={'no' if self.accept_hostkey else 'accept-new'}"
        if self.key_file:
            ssh += f" -o IdentitiesOnly=yes -i {shlex.quote(self.key_file)}"
        self.task.variables.update(GIT_SSH_COMMAND=ssh, GIT_TERMINAL_PROMPT="0")

    def _git(self, *arguments: str, inside: bool = True) -> Completed:
        umask = self.umask if isinstance(self.umask, int) else None
        cwd = self.dest if inside else None
        return self.task.run_command(Command([self.executable, *arguments], None, cwd=cwd, umask=umask))

    def _ask(self, *arguments: str, inside: bool = True) -> str:
        return self._git(*arguments, inside=inside).check().stdout.strip()

    def _wanted(self) -> tuple[str, str | None]:
        """The commit, perhaps abbreviated, and the full name of its branch or tag."""
        listing = self._ask("ls-remote", "--symref", "--", self.repo, inside=False)
        commits = {name: commit for commit, name in re.findall(r"(?m)^(\w+)\t(.+)", listing)}
        head = re.findall(r"(?m)^ref: (\S+)\tHEAD$", listing) if self.version == "HEAD" else []
        for name in (*head, f"refs/heads/{self.version}", f"refs/tags/{self.version}", self.version):
            if name in commits:
                return commits.get(name + "^{}", commits[name]), name
        return self.version, None

    def _create(self) -> None:
        commit, name = self._wanted()
        self.result.update(before=None, after=commit)
        if not self.clone:
            self.result["changed"] = True
            return
        options = [f"--origin={self.remote}", *self._depth(name)]
        options += [f"--reference={self.reference}"] if self.reference else []
        options += ["--single-branch"] if self.single_branch else []
        if name and name.startswith(("refs/heads/", "refs/tags/")):
            options.append(f"--branch={name.split('/', 2)[2]}")

        def clone() -> None:
            self._ask("clone", *options, "--", self.repo, str(self.dest), inside=False)
            self._switch(commit, name)

        self.task.perform(f"{self.dest}: cloned", clone)

    def _update(self, before: str) -> None:
        modified = self._ask("status", "--porcelain", "--untracked-files=no")
        if modified and not self.force:
            raise TrueupError(f"Local modifications exist in {self.dest}", hint="force=true discards them")
        moved = self.result["remote_url_changed"] = (
            self._ask("config", f"remote.{self.remote}.url") != self.repo
        )
        if moved:
            self.task.perform(
                "remote moved", lambda: self._ask("remote", "set-url", "--", self.remote, self.repo)
            )
        commit, name = self._wanted()
        if name is None:
            commit = (
                self._git("rev-parse", "--verify", "--quiet", commit + "^{commit}").stdout.strip() or commit
            )
        self.result["after"] = commit
        if modified or commit != before:
            self.task.perform(f"{self.dest}: moved to {commit}", lambda: self._switch(commit, name))

    def _depth(self, name: str | None) -> list[str]:
        return [f"--depth={self.depth}"] if self.depth and name else []  # a bare commit may lie deeper

    def _switch(self, commit: str, name: str | None) -> None:
        branch = name.removeprefix("refs/heads/") if name and name.startswith("refs/heads/") else None
        wanted = [f"+{name}:refs/remotes/{self.remote}/{branch}"] if branch else [name] if name else []
        extent = self._depth(name) or ["--tags"]
        self._ask("fetch", "--force", *extent, "--", self.remote, *wanted, *filter(None, [self.refspec]))
        start = ["-B", branch, f"{self.remote}/{branch}"] if branch else [commit]
        self._ask("checkout", "--force", *start, "--")
        if self.recursive and os.path.exists(f"{self.dest}/.gitmodules"):
            self._ask("submodule", "sync")
            self._ask("submodule", "update", "--init", "--recursive", *["--force"] * self.force)
        self.result["after"] = self._ask("rev-parse", "HEAD")
