"""Chef::CookbookVersion, and what a run context can say about cookbooks and their files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.chef.cookbooks.cookbook import Cookbook
from trueup.chef.resources.search import candidates
from trueup.ruby.methods import Methods
from trueup.ruby.values import RObject, RString, Value, symbol

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

CONTEXT = Methods()
COOKBOOK = Methods()


class _CookbookVersion(RObject):
    class_name = "Chef::CookbookVersion"

    def __init__(self, cookbook: Cookbook) -> None:
        self.cookbook = cookbook


def cookbook_version(rt: ChefRuby, name: Value) -> Value:
    cookbook = rt.cookbooks.get(rt.to_s(name))
    return cookbook and _CookbookVersion(cookbook)


def _find_file(rt: ChefRuby, cookbook: Cookbook, segment: str, source: Value) -> str | None:
    return cookbook.find(segment, candidates(rt.node, cookbook, segment, rt.to_plain(source)))


def _declare_file_test(method: str, segment: str) -> None:
    @CONTEXT.method(method)
    def has(rt: ChefRuby, self: Value, name: Value, source: Value) -> bool:
        return bool(_find_file(rt, rt.loader.cookbook(rt.to_s(name)), segment, source))


_declare_file_test("has_template_in_cookbook?", "templates")
_declare_file_test("has_cookbook_file_in_cookbook?", "files")
CONTEXT.method("cookbook_collection")(
    lambda rt, self: rt.mash({name: _CookbookVersion(each) for name, each in rt.cookbooks.items()})
)


@COOKBOOK.method("preferred_filename_on_disk_location")
def _place_of(rt: ChefRuby, self: _CookbookVersion, node: Value, segment: Value, source: Value) -> RString:
    if path := _find_file(rt, self.cookbook, rt.name(segment), source):
        return RString(path)
    problem = f"the cookbook {self.cookbook.name} has no {rt.to_s(source)} among its {rt.name(segment)}"
    raise rt.error("Chef::Exceptions::FileNotFound", problem)


COOKBOOK.method("name")(lambda rt, self: symbol(self.cookbook.name))
COOKBOOK.method("version")(lambda rt, self: RString(self.cookbook.version))
COOKBOOK.method("root_dir")(lambda rt, self: RString(self.cookbook.path))
COOKBOOK.method("metadata")(lambda rt, self: self)
