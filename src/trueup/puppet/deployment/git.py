"""A local mirror of a git repository, through the system's git, so that its credentials apply."""

import contextlib
import functools
import hashlib
import os
import re
import shutil
import tempfile
import time
from pathlib import Path

from trueup.host.commands import Command, Completed, run
from trueup.host.locks import locked
from trueup.model.diagnostics import TrueupError

TIMEOUT = 600.0
_STALE_LOCK_SECONDS = 60

_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",  # others, such as ext, run commands
    "GIT_DIR": None,  # these are set when we are called from a git hook
    "GIT_WORK_TREE": None,
    "GIT_INDEX_FILE": None,
}


class GitError(TrueupError):
    pass


def is_local(url: str) -> bool:
    """By git's rule: a colon before the first slash means a remote host."""
    return url.lower().startswith("file:") or ":" not in url.partition("/")[0]


def without_credentials(text: str) -> str:
    return re.sub(r"(https?://)[^/\s]+@", r"\1", text)


class Mirror:
    def __init__(self, url: str, cache: Path) -> None:
        self._url = url
        self.shown_url = without_credentials(url)
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = cache / f"{hashlib.sha256(self.shown_url.encode()).hexdigest()[:24]}.git"

    def fetch(self) -> None:
        with self._lock():
            self._remove_stale_locks()
            try:
                self._fetch_into(self._folder)
            except GitError:
                if not self._renew_if_damaged():
                    raise

    def fetch_local(self, revision: str) -> str:
        """Any commit of a repository on this machine, such as `HEAD~2` of a shallow clone. Returns its id."""

        def ask(*question: str) -> str:
            return run(
                Command(["git", "-C", self._url, "rev-parse", *question], env=_ENVIRONMENT)
            ).stdout.strip()

        if not (source := ask("--absolute-git-dir")):
            raise GitError(f"{self._url} is not a git repository that this user may use")
        if not (commit := ask("--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")):
            raise GitError(f"{self._url} has no branch, tag or commit {revision}", hint="fetch it first")
        self._git("init", "--quiet", "--bare")
        self._git("-c", "protocol.version=2", "fetch", "--quiet", "--depth=1", "--", source, commit)
        return commit

    def fetch_ref(self, ref: str) -> None:
        """One that is neither a branch nor a tag, such as `refs/pull/7/head`."""
        with self._lock():
            self._git("fetch", "--quiet", "--", self._url, f"+{ref}:{ref}")

    def default_commit(self) -> str | None:
        """The commit of the repository's default branch. It asks the repository itself."""
        self.fetch()
        return self.resolve(self._git("ls-remote", "--", self._url, "HEAD").stdout.partition("\t")[0])

    def branches(self) -> dict[str, str]:
        """Each branch's commit, as of the last fetch."""
        lines = self._git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").stdout
        return {name: commit for name, _, commit in (line.partition(" ") for line in lines.splitlines())}

    def resolve(self, ref: str) -> str | None:
        """The commit that a branch, tag or abbreviated commit names, as of the last fetch."""
        done = self._run("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        return done.stdout.strip() if done.ok else None

    def authors(self, commit: str, since: str) -> tuple[str, ...]:
        """The addresses that the authors and committers claim, of all that `commit` has and `since` lacks."""
        commits = ("--ignore-missing", commit, f"^{since}")
        done = self._git("log", "--no-show-signature", "--format=%ae %ce", *commits, "--")
        return tuple(sorted(set(done.stdout.lower().split())))

    def submodules(self, commit: str) -> list[str]:
        """Their paths. `export` leaves an empty folder at each."""
        entries = self._git("ls-tree", "-r", "-z", commit).stdout.split("\0")
        return [entry.partition("\t")[2] for entry in entries if entry.startswith("160000 ")]

    def export(self, commit: str, target: Path) -> None:
        """Write the commit's files into a new folder. `git archive` would leave some out."""
        try:
            self._export(commit, target)
        except GitError:
            with self._lock():
                if not self._renew_if_damaged():
                    raise
            shutil.rmtree(target)
            self._export(commit, target)

    def _export(self, commit: str, target: Path) -> None:
        target.mkdir()
        with tempfile.TemporaryDirectory() as scratch:
            tree = {"GIT_INDEX_FILE": os.path.join(scratch, "index"), "GIT_WORK_TREE": str(target)}
            self._git("-c", "core.autocrlf=false", "read-tree", "--reset", "-u", commit, variables=tree)

    def _lock(self) -> contextlib.AbstractContextManager[object]:
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may have been deleted
        return locked(f"{self._folder}.lock", wait=TIMEOUT, what="another fetch")

    def _fetch_into(self, folder: Path) -> None:
        git = functools.partial(self._git, variables={"GIT_DIR": str(folder)})
        git("init", "--quiet", "--bare")
        # A commit that was forced off its branch must stay: nodes may still be on it.
        git("config", "gc.pruneExpire", "never")
        refs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
        git("fetch", "--quiet", "--prune", "--update-head-ok", "--", self._url, *refs)

    def _renew_if_damaged(self) -> bool:
        """The old one goes only once the new one is whole, since the repository may be out of reach."""
        if self._run("fsck", "--no-dangling").ok:
            return False
        fresh = self._folder.with_suffix(".new")
        shutil.rmtree(fresh, ignore_errors=True)
        self._fetch_into(fresh)
        shutil.rmtree(self._folder, ignore_errors=True)
        fresh.rename(self._folder)
        return True

    def _remove_stale_locks(self) -> None:
        """A git that was killed leaves them, and no later one would get past."""
        for lock in (*self._folder.glob("*.lock"), *self._folder.glob("refs/**/*.lock")):
            with contextlib.suppress(FileNotFoundError):
                if lock.stat().st_mtime < time.time() - _STALE_LOCK_SECONDS:
                    lock.unlink()

    def _git(self, *arguments: str, variables: dict[str, str] | None = None) -> Completed:
        done = self._run(*arguments, variables=variables)
        if not done.ok:
            raise GitError(f"git failed for {self.shown_url}: {without_credentials(done.stderr.strip())}")
        return done

    def _run(self, *arguments: str, variables: dict[str, str] | None = None) -> Completed:
        environment = {**_ENVIRONMENT, "GIT_DIR": str(self._folder), **(variables or {})}
        has_password = self._url in arguments and self._url != self.shown_url
        return run(Command(["git", *arguments], TIMEOUT, env=environment, umask=0o022, secret=has_password))
