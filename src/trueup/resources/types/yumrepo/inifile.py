"""Repositories, as sections of yum's and dnf's configuration files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from glob import escape, glob
from typing import TYPE_CHECKING

from trueup.host import files
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError
from trueup.resources.lines import NumberedLines
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.triggers import PathChanged
from trueup.resources.types.records import store_file
from trueup.resources.types.yumrepo import sections
from trueup.resources.types.yumrepo.declaration import Yumrepo

if TYPE_CHECKING:
    from trueup.resources.context import Context

# Each property's name in the file.
_KEYS = {name: "name" if name == "descr" else name for name in Yumrepo.properties if name != "ensure"}


class RepoFiles(Provider[Yumrepo]):
    name = "inifile"

    main_files: Sequence[str] = ("/etc/dnf/dnf.conf", "/etc/yum.conf")
    usual_folders: Sequence[str] = ("/etc/yum.repos.d", "/etc/yum/repos.d")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._found: dict[str, tuple[str, dict[str, str]]] | None = None

    def watch(self, resource: Yumrepo) -> list[PathChanged]:
        return [PathChanged(folder, recursive=True) for folder in self._folders()]

    def forget(self) -> None:
        self._found = None

    def _main_file(self) -> str:
        return next(filter(os.path.exists, self.main_files), self.main_files[-1])

    def _folders(self) -> list[str]:
        main = sections.parse_sections(_lines(self._main_file())).get("main")
        configured = main.settings.get("reposdir", "").replace(",", " ").split() if main else []
        return list(filter(os.path.isdir, configured or self.usual_folders))

    def _repositories(self) -> dict[str, tuple[str, dict[str, str]]]:
        """Each one's file and settings."""
        if self._found is None:
            paths = [path for folder in self._folders() for path in sorted(glob(f"{escape(folder)}/*.repo"))]
            self._found = {
                name: (path, section.settings)
                for path in reversed([self._main_file(), *paths])
                for name, section in sections.parse_sections(_lines(path)).items()
                if name != "main"
            }
        return self._found

    def _destination(self, repo: Yumrepo) -> str:
        target = None if repo.target == "absent" else repo.target
        if target is None and repo.name in self._repositories():
            return self._repositories()[repo.name][0]
        folders = self._folders()
        if not folders:
            return self._main_file()
        folder, name = os.path.split(target or repo.name)
        return os.path.join(
            folder if folder in folders else folders[-1], name.removesuffix(".repo") + ".repo"
        )

    def resolve(self, resource: Yumrepo) -> Yumrepo:
        # dnf turns the proxy off with an empty value, where yum has a word for it.
        return (
            resource.but(proxy="") if resource.proxy == "_none_" and self.context.which("dnf") else resource
        )

    def read(self, wanted: Sequence[Yumrepo]) -> Iterable[Yumrepo]:
        return [self._state(repo) for repo in wanted]

    def _state(self, repo: Yumrepo) -> Yumrepo:
        path, settings = self._repositories().get(repo.name, (None, {}))
        if path is None or (repo.ensure == "present" and path != self._destination(repo)):
            return repo.found(ensure="absent")
        return repo.found(
            ensure="present", target=path, **{name: settings.get(key) for name, key in _KEYS.items()}
        )

    def instances(self) -> Iterable[Yumrepo]:
        return self.read([Yumrepo.build(name, {}) for name in sorted(self._repositories())])

    def in_sync(self, name: str, wanted: Yumrepo, current: Yumrepo) -> bool:
        value = current.values.get(name)
        return sections.normalised(wanted.values[name]) == ("absent" if value is None else value)

    def write(self, changes: Sequence[Change[Yumrepo]]) -> Iterable[Failure]:
        for change in changes:
            repo = change.wanted
            old_path, old_settings = self._repositories().get(repo.name, (None, {}))
            path = None if repo.is_absent() else self._destination(repo)
            if path:
                self._update(path, change, old_settings)
            if old_path and old_path != path:
                self._remove(old_path, repo.name)
        return ()

    def _update(self, path: str, change: Change[Yumrepo], old_settings: dict[str, str]) -> None:
        repo, lines = change.wanted, _lines(path)
        if repo.name == "main" or not re.fullmatch(r"[^\[\]/\r\n]+", repo.name):
            raise TrueupError(f"{repo.name!r} cannot be the id of a repository")
        settings = {
            key: None if repo.values[name] == "absent" else repo.values[name]
            for name, key in _KEYS.items()
            if name in repo.values and (name in change or "ensure" in change)
        }
        if section := sections.parse_sections(lines).get(repo.name):
            sections.update(lines, section, settings)
        else:
            lines.append(f"[{repo.name}]", *sections.setting_lines({**old_settings, **settings}))
        store_file(self.context, path, bytes(lines))

    def _remove(self, path: str, name: str) -> None:
        lines = _lines(path)
        found = sections.parse_sections(lines)
        if len(found) > 1 or path in self.main_files:
            sections.remove(lines, found[name])
            store_file(self.context, path, bytes(lines))
            return
        with locate(path) as entry:
            self.context.backups.keep(entry)
            files.remove(entry)


def _lines(path: str) -> NumberedLines:
    return NumberedLines(files.read_file(path) or b"")
