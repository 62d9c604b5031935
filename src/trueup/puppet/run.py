"""One run of Puppet code on this host, whether its catalog is compiled here or comes from a server."""

from trueup.dialect import run
from trueup.engine.run import Engine
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import TrueupError
from trueup.model.files import FileServer
from trueup.puppet.plugins import Plugins


class Run(run.Run):
    def apply(self, engine: Engine, catalog: Catalog, plugins: Plugins, files: FileServer) -> bool:
        """False if the engine refused the catalog as invalid, and so changed nothing."""
        report, observer = self.report, self.observer
        report.environment, report.configuration_version = catalog.environment, catalog.version
        report.catalog_uuid, report.code_id = catalog.catalog_uuid, catalog.code_id
        services = plugins.services(files)._replace(
            on_log=observer.on_log, on_result=observer.on_result, should_stop=observer.should_stop
        )
        try:
            self.standing = engine.apply(catalog, report, services, self.options).after(self.standing)
        except TrueupError as error:
            observer.on_message(error.diagnostic)  # the engine has put it in the report
            return bool(report.resources)
        return True
