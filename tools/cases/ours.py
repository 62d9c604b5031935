"""What trueup makes of the cases."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from tools.cases.answers import FACTS, GLOBAL_HIERA, NODE, agrees, catalog_answer, refusal_answer
from tools.cases.files import MANIFEST, Case, lay_out
from trueup.model.diagnostics import TrueupError
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.compiler.standalone import compilers_catalog
from trueup.puppet.environment import Environment
from trueup.puppet.node import Node, trusted_facts
from trueup.puppet.options import CompileOptions


def disagreements(cases: list[Case], folder: Path) -> Iterator[str]:
    """A site has one compiler, so each case also meets what those before it left behind."""
    for site, root in lay_out(cases, folder).items():
        hiera_config = str(root / GLOBAL_HIERA) if GLOBAL_HIERA in site.files else None
        options = CompileOptions(strict=site.strict, hiera_config=hiera_config)
        compiler = Compiler(Environment.from_directory(str(root)), options)
        for case in (case for case in cases if case.site is site):
            answer, message = _ask(compiler, case, root)
            if not agrees(case.answer, answer):
                yield f"{case.name}\n  Puppet: {case.answer}\n  trueup: {answer} {message}"


def _ask(compiler: Compiler, case: Case, root: Path) -> tuple[str, str]:
    """The answer, and the message if it is a refusal."""
    (root / MANIFEST).write_text(case.manifest, "utf-8")
    try:
        result = compiler.compile(Node(NODE, FACTS, trusted_facts(NODE, authenticated="remote")))
    except TrueupError as error:
        if "trueup's Ruby" in error.message:
            return "a lack in the embedded Ruby", str(error)
        # The message names the callers too, and Puppet sometimes blames one of those.
        answers = [
            refusal_answer(case, place and place[:2], root) for place in (error.location, *error.callers)
        ]
        return case.answer if case.answer in answers else answers[0], str(error)
    return catalog_answer(case, json.loads(json.dumps(compilers_catalog(result).to_wire())), root), ""
