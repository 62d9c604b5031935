"""Commits laid out on this server's disk, with their modules. Each appears whole, and never changes."""

from __future__ import annotations

import json
import logging
import os
import shutil
import stat
import tempfile
from pathlib import Path

from trueup.host.commands import Command, run
from trueup.model.diagnostics import TrueupError
from trueup.puppet.deployment import git, lock
from trueup.puppet.deployment.install import InstallOptions, Outcome, install_modules
from trueup.puppet.environment import CONFIG_FILE

_PUPPETFILE = "Puppetfile"

log = logging.getLogger(__name__)


class Checkouts:
    """Its methods block. The folders are only a cache: any can be made again from the repository."""

    def __init__(self, url: str, root: Path, forge: str | None) -> None:
        self.mirror = git.Mirror(url, root / "mirrors/git")
        self.folder = root / "checkouts"
        self._scratch = root / "checkouts.new"
        self._listings = root / "checkouts.sizes"  # of each one's files, by which damage shows
        self._options = InstallOptions(
            root / "mirrors", forge, trusted=False, local_repositories=git.is_local(url)
        )
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._make_folders()

    def path(self, environment: str, commit: str) -> Path:
        return self.folder / f"{environment}-{commit}"

    def build(self, environment: str, branch: str, commit: str) -> Path:
        target = self.path(environment, commit)
        if self._is_whole(target):
            return target
        self._make_folders()
        if self.mirror.resolve(commit) is None:
            self.mirror.fetch()
        with tempfile.TemporaryDirectory(dir=self._scratch) as scratch:
            tree = Path(scratch, environment)
            self.mirror.export(commit, tree)
            if submodules := self.mirror.submodules(commit):
                raise TrueupError(
                    f"{submodules[0]} is a git submodule, which nodes would get as an empty folder",
                    hint="commit its files, or name it in the Puppetfile with an install_path",
                )
            try:
                self._install_modules(tree, branch)
            except TrueupError as error:
                raise TrueupError(str(error).replace(f"{tree}/", ""), hint=error.hint) from error
            _open_to_workers(tree)
            sizes = _sizes(tree)
            if target.exists():
                log.warning("%s is damaged, and is laid out again", target)
                target.rename(Path(scratch, ".damaged"))
            (self._listings / target.name).write_text(json.dumps(sizes))
            _flush(tree)
            tree.rename(target)
        return target

    def remove_all_but(self, kept: set[Path]) -> None:
        self._make_folders()
        for path in set(self.folder.iterdir()) - kept:
            shutil.rmtree(path.rename(self._scratch / path.name))
            (self._listings / path.name).unlink(missing_ok=True)

    def _make_folders(self) -> None:
        for folder in (self._scratch, self._listings, self.folder):
            folder.mkdir(exist_ok=True)
        self.folder.chmod(0o755)

    def _is_whole(self, tree: Path) -> bool:
        """Code with a file missing may well compile, to a catalog that purges what the file declared."""
        try:
            sizes = json.loads((self._listings / tree.name).read_bytes())
            return tree.is_dir() and all(
                (tree / name).lstat().st_size == size for name, size in sizes.items()
            )
        except (OSError, ValueError):
            return False

    def _install_modules(self, tree: Path, branch: str) -> None:
        # The server reads these as its own user, and quotes them in errors. Even a link that stays inside
        # could lead on through one that a module brings.
        for name in (CONFIG_FILE, _PUPPETFILE, lock.NAME):
            if (tree / name).is_symlink():
                raise TrueupError(f"{name} is a link, and must be a regular file")

        def warn(outcome: Outcome) -> None:
            for warning in outcome.warnings():
                log.warning("in %s, %s", branch, warning)
            if outcome.floating:
                log.warning(
                    "%s of %s is not pinned, so servers may differ: commit %s",
                    outcome.path,
                    branch,
                    lock.NAME,
                )

        if (tree / _PUPPETFILE).exists():
            install_modules(tree / _PUPPETFILE, self._options._replace(branch=branch), warn)


def is_self_contained(tree: Path) -> bool:
    """What lies behind a link out of a checkout can change, though the commit does not."""
    inside = tree.resolve()
    links = (path for path in tree.rglob("*") if path.is_symlink())
    return all(Path(os.path.realpath(link)).is_relative_to(inside) for link in links)


def _sizes(tree: Path) -> dict[str, int]:
    statuses = {str(path.relative_to(tree)): path.lstat() for path in tree.rglob("*")}
    return {name: status.st_size for name, status in statuses.items() if not stat.S_ISDIR(status.st_mode)}


def _open_to_workers(tree: Path) -> None:
    for path in (tree, *tree.rglob("*")):
        mode = path.lstat().st_mode
        if not stat.S_ISLNK(mode):
            path.chmod(0o755 if mode & stat.S_IXUSR else 0o644)


def _flush(tree: Path) -> None:
    """Or a crash could leave a checkout that looks whole, with empty files."""
    run(Command(["sync", "--file-system", str(tree)])).check()
