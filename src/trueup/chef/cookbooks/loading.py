"""The first pass: runs the cookbooks' files in Chef's order."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from trueup.chef.cookbooks import gems
from trueup.chef.cookbooks.cookbook import Cookbook, metadata_file
from trueup.chef.dsl.contexts import RunContext
from trueup.chef.library.index import CHEF_VERSION
from trueup.chef.run_lists import placed_at, split_recipe
from trueup.model.diagnostics import Location, UnsupportedError
from trueup.ruby.modules import RModule
from trueup.ruby.values import RObject, RString, Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby


class Loader:
    def __init__(self, rt: ChefRuby) -> None:
        self._rt = rt
        self.recipes: list[str] = []  # those that have been included, by their full names
        self._attribute_files: set[str] = set()

    def load(self, cookbooks: Sequence[Cookbook]) -> None:
        """All but the recipes."""
        self._rt.cookbooks.update({cookbook.name: cookbook for cookbook in cookbooks})
        for cookbook in cookbooks:
            self._check_chef_version(cookbook)
        for phase in (self._gems, self._libraries, self._attributes, self._resources, self._definitions):
            for cookbook in cookbooks:
                phase(cookbook)

    def include_recipe(self, name: str, context: RunContext, current_cookbook: str = "") -> Value:
        """Gives the recipe, or nil if it has been included before."""
        cookbook_name, recipe = split_recipe(current_cookbook + name if name.startswith("::") else name)
        full_name = f"{cookbook_name}::{recipe}"
        if full_name in self.recipes:
            return None
        cookbook = self.cookbook(cookbook_name)
        path = cookbook.ruby_file("recipes", recipe, "recipe.rb")
        if path is None:
            if other := cookbook.find("recipes", [f"{recipe}.{kind}" for kind in ("yml", "yaml", "json")]):
                raise UnsupportedError("recipes in YAML or JSON are not supported", Location(other))
            problem = f"the cookbook {cookbook_name} has no recipe {recipe}"
            raise self._rt.error("Chef::Exceptions::RecipeNotFound", problem)
        self.recipes.append(full_name)
        self._rt.node.note_recipe(full_name)
        return self.run_recipe(path, cookbook_name, recipe, context)

    def run_recipe(self, path: str, cookbook: str, name: str, context: RunContext) -> Value:
        rt = self._rt
        recipe = rt.send(rt.builtin("Chef::Recipe"), "new", RString(cookbook), RString(name), context)
        rt.run_file(path, recipe)
        return recipe

    def include_attribute(self, name: str) -> None:
        cookbook, file = split_recipe(name)
        path = self.cookbook(cookbook).ruby_file("attributes", file, "attributes.rb")
        if path is None:
            problem = f"the cookbook {cookbook} has no attributes file {file}"
            raise self._rt.error("Chef::Exceptions::AttributeNotFound", problem)
        self._run_attributes(path)

    def cookbook(self, name: str) -> Cookbook:
        if name not in self._rt.cookbooks:
            problem = f"the cookbook {name} is not part of this run: add `depends '{name}'` to metadata.rb"
            raise self._rt.error("Chef::Exceptions::CookbookNotFound", problem)
        return self._rt.cookbooks[name]

    def _check_chef_version(self, cookbook: Cookbook) -> None:
        """Chef refuses to go on. Here, whatever the cookbook then lacks fails by name."""
        wanted = cookbook.metadata.chef_versions
        with _in_metadata(cookbook):
            fits = any(gems.fits(self._rt, CHEF_VERSION, line) for line in wanted)
        if wanted and not fits:
            versions = " or ".join(", ".join(line) for line in wanted)
            problem = f"the cookbook {cookbook.name} is for Chef {versions}"
            self._rt.log("warning", f"{problem}, and trueup follows {CHEF_VERSION}")

    def _gems(self, cookbook: Cookbook) -> None:
        rt = self._rt
        for name, requirements in cookbook.metadata.gems.items():
            with _in_metadata(cookbook):
                is_there = gems.activate(rt, name, requirements)
            if not is_there:
                problem = f"the cookbook {cookbook.name} needs the gem {name}, which is not installed"
                rt.log("warning", problem)

    def _libraries(self, cookbook: Cookbook) -> None:
        rt, patterns = self._rt, cookbook.metadata.eager_libraries
        if _ruby_files(cookbook, "ohai"):
            rt.log("warning", f"the Ohai plugins of the cookbook {cookbook.name} are not run")
        folder = os.path.join(cookbook.path, "libraries")
        if patterns is not None:
            rt.load_path.insert(0, RString(folder))
        for path in _ruby_files(cookbook, "libraries"):
            relative = os.path.relpath(path, folder)
            if patterns is None or any(fnmatchcase(relative, each.replace("**/", "*")) for each in patterns):
                rt.require(path)

    def _attributes(self, cookbook: Cookbook) -> None:
        if default := cookbook.ruby_file("attributes", "default", "attributes.rb"):
            self._run_attributes(default)
        for path in _ruby_files(cookbook, "attributes"):
            if os.path.basename(path) != "default.rb":
                self._run_attributes(path)

    def _run_attributes(self, path: str) -> None:
        if path not in self._attribute_files:
            self._attribute_files.add(path)
            self._rt.run_file(path, self._rt.node)

    def _resources(self, cookbook: Cookbook) -> None:
        rt = self._rt
        for segment, base in (("providers", "Chef::Provider"), ("resources", "Chef::Resource")):
            for path in _ruby_files(cookbook, segment):
                if not os.path.basename(path).startswith("_"):  # a partial
                    cls: RModule = rt.call(rt.class_class, "new", rt.builtin(f"{base}::LWRPBase"))
                    rt.run_file(path, cls)
                    rt.handlers.name_after_file(cls, name_of_file(cookbook.name, path))

    def _definitions(self, cookbook: Cookbook) -> None:
        for path in _ruby_files(cookbook, "definitions"):
            reader = RObject()
            reader.cls = self._rt.builtin("Chef::ResourceDefinitionList")
            self._rt.run_file(path, reader)


def name_of_file(cookbook: str, path: str) -> str:
    """What recipes call the resource of resources/NAME.rb, besides what it `provides`."""
    stem = os.path.basename(path).removesuffix(".rb")
    return re.sub(r"\W", "_", cookbook if stem == "default" else f"{cookbook}_{stem}").lstrip("_")


def _in_metadata(cookbook: Cookbook) -> AbstractContextManager[None]:
    return placed_at(Location(metadata_file(cookbook.path) or cookbook.path))


def _ruby_files(cookbook: Cookbook, segment: str) -> list[str]:
    return [path for path in cookbook.files_under(segment) if path.endswith(".rb")]
