"""The resource `template`, and rendering. The Ruby half is lib/chef/mixin/template.rb."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.chef.declarations import Prop
from trueup.chef.resources import search, verification
from trueup.chef.resources.adapter import flag
from trueup.chef.resources.files import FromSource, base_name
from trueup.model.diagnostics import TrueupError
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.procs import class_exec, method_from_proc
from trueup.ruby.sources import ERUBIS
from trueup.ruby.values import Proc, RArray, RString, Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby
    from trueup.chef.job import Job

_METHODS = Methods()
_METHODS.method("verify")(verification.add_check)


@_METHODS.method("helper_modules")
def _helper_modules(rt: ChefRuby, self: Value) -> RArray:
    modules: RArray = self.ivars.setdefault("@helper_modules", RArray())
    return modules


@_METHODS.method("helpers")
def _helpers(rt: ChefRuby, self: Value, module: Value = None, *, block: Proc | None = None) -> None:
    if block and module is None:
        module = rt.send(rt.builtin("Module"), "new")
        class_exec(rt, block, module)
    elif block or not isinstance(module, RModule):
        raise rt.error("Chef::Exceptions::ValidationFailed", "helpers takes either a module or a block")
    _helper_modules(rt, self).append(module)


@_METHODS.method("helper")
def _helper(rt: ChefRuby, self: Value, name: Value, *, block: Proc) -> None:
    module = rt.send(rt.builtin("Module"), "new")
    module.define(rt.name(name), method_from_proc(rt, module, rt.name(name), block))
    _helper_modules(rt, self).append(module)


def render(job: Job, path: str, variables: Value) -> bytes:
    """`variables` is a Ruby Hash, or nil."""
    rt = job.rt

    def render_partial(context: Value, name: Value, options: Value) -> RString:
        chosen = rt.to_plain(options)
        source = chosen.get("source") or rt.to_plain(name)
        partial = locate(job, source, chosen.get("cookbook"), local=bool(chosen.get("local")))
        return RString(_evaluate(rt, partial, context))

    rt.require("chef/mixin/template")
    contexts = rt.evaluate("Chef::Mixin::Template::TemplateContext")
    helpers = _helper_modules(rt, job.resource)
    context = rt.call(contexts, "_for", job.resource, RString(path), variables, helpers, Proc(render_partial))
    return _evaluate(rt, path, context).encode(errors="surrogateescape")


def locate(job: Job, source: str | Sequence[str], cookbook: str | None, *, local: bool = False) -> str:
    if not local:
        return search.require(job, "templates", source, cookbook)
    if not isinstance(source, str):
        raise TrueupError("a local template's 'source' is one path")
    return source


def _evaluate(rt: ChefRuby, path: str, context: Value) -> str:
    try:
        with open(path, "rb") as file:
            text = file.read().decode(errors="surrogateescape")
    except OSError as error:
        raise TrueupError(f"cannot read the template {path}: {error.strerror}") from None
    return rt.render(text, path, context, ERUBIS)


class Template(FromSource):
    """A file made from a template under a cookbook's `templates/`.

    `helper(:name) { ... }`, `helpers(Module)` and `helpers { ... }` give the template methods. In it,
    `render 'part.erb'` gives another's text, and takes `variables:`, `source:`, `cookbook:` and `local:`.
    """

    methods = _METHODS

    source = Prop(
        "String Array",
        "Its name. By default the last part of the name, and `.erb`.",
        default=base_name(".erb"),
    )
    variables = Prop(
        "Hash", "Each becomes an `@variable`. Any value, however deep, may be `lazy`.", default={}
    )
    cookbook = Prop("String", "The cookbook that has it, if not the one that declares the resource.")
    local = flag("Whether `source` is a path on this host.")

    def wanted_content(self, resources: contextlib.ExitStack) -> bytes:
        path = locate(self.job, self.source, self.cookbook, local=self.local)
        return render(self.job, path, self.job.ruby_value("variables"))
