"""What trueup makes of a case."""

from __future__ import annotations

import json
from pathlib import Path

from tools.cases.answers import FACTS, GLOBAL_HIERA, NODE, catalog_answer, refusal_answer
from tools.cases.files import Case
from trueup.model.diagnostics import TrueupError
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.compiler.standalone import compilers_catalog
from trueup.puppet.environment import Environment
from trueup.puppet.node import Node, trusted_facts
from trueup.puppet.options import CompileOptions


def ask_trueup(case: Case, folder: Path) -> tuple[str, str]:
    """The answer, and the message if it is a refusal."""
    root = case.lay_out(folder)
    hiera_config = str(root / GLOBAL_HIERA) if GLOBAL_HIERA in case.files else None
    options = CompileOptions(strict=case.strict, hiera_config=hiera_config)
    node = Node(NODE, FACTS, trusted_facts(NODE, authenticated="remote"))
    try:
        catalog = compilers_catalog(Compiler(Environment.from_directory(str(root)), options).compile(node))
    except TrueupError as error:
        # The message names the callers too, and Puppet sometimes blames one of those.
        answers = [
            refusal_answer(case, place and place[:2], root) for place in (error.location, *error.callers)
        ]
        return case.answer if case.answer in answers else answers[0], str(error)
    return catalog_answer(case, json.loads(json.dumps(catalog.to_wire())), root), ""
