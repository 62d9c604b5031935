"""Applies hand-made catalogs through the real engine."""

from trueup.engine.run import Engine
from trueup.engine.settings import Options, Services
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import Location
from trueup.model.refs import Ref
from trueup.model.report import Report
from trueup.puppet.ruby_formats import LazyRubyFormats


def declare(type_name, title, /, *, tags=(), **parameters):
    ref = Ref.of(type_name, str(title))
    kind = "class" if ref.type == "Class" else "compilable_type"
    return CatalogResource(ref, parameters, list(tags), Location("site.pp", 7), kind=kind)


def catalog_of(*resources, contains=None):
    """`contains` maps a container's reference to those of its members."""
    edges = [
        (Ref.parse(outer), Ref.parse(inner)) for outer, inners in (contains or {}).items() for inner in inners
    ]
    return Catalog("node", resources=list(resources), edges=edges)


class Node:
    """One node's state directory, with the services of its runs."""

    def __init__(self, state_dir, types=(), facts=None, **services):
        self.state_dir = state_dir
        by_name = {declared.type_name: declared for declared in types}
        self.services = Services(
            facts or {}, find_type=by_name.get, ruby_formats=LazyRubyFormats(), **services
        )
        self.report = None

    def apply(self, *resources, contains=None, **options):
        return self.apply_catalog(catalog_of(*resources, contains=contains), **options)

    def apply_catalog(self, catalog, **options):
        self.report = Report("node", "uuid")
        with Engine(self.state_dir) as engine:
            engine.apply(catalog, self.report, self.services, Options(**options))
        return self.report

    def converge(self, *resources, **options):
        """Applies twice, and checks that the first run succeeds and that the second changes nothing."""
        report = self.apply(*resources, **options)
        assert failures(report) == []
        assert messages(self.apply(*resources, **options)) == []
        return report


def events(report):
    return [event for result in report.resources for event in result.events]


def messages(report):
    return [f"{result.ref}: {event.message}" for result in report.resources for event in result.events]


def failures(report):
    return [event.message for event in events(report) if event.status == "failure"]


def thing(title, **parameters):
    return declare("thing", title, **parameters)


def result_of(report, reference):
    (result,) = (result for result in report.resources if str(result.ref) == reference)
    return result
