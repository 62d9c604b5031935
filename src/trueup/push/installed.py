"""What a pushed catalog can use on a host where all of trueup is installed."""

from collections.abc import Callable

from trueup.engine.settings import Services
from trueup.model.diagnostics import Diagnostic
from trueup.model.files import FileServer
from trueup.model.values import Json
from trueup.puppet.plugins import FactOptions, Plugins


def services_with_ruby(
    folder: str, payload: Json, files: FileServer, state_dir: str, warn: Callable[[Diagnostic], None]
) -> Services:
    plugins = Plugins.synced(folder, payload["environment"], FactOptions(**payload["facts"]), warn)
    client = payload["client_facts"]
    plugins.add_client_facts(client["clientcert"], noop=client["clientnoop"])
    plugins.keep_state_in(state_dir)
    return plugins.services(files)
