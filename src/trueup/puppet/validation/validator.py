"""Checks files, modules and whole control repositories."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.compiler.definitions import check_module_manifest
from trueup.puppet.compiler.memory import link
from trueup.puppet.context import Context
from trueup.puppet.environment import CONFIG_FILE
from trueup.puppet.generator.module import generate
from trueup.puppet.hiera.checks import check_config
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions
from trueup.puppet.rubyapi.checks import check_file as check_ruby
from trueup.puppet.rubynode.checks import check_plugin
from trueup.puppet.syntax import tree
from trueup.puppet.syntax.checks import STRICT
from trueup.puppet.syntax.parser import parse_manifest, parse_template
from trueup.puppet.syntax.source import Source
from trueup.puppet.validation.layout import Target, targets
from trueup.puppet.validation.names import NameChecker


class Findings(NamedTuple):
    files: int
    problems: list[Diagnostic]  # errors and warnings, by file and line

    @property
    def errors(self) -> int:
        return sum(problem.severity == "error" for problem in self.problems)


def validate(
    paths: Sequence[str], options: CompileOptions, modulepath: Sequence[str] | None = None
) -> Findings:
    found = [target for path in paths for target in targets(path, modulepath)]
    problems = [problem for target in found for problem in _check(target, options)]
    if options.hiera_config:
        problems += check_config(options.hiera_config, "global")
    strict = {"error": "error", "warning": "warning", "off": None}[options.strict]
    rated = {
        problem._replace(severity=severity)
        for problem in problems
        if (severity := strict if problem.severity == STRICT else problem.severity)
    }
    files = {file for target in found for file in target.files}
    return Findings(len(files), sorted(rated, key=lambda each: (each.location or Location(""), each.message)))


def _check(target: Target, options: CompileOptions) -> Iterator[Diagnostic]:
    context = Compiler(target.environment, options._replace(strict="off")).context(Node("validate"))
    if target.is_whole and target.environment.config_version:
        place = Location(f"{target.environment.root}/{CONFIG_FILE}")
        yield Diagnostic("trueup does not run the config_version command", place, "warning")
    parsed = []
    for path in target.files:
        if path.endswith((".rb", ".erb")):
            yield from check_ruby(path, context) or check_plugin(path, context)
        elif path.endswith((".yaml", ".yml")):
            yield from check_config(path, "module" if context.modules.holding(path) else "environment")
        else:
            try:
                parsed.append(_parse(path, context))
            except TrueupError as error:
                yield error.diagnostic._replace(location=error.location or Location(path))
    defined = {
        node.name.lower() for _, root in parsed for node in root.walk() if isinstance(node, tree.Definition)
    }
    names = NameChecker(context, defined, "error" if target.is_whole else "warning")
    for source, root in parsed:
        yield from source.warnings
        for problem in names.check(source, root):
            yield problem._replace(severity="warning") if "/examples/" in source.path else problem


def _parse(path: str, context: Context) -> tuple[Source, tree.Node]:
    content = context.recorder.read_file(path)
    if content is None:
        raise TrueupError("this is not a file that can be read")
    source = Source.from_bytes(content, path)
    root = parse_template(source) if path.endswith(".epp") else parse_manifest(source)
    unit = link(generate(source, root), path)
    if module := context.modules.holding(path):
        folder, *parts = os.path.relpath(path, module.path).removesuffix(".pp").split("/")
        if folder in ("manifests", "functions", "types") and path.endswith(".pp"):
            check_module_manifest(
                unit, "::".join([module.name, *([] if parts == ["init"] else parts)]).lower()
            )
    return source, root
