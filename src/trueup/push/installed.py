"""What pushed code can use on a host where all of trueup is installed."""

import json
import os
from collections.abc import Callable
from functools import partial

from trueup.dialect.run import Observer
from trueup.engine.settings import Options, Services
from trueup.model import report_wire
from trueup.model.diagnostics import Diagnostic
from trueup.model.files import FileServer
from trueup.model.report import LogEntry
from trueup.model.values import Json
from trueup.puppet.plugins import FactOptions, Plugins
from trueup.push.node.manifests import shared_state_dir, tell_log_entry, tell_result
from trueup.push.node.serving import Controller


def services_with_ruby(
    folder: str, payload: Json, files: FileServer, state_dir: str, warn: Callable[[Diagnostic], None]
) -> Services:
    plugins = Plugins.synced(folder, payload["environment"], FactOptions(**payload["facts"]), warn)
    client = payload["client_facts"]
    plugins.add_client_facts(client["clientcert"], noop=client["clientnoop"])
    plugins.keep_state_in(state_dir)
    return plugins.services(files)


def converge_recipes(payload: Json, controller: Controller) -> Json:
    from trueup.chef.local import LocalChef, apply_here

    top = controller.unpacked(payload["code"])
    places: dict[str, Json] = {name: top + path for name, path in payload["files"].items()}
    places |= {name: [top + path for path in paths] for name, paths in payload["folders"].items()}

    def tell(topic: str, news: Json) -> None:
        controller.tell(topic, _as_on_controller(news, top))

    def tell_message(message: Diagnostic) -> None:
        level = "err" if message.severity == "error" else message.severity
        tell_log_entry(tell, LogEntry(level, message.message, location=message.location))

    observer = Observer(
        tell_message, partial(tell_log_entry, tell), partial(tell_result, tell), lambda: controller.gone
    )
    with open(
        os.memfd_create("secret"), "w", encoding="utf-8", errors="surrogateescape"
    ) as secret:  # never on disk
        print(payload["secret"] or "", file=secret, flush=True)
        job = LocalChef(
            shared_state_dir(),
            Options(**payload["options"]),
            node_name=payload["node"],
            secret_file=payload["secret"] and f"/proc/self/fd/{secret.fileno()}",
            **payload["settings"],
            **places,
        )
        return _as_on_controller(report_wire.to_wire(apply_here(job, observer).report), top)


def _as_on_controller(document: Json, top: str) -> Json:
    """So that an error names the file that the operator can edit."""
    return json.loads(json.dumps(document).replace(json.dumps(top)[1:-1], ""))
