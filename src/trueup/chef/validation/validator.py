"""Goes through cookbooks and repositories, file by file."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator, Sequence

from trueup.chef.cookbooks.cookbook import Cookbook
from trueup.chef.cookbooks.loading import name_of_file
from trueup.chef.forms import read_json
from trueup.chef.interpreter import ChefRuby
from trueup.chef.library.local_sources import LocalSources
from trueup.chef.settings import ChefRun
from trueup.chef.validation import layout
from trueup.chef.validation.words import NAMESPACES, ChefGaps, declared_names
from trueup.model.diagnostics import Diagnostic, Location, TrueupError, explain
from trueup.ruby.compiler.erubis import erubis_to_ruby
from trueup.ruby.gaps import as_warnings, tree_of
from trueup.ruby.real_ruby import has_library
from trueup.ruby.sources import ERUBIS

_CODE = ("attributes", "definitions", "libraries", "providers", "recipes", "resources")
_GEM = r"""\s*gem[ (]+['"]([\w.-]+)['"]"""


def validate(paths: Sequence[str], cookbook_paths: Sequence[str]) -> tuple[int, list[Diagnostic]]:
    """How many files were read, and their problems. Dependencies are sought beside each cookbook too."""
    rt = ChefRuby(ChefRun("", "", {}, {}, LocalSources(())), lambda level, text: None)
    rt.host.noop = True
    homes = {
        path: layout.cookbooks_in(path) if os.path.isdir(path) else [layout.cookbook_of(path)]
        for path in paths
    }
    own = [folder for folders in homes.values() for folder in folders if folder]
    shelves = dict.fromkeys([*(os.path.dirname(os.path.abspath(folder)) for folder in own), *cookbook_paths])
    checker = _Checker(rt, [*(folder for shelf in shelves for folder in layout.cookbooks_in(shelf)), *own])
    problems: list[Diagnostic] = []
    for path, folders in homes.items():
        if not os.path.isdir(path):
            problems += checker.check(folders[0], [path])
            continue
        for folder in filter(None, folders):
            problems += [*checker.check_whole(folder), *checker.check(folder, _sources(folder))]
        problems += checker.check(None, layout.definitions_in(path), are_recipes=False)
    return checker.files, problems


class _Checker:
    def __init__(self, rt: ChefRuby, cookbooks: Sequence[str]) -> None:
        self._rt = rt
        self._by_name = {_outline(folder).name: folder for folder in cookbooks}
        self._declared_by = functools.cache(lambda folder: set(_declared_by(folder)))
        self.files = 0

    def check_whole(self, folder: str) -> Iterator[Diagnostic]:
        metadata, cookbook = os.path.join(folder, "metadata.rb"), Cookbook(folder)
        for name in _outline(folder).dependencies:
            if name not in self._by_name:
                message = f"the cookbook {name} is not here, so misspelt names cannot be told from its own"
                yield Diagnostic(message, Location(folder), "warning", "give --cookbook-path")
        lines = layout.read_text(metadata).splitlines() if os.path.isfile(metadata) else []
        for number, line in enumerate(lines, 1):
            if gem := re.match(_GEM, line):
                message = f"trueup cannot install the gem {gem[1]}"
                hint = "it loads all the same if it is on the host, and is pure Ruby"
                yield Diagnostic(message, Location(metadata, number), "warning", hint)
        for path in cookbook.files_under("ohai"):
            yield Diagnostic("Ohai plugins are not run", Location(path), "warning")
        for path in cookbook.files_under("recipes"):
            if path.endswith((".yml", ".yaml", ".json")):
                yield Diagnostic("recipes in YAML or JSON are not supported", Location(path), "warning")

    def check(
        self, folder: str | None, paths: Sequence[str], *, are_recipes: bool = True
    ) -> Iterator[Diagnostic]:
        reach, is_whole = self._with_dependencies(folder)
        declared = {name for each in reach for name in self._declared_by(each)}
        declared |= {
            name
            for path in paths
            if not reach and os.path.isfile(path)
            for name in declared_names(layout.read_text(path))
        }
        gaps = ChefGaps(self._rt, lambda feature: _has_feature(feature, reach), declared)
        for path in paths:
            self.files += 1
            try:
                has_words = are_recipes and not path.endswith("metadata.rb")
                yield from self._check_file(path, gaps, has_words, is_whole)
            except (TrueupError, OSError) as error:
                yield explain(error)

    def _check_file(self, path: str, gaps: ChefGaps, has_words: bool, is_whole: bool) -> list[Diagnostic]:
        if path.endswith(".json"):
            read_json(path)
            return []
        source, is_template = layout.read_text(path), path.endswith(".erb")
        self._rt.cache.check(source, path, template=is_template, trim_mode=ERUBIS)
        root = tree_of(erubis_to_ruby(source) if is_template else source)
        found = list(gaps.within(root))
        if has_words and not is_template:
            # A library's classes have methods of their own ancestors, which only running it would show.
            found += gaps.words(root, knows_all=is_whole and "/libraries/" not in path)
        return as_warnings(path, found)

    def _with_dependencies(self, folder: str | None) -> tuple[list[str], bool]:
        """Also whether all of them are here."""
        reach, is_whole = [folder] if folder else [], True
        for each in reach:
            for name in _outline(each).dependencies:
                is_whole &= name in self._by_name
                if name in self._by_name and self._by_name[name] not in reach:
                    reach.append(self._by_name[name])
        return reach, is_whole


def _outline(folder: str) -> layout.Outline:
    try:
        return layout.outline(folder)
    except (TrueupError, OSError):  # which is reported when its files are checked
        return layout.Outline(os.path.basename(folder), [])


def _sources(folder: str) -> list[str]:
    cookbook = Cookbook(folder)
    code = [path for segment in _CODE for path in cookbook.files_under(segment) if path.endswith(".rb")]
    templates = [path for path in cookbook.files_under("templates") if path.endswith(".erb")]
    tops = [
        cookbook.find("", [name]) for name in ("metadata.json", "metadata.rb", "recipe.rb", "attributes.rb")
    ]
    return [
        os.path.join(folder, os.path.relpath(path, cookbook.path))
        for path in [*tops, *code, *templates]
        if path
    ]


def _declared_by(folder: str) -> Iterator[str]:
    name = _outline(folder).name
    for path in _sources(folder):
        if path.endswith(".rb"):
            yield from declared_names(layout.read_text(path))
        if os.path.basename(os.path.dirname(path)) == "resources":
            yield name_of_file(name, path)


def _has_feature(feature: str, cookbooks: Sequence[str]) -> bool:
    top = feature.partition("/")[0]
    is_chefs = top != "chef-vault" and top.replace("-", "") in map(str.lower, NAMESPACES)
    places = (os.path.join(folder, "libraries", f"{feature.removesuffix('.rb')}.rb") for folder in cookbooks)
    return is_chefs or top.startswith("win32") or has_library(feature) or any(map(os.path.isfile, places))
