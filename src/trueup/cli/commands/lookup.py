"""Look a key up in Hiera, as a compile for a node would. Of several keys, the first that has a value counts.

Example:
  trueup lookup ntp::servers --code control-repo --node web1.example.com --facts web1.json --explain
"""

import argparse

from trueup.cli import code_options, options, output
from trueup.cli.fact_options import add_fact_options, fact_options
from trueup.cli.settings import only_as_flags
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.compiler.standalone import read_node
from trueup.puppet.context import Context
from trueup.puppet.environment import Environment
from trueup.puppet.hiera.inquiry import Inquiry
from trueup.puppet.node import Node
from trueup.puppet.plugins import Plugins
from trueup.puppet.types.parser import parse_type


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("keys", nargs="*", metavar="KEY", help="such as ntp::servers")
    add("--explain", action="store_true", help="show each place that is searched, and what it holds")
    add("--explain-options", action="store_true", help="show where the lookup_options come from")
    add("--node", metavar="NAME", help="the node's certificate name (default: this host's)")
    add(
        "--facts",
        metavar="FILE",
        help="the node's facts, in JSON or YAML; needs --node (default: this host's)",
    )
    add("--compile", "-c", action="store_true", help="run the node's code first, for the variables it sets")
    add("--type", metavar="TYPE", help="fail unless the value is of this type")
    add("--default", metavar="TEXT", help="the answer if there is no value")
    add(
        "--merge",
        choices=("first", "unique", "hash", "deep"),
        help="how to combine values (default: as lookup_options say)",
    )
    add(
        "--knock-out-prefix",
        nargs="?",
        const="--",
        metavar="TEXT",
        help="with --merge deep: marks values to remove (alone: --)",
    )
    add("--sort-merged-arrays", action="store_true", help="with --merge deep: sort arrays")
    add(
        "--merge-hash-arrays",
        action="store_true",
        help="with --merge deep: merge hashes in arrays by position",
    )
    add(
        "--render-as", choices=("yaml", "json", "s"), help="the form (default: yaml, or s for an explanation)"
    )
    only_as_flags(add("--show-secrets", action="store_true", help="print Sensitive and decrypted values"))
    options.add_json(parser)
    code_options.add_code_options(parser)
    add_fact_options(parser)


def run(args: argparse.Namespace) -> int:
    if not (args.keys or (args.explain_options and not args.explain)):
        raise TrueupError("give a key to look up")
    merge = _merge(args)
    scope = _scope(args)
    inquiry = Inquiry(scope, show_secrets=args.show_secrets)
    request = {
        "name": args.keys,
        "merge": merge,
        "value_type": args.type and parse_type(args.type, scope.resolve_type),
    }
    if args.default is not None:
        request["default_value"] = args.default
    form = "json" if args.json else args.render_as
    if not (args.explain or args.explain_options):
        _print(inquiry.look_up(request), form or "yaml")
        return 0
    try:
        if args.explain_options:
            inquiry.explain_options(args.keys[0] if args.keys else "")
        if args.explain:
            inquiry.look_up(request)
    finally:  # the way to a failure is what most needs explaining
        _print(inquiry.explanation_text() if form in (None, "s") else inquiry.explanation_json(), form or "s")
    return 0


def _merge(args: argparse.Namespace) -> Value:
    deep = {
        "knockout_prefix": args.knock_out_prefix,
        "sort_merged_arrays": args.sort_merged_arrays,
        "merge_hash_arrays": args.merge_hash_arrays,
    }
    given = {name: value for name, value in deep.items() if value}
    if given and args.merge != "deep":
        raise TrueupError(
            "--knock-out-prefix, --sort-merged-arrays and --merge-hash-arrays need --merge deep"
        )
    return args.merge and {"strategy": args.merge, **given}


def _scope(args: argparse.Namespace) -> Context:
    environment = code_options.environment(args)
    if not (environment.root or environment.modulepath or args.hiera_config):
        raise TrueupError("there is no data to search", hint="give --code, --hiera-config or --modulepath")
    compiler = Compiler(environment, code_options.compile_options(args))
    return compiler.context(_node(args, environment), evaluate=args.compile)


def _node(args: argparse.Namespace, environment: Environment) -> Node:
    if args.facts:
        if not args.node:
            raise TrueupError("--facts needs --node, for the name of the node that they describe")
        return read_node(args.node, args.facts)
    plugins = Plugins.of_environment(environment, fact_options(args), output.print_diagnostic)
    name = args.node or plugins.default_certname()
    plugins.add_client_facts(name, noop=False)
    return Node(name, dict(plugins.facts))


def _print(value: Value, form: str) -> None:
    if form == "json":
        output.print_json(value)
    elif form == "yaml":
        from trueup.ruby.formats.yaml_dump import dump

        output.print_text(dump(value).removesuffix("\n"))
    else:
        from trueup.ruby.formats.inspection import to_s

        output.print_text(to_s(value))
