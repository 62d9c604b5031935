"""Print the live state of a resource, or of all of one type, as Puppet code. With attributes, set it first.

Give an attribute several times to make a list.

Examples:
  trueup resource user root
  trueup resource package --json
  trueup resource service nginx ensure=running enable=true
"""

import argparse

from trueup.cli import code_options, options, output
from trueup.cli.fact_options import add_fact_options, fact_options
from trueup.cli.run_output import RunPrinter, print_result
from trueup.engine.run import Engine
from trueup.engine.settings import Options, Services
from trueup.engine.survey import list_states, read_state, shown_values
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.refs import Ref
from trueup.model.report import Report, ResourceResult
from trueup.model.values import Value
from trueup.puppet.mounts import Mounts
from trueup.puppet.plugins import Plugins
from trueup.puppet.resource_code import resource_code
from trueup.resources.resource import Resource


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("type", type=str.lower, metavar="TYPE", help="such as user or package")
    parser.add_argument("title", nargs="?", metavar="TITLE", help="which one (default: all that exist)")
    parser.add_argument(
        "attributes", nargs="*", default=[], type=_assignment, metavar="NAME=VALUE", help="what to set"
    )
    parser.add_argument("--noop", action="store_true", help="say what would change, and stop")
    parser.add_argument(
        "--diff", "--show_diff", action="store_true", help="show how a file's content changes"
    )
    options.add_json(parser)
    options.add_state_dir(parser)
    code_options.add_code_options(parser, compiles=False)
    add_fact_options(parser)


def run(args: argparse.Namespace) -> int:
    printer = RunPrinter()
    plugins = Plugins.of_environment(code_options.environment(args), fact_options(args), printer.message)
    services = plugins.services(Mounts(plugins.modules, {}, confined=False))
    services = services if args.json else services._replace(on_log=printer.log)
    if args.title is None:
        _print_states(list(list_states(args.type, services, args.state_dir)), as_json=args.json)
        return 0
    declaration = CatalogResource(Ref.of(args.type, args.title), _parameters(args.attributes))
    if args.attributes and not _set(declaration, services, args):
        return 1
    _print_states([read_state(declaration, services, args.state_dir)], as_json=args.json)
    return 0


def _assignment(text: str) -> tuple[str, str]:
    """Unlike a setting, a value here keeps its spaces: it may be a file's content."""
    return options.assignment(text)[0], text.partition("=")[2]


def _parameters(assignments: list[tuple[str, str]]) -> dict[str, Value]:
    lists: dict[str, list[str]] = {}
    for name, value in assignments:
        lists.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in lists.items()}


def _set(declaration: CatalogResource, services: Services, args: argparse.Namespace) -> bool:
    def show(result: ResourceResult) -> None:
        if result.failed or not args.json:
            print_result(result)

    catalog, report = Catalog("", resources=[declaration]), Report("", "")
    with Engine(args.state_dir) as engine:
        engine.apply(catalog, report, services._replace(on_result=show), Options(args.noop, args.diff))
    return report.status != "failed"


def _print_states(states: list[Resource], *, as_json: bool) -> None:
    if as_json:
        output.print_json(
            [
                {"type": each.type_name, "title": each.title, "attributes": shown_values(each)}
                for each in states
            ]
        )
    else:
        for state in states:
            output.print_text(resource_code(state.type_name, state.title, shown_values(state)))
