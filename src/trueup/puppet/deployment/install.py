"""Install the modules of a Puppetfile."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from trueup.model.diagnostics import Location, TrueupError
from trueup.puppet.deployment import git, lock
from trueup.puppet.deployment.forge import Forge
from trueup.puppet.deployment.lock import Locked
from trueup.puppet.deployment.puppetfile import CONTROL_BRANCH, Wanted, read_puppetfile

# Marks a folder as ours to replace or remove, and says what it holds.
_MARK = ".trueup-module.json"


class InstallOptions(NamedTuple):
    cache: Path
    forge: str | None = None  # in place of the Puppetfile's
    branch: str | None = None  # what `:control_branch` means
    update: bool = False  # disregard the lock file
    force: bool = False  # replace folders that trueup did not install
    trusted: bool = True  # whether the Puppetfile may look at this machine
    local_repositories: bool = True  # whether it may name git repositories on this machine


class Outcome(NamedTuple):
    path: str
    action: str  # "installed", "unchanged" or "removed"
    version: str = ""
    floating: bool = False  # neither pinned nor locked, so another install may get something else
    submodules: tuple[str, ...] = ()  # their paths in a module that was just installed

    def warnings(self) -> list[str]:
        """Such a module is not refused: it works under r10k, which fetches no submodule either."""
        return [f"{self.path}/{path} is a git submodule, and is left empty" for path in self.submodules]


def install_modules(puppetfile: Path, options: InstallOptions, tell: Callable[[Outcome], None]) -> None:
    """Everything is fetched before anything is replaced, so a failure leaves the modules as they were."""
    root = Path(os.path.abspath(puppetfile.parent))
    listed = read_puppetfile(puppetfile, trusted=options.trusted)
    _check_none_nested(root, listed.modules)
    installer = _Installer(root, Forge(options.forge or listed.forge, options.cache / "forge"), options)
    known = {} if options.update else lock.read_lock(root / lock.NAME)
    locked: dict[str, Locked] = {}
    outcomes = []
    with tempfile.TemporaryDirectory(dir=root, prefix=".modules-") as scratch:
        moves = []
        for number, wanted in enumerate(module for module in listed.modules if module.kind != "local"):
            try:
                entry = locked[wanted.path] = installer.resolve(wanted, known.get(wanted.path))
                staged = installer.stage(wanted, entry, Path(scratch, str(number)))
            except TrueupError as error:
                error.location = error.location or wanted.location
                raise
            moves += [(staged, _inside(root, wanted.path, wanted.location))] if staged else []
            floating = not wanted.pinned and entry is not known.get(wanted.path)
            action = "installed" if staged else "unchanged"
            submodules = installer.submodules(wanted, entry) if staged else ()
            outcomes.append(Outcome(wanted.path, action, entry.version, floating, submodules))
        for staged, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                target.rename(staged.with_suffix(".old"))
            staged.rename(target)
    wanted_folders = {_plain(root / module.path) for module in listed.modules}
    for mark in sorted(_inside(root, listed.module_dir, Location(str(puppetfile))).glob(f"*/{_MARK}")):
        is_wanted = any(folder.is_relative_to(mark.parent) for folder in wanted_folders)
        if not is_wanted and not mark.parent.is_symlink():
            shutil.rmtree(mark.parent)
            outcomes.append(Outcome(str(mark.parent.relative_to(root)), "removed"))
    if locked != known:
        lock.write_lock(root / lock.NAME, locked)
    for outcome in outcomes:
        tell(outcome)


class _Installer:
    def __init__(self, root: Path, forge: Forge, options: InstallOptions) -> None:
        self._root = root
        self._forge = forge
        self._options = options

    def resolve(self, wanted: Wanted, known: Locked | None) -> Locked:
        source = git.without_credentials(wanted.source)
        asked = " or ".join(filter(None, (wanted.version, wanted.fallback))) or None
        # A lock file that is merged from branch to branch must not carry one branch's commit along.
        if known and (known.source, known.asked) == (source, asked) and wanted.version != CONTROL_BRANCH:
            return known
        if wanted.kind == "forge":
            return Locked(source, asked, *self._forge.release(source, wanted.version))
        return Locked(source, asked, self._commit(wanted))

    def stage(self, wanted: Wanted, entry: Locked, staged: Path) -> Path | None:
        """None if that version is installed already."""
        target = _inside(self._root, wanted.path, wanted.location)
        mark, content = target / _MARK, json.dumps(entry._asdict()).encode()
        marked = mark.is_file() and not mark.is_symlink()
        if marked and mark.read_bytes() == content and not self._options.force:
            return None
        if target.exists() and not marked and not self._options.force:
            hint = "move it away, mark it `:local => true`, or replace it with --force"
            raise TrueupError(f"{wanted.path} exists, and trueup did not install it", hint=hint)
        if wanted.kind == "forge":
            self._forge.unpack(entry.source, entry.version, entry.sha256 or "", staged)
        else:
            mirror = self._mirror(wanted)
            if not mirror.resolve(entry.version):
                mirror.fetch()
            mirror.export(mirror.resolve(entry.version) or _missing(mirror, entry.version), staged)
        (staged / _MARK).unlink(missing_ok=True)  # a module could ship a link by that name
        (staged / _MARK).write_bytes(content)
        return staged

    def submodules(self, wanted: Wanted, entry: Locked) -> tuple[str, ...]:
        return tuple(self._mirror(wanted).submodules(entry.version)) if wanted.kind == "git" else ()

    def _commit(self, wanted: Wanted) -> str:
        mirror = self._mirror(wanted)
        ref = self._options.branch if wanted.version == CONTROL_BRANCH else wanted.version
        if wanted.version is None and wanted.fallback is None:
            return mirror.default_commit() or _missing(mirror, "a default branch")
        if wanted.pinned and ref and (commit := mirror.resolve(ref)):
            return commit
        mirror.fetch()
        # Left to itself, git would take a tag before a branch of the same name.
        prefixes = ("",) if wanted.pinned else ("refs/heads/", "")
        names = [prefix + name for name in (ref, wanted.fallback) if name for prefix in prefixes]
        found = map(mirror.resolve, names)
        return next(filter(None, found), None) or _missing(
            mirror, ref or wanted.fallback or ":control_branch"
        )

    def _mirror(self, wanted: Wanted) -> git.Mirror:
        if git.is_local(wanted.source) and not self._options.local_repositories:
            raise TrueupError(
                f"{wanted.source} is on the server's own disk, which deployed code may not read"
            )
        return git.Mirror(wanted.source, self._options.cache / "git")


def _missing(mirror: git.Mirror, what: str) -> NoReturn:
    raise TrueupError(f"{mirror.shown_url} does not have {what}")


def _inside(root: Path, relative: str, location: Location) -> Path:
    """No link may be on the way: where one leads can change as modules are installed."""
    path = _plain(root / relative)
    if not path.is_relative_to(root):
        raise TrueupError(f"{relative} leads out of the Puppetfile's folder", location)
    inner = path.relative_to(root)
    for step in (inner, *inner.parents)[:-1]:
        if (root / step).is_symlink():
            raise TrueupError(f"{step} is a link, and modules are not installed through links", location)
    return path


def _check_none_nested(root: Path, modules: list[Wanted]) -> None:
    """Replacing the outer module would lose the inner one, and a link in it could lead anywhere."""
    fetched = {_plain(root / module.path): module for module in modules if module.kind != "local"}
    for module in modules:
        above = _plain(root / module.path).parents
        if outer := next((fetched[folder] for folder in above if folder in fetched), None):
            raise TrueupError(f"{module.path} lies inside the module {outer.path}", module.location)


def _plain(path: Path) -> Path:
    return Path(os.path.normpath(path))
