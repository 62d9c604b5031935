"""Print a resource type's attributes and providers, or list the built-in types.

Examples:
  trueup describe
  trueup describe file
  trueup describe swap_file --modulepath modules
"""

import argparse
import textwrap

from trueup.cli import code_options, options, output
from trueup.cli.run_output import RunPrinter
from trueup.cli.settings import only_as_flags
from trueup.model.diagnostics import TrueupError
from trueup.puppet.plugins import FactOptions, Plugins
from trueup.resources.manual import TypeEntry, entry_of, summary_of
from trueup.resources.registry import builtin_names, builtin_type

_WIDTH = 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("type", nargs="?", type=str.lower, metavar="TYPE", help="such as file or package")
    only_as_flags(
        parser.add_argument(
            "--list", "-l", action="store_true", help="list the types, as when no TYPE is given"
        )
    )
    options.add_json(parser)
    code_options.add_code_options(parser, compiles=False)


def run(args: argparse.Namespace) -> int:
    if args.list or args.type is None:
        _list_types(as_json=args.json)
        return 0
    plugins = Plugins.of_environment(code_options.environment(args), FactOptions(), RunPrinter().message)
    declared = builtin_type(args.type) or plugins.find_type(args.type)
    if declared is None:
        raise TrueupError(f"there is no resource type {args.type}", hint="'trueup describe' lists the types")
    entry = entry_of(declared)
    if args.json:
        parts = {
            name: [each._asdict() for each in getattr(entry, name)] for name in ("attributes", "providers")
        }
        output.print_json(entry._asdict() | parts)
    else:
        _print_entry(entry)
    return 0


def _list_types(*, as_json: bool) -> None:
    declared = filter(None, map(builtin_type, builtin_names()))
    summaries = {each.type_name: summary_of(each) for each in declared}
    if as_json:
        output.print_json([{"name": name, "summary": summary} for name, summary in summaries.items()])
    else:
        output.print_table(["type", "what it manages"], summaries.items())


def _print_entry(entry: TypeEntry) -> None:
    output.print_text(entry.name, "bold")
    for paragraph in entry.doc.split("\n\n"):
        output.print_text("\n" + _wrapped(paragraph, 2))
    output.print_text("\nAttributes", "bold")
    for attribute in entry.attributes:
        output.print_text(f"\n  {attribute.name} ({attribute.role})\n{_wrapped(attribute.doc, 6)}")
        if attribute.takes:
            default = f" Default: {attribute.default}." if attribute.default else ""
            output.print_text(_wrapped(f"Must be {attribute.takes}.{default}", 6), "dim")
    if entry.providers:
        output.print_text("\nProviders", "bold")
    for provider in entry.providers:
        needs = f" Needs {', '.join(provider.commands)}." if provider.commands else ""
        lacks = f" Does not support {', '.join(provider.lacks)}." if provider.lacks else ""
        output.print_text(f"\n  {provider.name}\n{_wrapped(provider.doc + needs + lacks, 6)}")


def _wrapped(text: str, indent: int) -> str:
    return textwrap.indent(textwrap.fill(text, _WIDTH - indent), " " * indent)
