"""Works out what a path holds: which files to check, and the environment in which their names resolve."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.puppet.environment import CONFIG_FILE, Environment

# Nothing in these is loaded by a compile: they hold tests, content for nodes, and code for other tools.
_SKIPPED_FOLDERS = frozenset({"files", "pkg", "plans", "spec", "tasks", "vendor"})
_CODE_FOLDERS = frozenset({"functions", "lib", "manifests", "templates", "types"})
_ENVIRONMENT_MARKS = (CONFIG_FILE, "Puppetfile", "manifests/site.pp", "modules")


class Target(NamedTuple):
    environment: Environment
    files: list[str]
    is_whole: bool  # all the code that a node could get is here, so a name that is not found is an error


def targets(path: str, modulepath: Sequence[str] | None) -> Iterator[Target]:
    place = Path(os.path.abspath(path))
    if not place.exists():
        raise TrueupError(f"{path} does not exist")
    if (place / "environments").is_dir():
        for root in sorted(filter(Path.is_dir, (place / "environments").iterdir())):
            yield _whole(_environment_at(root), modulepath)
    elif _is_environment(place):
        yield _whole(_environment_at(place), modulepath)
    else:
        files = list(_files_under(str(place))) if place.is_dir() else [str(place)]
        yield Target(_with_modulepath(_surroundings(place), modulepath), files, is_whole=False)


def _environment_at(root: Path) -> Environment:
    """In a code folder it also sees that folder's modules, as it does on a server."""
    shared = [str(root.parent.parent / "modules")] if root.parent.name == "environments" else []
    return Environment.from_directory(str(root), base_modulepath=shared)


def _whole(environment: Environment, modulepath: Sequence[str] | None) -> Target:
    environment = _with_modulepath(environment, modulepath)
    assert environment.root
    folders = [environment.root, *environment.modulepath]
    files = dict.fromkeys(file for folder in folders for file in _files_under(folder))
    return Target(environment, list(files), is_whole=True)


def _with_modulepath(environment: Environment, modulepath: Sequence[str] | None) -> Environment:
    return environment if modulepath is None else environment._replace(modulepath=tuple(modulepath))


def _is_environment(folder: Path) -> bool:
    if (folder / "metadata.json").exists() or (folder / "manifests/init.pp").exists():
        return False
    return any((folder / mark).exists() for mark in _ENVIRONMENT_MARKS)


def _is_module(folder: Path) -> bool:
    return (folder / "metadata.json").exists() or (
        (folder / "manifests").is_dir() and not _is_environment(folder)
    )


def _surroundings(place: Path) -> Environment:
    """For a part of something larger: the environment around it, or else its module's neighbours."""
    for folder in place.parents:
        if (folder / CONFIG_FILE).exists() or (folder / "manifests/site.pp").exists():
            return _environment_at(folder)
    module = next(filter(_is_module, [place, *place.parents]), None)
    return Environment(modulepath=(str(module.parent if module else place),))


def _may_be_layer(folder: Path, top: str) -> bool:
    """Hiera reads the hiera.yaml of a module or an environment. One among a module's data is just data."""
    return not any(_is_module(outer) for outer in folder.parents if outer.is_relative_to(top))


def _files_under(top: str) -> Iterator[str]:
    seen = set()
    for folder, subfolders, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        skipped = _SKIPPED_FOLDERS if _CODE_FOLDERS.intersection(subfolders) else ()
        subfolders[:] = sorted(name for name in subfolders if name not in skipped and name[0] != ".")
        is_library = "lib" in Path(folder).relative_to(os.path.dirname(top)).parts
        suffixes = (".pp", ".epp", ".erb", ".rb") if is_library else (".pp", ".epp", ".erb")
        is_layer = folder == top or _may_be_layer(Path(folder), top)
        for name in sorted(names):
            if (name.endswith(suffixes) and name[0] != ".") or (name == "hiera.yaml" and is_layer):
                yield os.path.join(folder, name)
