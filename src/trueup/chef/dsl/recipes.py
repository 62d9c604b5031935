"""Chef::Recipe, and the few things that belong to Chef itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.chef.dsl.contexts import include_recipes
from trueup.chef.dsl.ivars import declare_accessors, ivars
from trueup.chef.dsl.properties import VALIDATING
from trueup.ruby.errors import RubyError
from trueup.ruby.methods import Methods
from trueup.ruby.values import RHash, RObject, RString, Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

APPLICATION = Methods()
CHEF = Methods()
EXCEPTIONS = Methods()
INCLUDING = Methods()
RECIPE = Methods()
RESOLVER = Methods()
UNIVERSAL = Methods()

CHEF.singleton("node")(lambda rt, self: rt.node)
CHEF.singleton("run_context")(lambda rt, self: rt.root)
CHEF.singleton("deprecated")(lambda rt, self, kind, message: rt.log("warning", rt.to_s(message)))
RESOLVER.singleton("resolve")(lambda rt, self, name, *, node=None: rt.handlers.resource_class(rt.name(name)))
EXCEPTIONS.singleton("const_missing")(lambda rt, self, name: rt.builtin(f"Chef::Exceptions::{rt.name(name)}"))

UNIVERSAL.instance_methods["lazy"] = VALIDATING.instance_methods["lazy"]
UNIVERSAL.method("tagged?")(
    lambda rt, self, *tags: all(rt.to_s(tag) in rt.to_plain(rt.send(rt.node, "tags")) for tag in tags)
)

declare_accessors(RECIPE.method, "cookbook_name", "recipe_name", "run_context", "params")
RECIPE.method("node")(lambda rt, self: rt.node)
RECIPE.method("tag")(lambda rt, self, *tags: rt.send(rt.node, "tag", *tags))
RECIPE.method("untag")(lambda rt, self, *tags: rt.send(rt.node, "untag", *tags))
RECIPE.method("from_file")(lambda rt, self, path: rt.run_file(rt.text(path), self))


@APPLICATION.singleton("fatal!")
def _fatal(rt: ChefRuby, self: Value, message: Value, status: Value = None) -> None:
    """Neither `ignore_failure` nor a bare `rescue` stops it."""
    raise rt.error("Exception", rt.to_s(message))


@RECIPE.method("initialize", private=True)
def _initialize(rt: ChefRuby, self: RObject, cookbook: Value, recipe: Value, context: Value) -> None:
    state = {"@cookbook_name": cookbook, "@recipe_name": recipe, "@run_context": context, "@params": RHash()}
    ivars(self).update(state)


@RECIPE.method("to_s", "inspect")
def _describe(rt: ChefRuby, self: RObject) -> RString:
    return RString("::".join(rt.to_s(ivars(self)[key]) for key in ("@cookbook_name", "@recipe_name")))


@RECIPE.method("method_missing", private=True)
def _missing(rt: ChefRuby, self: RObject, word: Value, *args: Value) -> None:
    raise unknown_word(rt, word)


def unknown_word(rt: ChefRuby, word: Value) -> RubyError:
    return rt.error("NoMethodError", f"there is no resource, method or variable `{rt.name(word)}`", name=word)


@INCLUDING.method("include_recipe", "load_recipe")
def _include_recipe(rt: ChefRuby, self: RObject, *names: Value) -> Value:
    cookbook = rt.send(self, "cookbook_name") if rt.responds_to(self, "cookbook_name") else None
    return include_recipes(rt, rt.send(self, "run_context"), *names, current_cookbook=cookbook)
