"""Keeps what a playbook or a recipe converged, so that the watcher can repair it as it does a catalog."""

from collections.abc import Callable, Mapping, Sequence

from trueup.engine.run import Engine
from trueup.engine.settings import Options, Services
from trueup.engine.standing import Standing
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.refs import Ref
from trueup.model.report import Report
from trueup.resources.attributes import Namevar, Parameter
from trueup.resources.kinds import Anything, Text
from trueup.resources.provider import Provider
from trueup.resources.resource import Resource


def handler_ref(title: str) -> str:
    """For the `notify` of a kept resource."""
    return str(Ref("Handler", title))


def keep(
    engine: Engine,
    report: Report,
    options: Options,
    services: Services,
    resources: Sequence[CatalogResource],
    handlers: Mapping[str, Callable[[], object]],
) -> Standing:
    """Reads and changes nothing. A handler is called, in this order, after a repair that notifies it."""
    reactions = [CatalogResource(Ref("Handler", title), {"run": run}) for title, run in handlers.items()]
    others = services.find_type or (lambda name: None)
    services = services._replace(find_type=lambda name: _Handler if name == "handler" else others(name))
    return engine.adopt(Catalog(report.host, resources=[*resources, *reactions]), report, services, options)


class _Runner(Provider["_Handler"]):
    name = "kept"

    def refresh(self, resource: "_Handler") -> None:
        resource.values["run"]()


class _Handler(Resource):
    """What a playbook's handler, or a recipe's notification, does."""

    type_name = "handler"
    refreshable = True
    name = Namevar(Text, "Its name.")
    run = Parameter(Anything, "What runs it.")

    @classmethod
    def providers(cls) -> tuple[type[_Runner]]:
        return (_Runner,)
