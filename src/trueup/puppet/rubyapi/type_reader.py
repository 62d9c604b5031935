"""Runs a type's Ruby to learn what it declares."""

from __future__ import annotations

from collections.abc import Mapping

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.rubyapi.declarations import Declaration, state_of
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.ruby.values import RString


def read_declaration(scope: Context, name: str, path: str) -> Declaration:
    # In an interpreter of its own, every file that the type needs is read for it, and so is noticed.
    rt = PuppetRuby(scope)
    rt.only_declares = True
    rt.load(path)
    summary = rt.to_puppet(rt.call(rt.library_module("Trueup::Declarations"), "summary", RString(name)))
    if summary is None:
        raise TrueupError(f"this file should declare the resource type '{name}'", Location(path))
    patterns = summary["title_patterns"]
    reads = tuple(rt.files.reads)
    return Declaration(
        tuple(summary["attributes"]),
        tuple(summary["key_attributes"]),
        summary["isomorphic"],
        None
        if patterns is None
        else tuple((source, options, tuple(names)) for source, options, names in patterns),
        summary["takes_provider"],
        reads,
        state_of(scope, reads),
    )


def parse_title_in_ruby(scope: Context, name: str, title: str) -> Mapping[str, Value] | None:
    rt = scope.per_compile(PuppetRuby)
    declarations = rt.library_module("Trueup::Declarations")
    attributes: Mapping[str, Value] | None = rt.to_puppet(
        rt.call(declarations, "parse_title", RString(name), RString(title))
    )
    return attributes
