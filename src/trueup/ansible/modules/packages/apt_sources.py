"""The modules `apt_repository` and `deb822_repository`."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Mapping

from trueup.ansible.modules.arguments import (
    Bool,
    Int,
    Str,
    Strings,
    choice,
    default,
    list_of,
    needless,
    optional,
    required,
)
from trueup.ansible.modules.files.placing import (
    Access,
    Mode,
    lines_of,
    make_directories,
    put,
    put_text,
    read_text,
    remove,
)
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.packages.apt import update_lists
from trueup.host.openpgp import ARMOUR
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Json

_APT = "/etc/apt"
_FIELD_NAMES = {"name": "X-Repolib-Name", "uris": "URIs"}


def _source_in(line: str) -> str:
    """Without its comment, and with single spaces."""
    return " ".join(line.partition("#")[0].split())


class AptRepository(Module):
    """A line of apt's sources. If apt cannot then update its lists, the line is taken back. Not for PPAs."""

    repo = required(Str)
    state = default(choice("absent", "present"), "present")
    filename = optional(Str)
    mode = optional(Mode)
    update_cache = default(Bool, True, "update-cache")
    update_cache_retries = default(Int, 5)
    update_cache_retry_max_delay = default(Int, 12)
    install_python_apt = needless("python3-apt is not needed.")
    validate_certs = needless("It is only for PPAs.")
    codename = needless("It is only for PPAs.")

    def run(self) -> None:
        source = _source_in(self.repo)
        if source.startswith("ppa:"):
            raise UnsupportedError(
                "PPAs are not supported", hint="use deb822_repository with the PPA's URL and key"
            )
        if not re.fullmatch(r"deb(-src)? \S+ \S.*", source):
            raise TrueupError("'repo' must be a line such as `deb URL SUITE COMPONENT`")
        paths = [f"{_APT}/sources.list", *sorted(glob.glob(f"{_APT}/sources.list.d/*.list"))]
        before = {path: text for path in paths if (text := read_text(self.task, path))}
        after = self._with(source, before) if self.state == "present" else _without(source, before)
        self.result.update(repo=self.repo, state=self.state)
        self.result.update(
            sources_added=sorted(after.keys() - before), sources_removed=sorted(before.keys() - after)
        )
        self._write(before, after)
        if after != before and self.update_cache and not self.task.check:
            try:
                update_lists(self.task, self.update_cache_retries, self.update_cache_retry_max_delay)
            except TrueupError:
                self._write(after, before)
                raise

    def _with(self, source: str, files: dict[str, str]) -> dict[str, str]:
        if any(_source_in(line) == source for text in files.values() for line in lines_of(text)):
            return files
        for path, text in files.items():
            lines = lines_of(text)
            for number, line in enumerate(lines):
                if _source_in(enabled := line.lstrip().removeprefix("#").lstrip()) == source:
                    return {**files, path: "".join([*lines[:number], enabled, *lines[number + 1 :]])}
        address = re.sub(r"\[.*?\]|\w+://", "", source).split()[1].rpartition("@")[2]
        name = self.filename or "_".join(re.findall("[a-zA-Z0-9]+", address))
        path = os.path.join(f"{_APT}/sources.list.d", f"{name}.list")
        return {
            **files,
            path: (files[path].removesuffix("\n") + "\n" if path in files else "") + f"{source}\n",
        }

    def _write(self, before: Mapping[str, str], after: Mapping[str, str]) -> None:
        for path in before.keys() - after.keys():
            remove(self.task, path)
        for path, text in after.items():
            if text != before.get(path):
                make_directories(self.task, os.path.dirname(path))
                put_text(self.task, path, text, Access(None if path in before else self.mode or 0o644))


def _without(source: str, files: Mapping[str, str]) -> dict[str, str]:
    kept = {
        path: [line for line in lines_of(text) if _source_in(line) != source] for path, text in files.items()
    }
    return {path: "".join(lines) for path, lines in kept.items() if lines}


class Deb822Repository(Module):
    """A `.sources` file of apt's, and the key that `signed_by` gives as a URL."""

    name = required(Str)
    state = default(choice("absent", "present"), "present")
    mode = default(Mode, 0o644)
    types = default(list_of(choice("deb", "deb-src")), ["deb"])
    uris = optional(Strings)
    suites = optional(Strings)
    components = optional(Strings)
    architectures = optional(Strings)
    languages = optional(Strings)
    targets = optional(Strings)
    signed_by = optional(Str)
    inrelease_path = optional(Str)
    date_max_future = optional(Int)
    enabled = optional(Bool)
    trusted = optional(Bool)
    pdiffs = optional(Bool)
    by_hash = optional(Bool)
    check_date = optional(Bool)
    check_valid_until = optional(Bool)
    allow_insecure = optional(Bool)
    allow_weak = optional(Bool)
    allow_downgrade_to_insecure = optional(Bool)

    def run(self) -> None:
        slug = re.sub("[^a-z0-9-]", "", re.sub(r"[_\s]+", "-", self.name.lower()))
        path, key = f"{_APT}/sources.list.d/{slug}.sources", f"{_APT}/keyrings/{slug}"
        self.result.update(dest=path, repo=None, key_filename=None)
        if self.state == "absent":
            for doomed in (path, f"{key}.asc", f"{key}.gpg"):
                remove(self.task, doomed)
            return
        fields = {**self.values, "mode": None, "state": None}
        if self.signed_by and re.match(r"\w+://", self.signed_by):
            fields["signed_by"] = self.result["key_filename"] = self._download(self.signed_by, key)
        elif self.signed_by and os.path.isfile(self.signed_by):
            self.result["key_filename"] = self.signed_by
        text = "".join(_field(name, value) for name, value in sorted(fields.items()) if value is not None)
        self.result["repo"] = text
        put_text(self.task, path, text, Access(self.mode))

    def _download(self, url: str, stem: str) -> str:
        from trueup.ansible.modules.network.http import client_for

        key = client_for(self.task).read(url)
        path = f"{stem}.asc" if ARMOUR in key else f"{stem}.gpg"
        make_directories(self.task, os.path.dirname(path), Access(0o755))
        put(self.task, path, key, Access(0o644))
        return path


def _field(name: str, value: Json) -> str:
    label = _FIELD_NAMES.get(name) or name.replace("_", "-").title()
    if isinstance(value, bool):
        return f"{label}: {'yes' if value else 'no'}\n"
    text = " ".join(value) if isinstance(value, list) else str(value)
    if "\n" in text:
        return f"{label}:\n" + "".join(f"    {line.strip() or '.'}\n" for line in text.strip().splitlines())
    return f"{label}: {text}\n"
