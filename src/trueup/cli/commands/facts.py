"""Print this host's facts: all of them, or those named. A name may be a path such as os.release.major.

Example:
  trueup facts os.family networking.ip --json
"""

import argparse
import json
from typing import Any

from trueup.cli import output
from trueup.cli.code_options import add_code_options, environment
from trueup.cli.fact_options import add_fact_options, fact_options
from trueup.model.diagnostics import TrueupError
from trueup.puppet.plugins import Plugins


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="a fact, or a path into one")
    add_code_options(parser, compiles=False)
    add_fact_options(parser)
    parser.add_argument("--json", "-j", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    facts = Plugins.of_environment(environment(args), fact_options(args), output.print_diagnostic).facts
    chosen = {name: facts.value(name) for name in args.names} if args.names else dict(facts)
    if args.json:
        output.print_json(chosen)
    elif len(args.names) == 1:
        if (value := chosen[args.names[0]]) is not None:
            output.print_text(value if isinstance(value, str) else _render(value))
    else:
        for name, value in chosen.items():
            output.print_text(f"{name} => {value if isinstance(value, str) else _render(value)}")
    if missing := [name for name, value in chosen.items() if value is None]:
        raise TrueupError(f"this host has no fact {', '.join(missing)}")
    return 0


def _render(value: Any, indent: str = "") -> str:
    """In Facter's layout."""
    inner = indent + "  "
    if value and isinstance(value, dict):
        rows = (f"{inner}{key} => {_render(value[key], inner)}" for key in sorted(value, key=str))
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
    if value and isinstance(value, list):
        return "[\n" + ",\n".join(inner + _render(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)
