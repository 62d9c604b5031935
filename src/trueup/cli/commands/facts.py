"""Print this host's facts: all of them, or those named. A name may be a path such as os.release.major.

Example:
  trueup facts os.family networking.ip --json
"""

import argparse
import os
from collections.abc import Iterable
from typing import Any

from trueup.cli import options, output
from trueup.facts.collection import DEFAULT_TIME_LIMIT, Facts
from trueup.facts.gather import default_external_dirs, gather
from trueup.model.diagnostics import TrueupError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument(
        "--modulepath", type=options.path_list, default=[], metavar="DIRS", help="add these modules' facts"
    )
    add_fact_options(parser)
    options.add_json(parser)


def add_fact_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("facts")
    group.add_argument(
        "--external-dir",
        action="append",
        type=os.path.abspath,
        metavar="DIR",
        help="read external facts from here, in place of the usual facts.d folders (may be repeated)",
    )
    group.add_argument(
        "--legacy-facts",
        "--show-legacy",
        "--include_legacy_facts",
        action="store_true",
        help="include the flat facts of old, such as osfamily",
    )
    group.add_argument(
        "--fact-timeout",
        type=options.duration,
        default=DEFAULT_TIME_LIMIT,
        metavar="TIME",
        help="give up on a fact after this long (default: 30s)",
    )
    group.add_argument("--cloud-metadata", metavar="URL", help="ask this metadata service for cloud facts")


def gather_facts(args: argparse.Namespace, module_dirs: Iterable[str] = ()) -> Facts:
    """The facts that the flags of `add_fact_options` ask for, with those in the modules' folders."""
    modules = list(module_dirs)
    shipped = [os.path.join(module, "facts.d") for module in modules]
    return gather(
        output.print_diagnostic,
        external_dirs=[*shipped, *(args.external_dir or default_external_dirs())],
        lib_dirs=[os.path.join(module, "lib") for module in modules],
        parse_yaml=_parse_yaml,
        legacy=args.legacy_facts,
        time_limit=args.fact_timeout,
        cloud_metadata=args.cloud_metadata,
    )


def run(args: argparse.Namespace) -> int:
    facts = gather_facts(args, _modules(args.modulepath))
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


def _modules(modulepath: list[str]) -> Iterable[str]:
    """Of two modules with one name, the earlier on the path counts."""
    tops = filter(os.path.isdir, reversed(modulepath))
    return {name: os.path.join(top, name) for top in tops for name in sorted(os.listdir(top))}.values()


def _parse_yaml(text: str, file: str) -> Any:
    from trueup.ruby.formats.yaml_load import load

    return load(text, file, symbol=str, timestamp=str)


def _render(value: Any, indent: str = "") -> str:
    """In Facter's layout."""
    import json

    inner = indent + "  "
    if value and isinstance(value, dict):
        rows = (f"{inner}{key} => {_render(value[key], inner)}" for key in sorted(value, key=str))
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
    if value and isinstance(value, list):
        return "[\n" + ",\n".join(inner + _render(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)
