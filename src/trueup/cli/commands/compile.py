"""Print a node's catalog as JSON, in Puppet's format. Nothing on this machine is changed.

With --compare, print how it differs from a catalog that Puppet made, and exit with 1 if it does.

Example:
  trueup compile web1.example.com --code /etc/puppetlabs/code --facts web1.json
"""

import argparse
import gc
import json
import sys

from trueup.cli import code_options, output
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.compiler.standalone import compilers_catalog, read_catalog, read_node


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("node", metavar="NODE", help="the node's certificate name")
    parser.add_argument("--manifest", metavar="PATH", help="the main manifest: a file, or a folder of them")
    parser.add_argument("--facts", metavar="FILE", help="the node's facts, as JSON or YAML (default: none)")
    parser.add_argument("--compare", metavar="FILE", help="show differences from this catalog of Puppet's")
    code_options.add_code_options(parser)


def run(args: argparse.Namespace) -> int:
    gc.disable()  # the process ends soon, and nearly all that it makes stays in use
    node = read_node(args.node, args.facts)
    expected = args.compare and read_catalog(args.compare)
    environment = code_options.environment(args, args.manifest)
    if environment.manifest is None:
        raise TrueupError(
            "there is no code to compile", hint="give --code DIR, or --manifest and --modulepath"
        )
    compiler = Compiler(environment, code_options.compile_options(args))
    catalog = compilers_catalog(compiler.compile(node, on_message=_print_message))
    if not expected:
        print(json.dumps(catalog.to_wire(), check_circular=False, indent=2 if sys.stdout.isatty() else None))
        return 0
    from trueup.puppet.catalog_diff import differences

    found = list(differences(expected, catalog))
    output.print_text("\n".join(found) or f"The catalogs are equal ({len(catalog.resources)} resources).")
    return 1 if found else 0


def _print_message(message: Diagnostic) -> None:
    if message.severity not in ("debug", "info"):
        output.print_diagnostic(message)
