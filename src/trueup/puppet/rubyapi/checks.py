"""What `trueup validate` checks in templates and in modules' Ruby, without running them."""

from __future__ import annotations

import os
import re

from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.puppet.context import Context
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.puppet.rubyapi.library_path import library_folders
from trueup.puppet.text_files import as_text
from trueup.ruby.compiler.erb import template_to_ruby
from trueup.ruby.gaps import Gaps, as_warnings, defined_names, tree_of


def check_file(path: str, scope: Context) -> list[Diagnostic]:
    """The faults of an .erb or .rb file. What it uses and we lack is a warning: that code may never run."""
    if "/lib/puppet/datatypes/" in path:
        return [Diagnostic("data types that are written in Ruby are not supported", Location(path))]
    is_template = not path.endswith(".rb")
    rt = scope.per_compile(PuppetRuby)
    try:
        source = as_text(path, scope.recorder.read_file(path) or b"")
        rt.cache.check(source, path, template=is_template)
    except TrueupError as error:
        return [error.diagnostic]
    if not (is_template or re.search(r"/lib/puppet/(parser/)?functions/", path)):
        return []  # the rest runs on nodes, where more of Puppet is loaded
    return gaps_in(rt, path)


def gaps_in(rt: PuppetRuby, path: str) -> list[Diagnostic]:
    """Warnings of what a sound file uses and this interpreter lacks."""
    source = as_text(path, rt.top.recorder.read_file(path) or b"")
    is_template = not path.endswith(".rb")
    gaps = Gaps(rt, rt.has_feature, lambda: rt.top.per_compile(_defined_by_modules), ("Puppet", "Facter"))
    return as_warnings(path, gaps.within(tree_of(template_to_ruby(source, "-") if is_template else source)))


def _defined_by_modules(top: Context) -> set[str]:
    """The names of all classes, constants and methods that any module's Ruby defines."""
    patterns = (os.path.join(folder, "**", "*.rb") for folder in library_folders(top))
    sources = (
        top.recorder.read_file(path) or b"" for pattern in patterns for path in top.recorder.glob(pattern)
    )
    return {name for source in sources for name in defined_names(source.decode(errors="replace"))}
