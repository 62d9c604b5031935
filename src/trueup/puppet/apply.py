"""Compile a manifest for this host and apply it, with no server."""

from collections.abc import Mapping
from typing import NamedTuple

from trueup.dialect.run import Observer
from trueup.engine.run import Engine
from trueup.engine.settings import Options
from trueup.model.diagnostics import TrueupError
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.environment import Environment
from trueup.puppet.mounts import Mounts
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions
from trueup.puppet.plugins import FactOptions, Plugins
from trueup.puppet.run import Run


class LocalRun(NamedTuple):
    environment: Environment
    state_dir: str
    compile_options: CompileOptions
    fact_options: FactOptions
    engine_options: Options
    certname: str | None = None
    mounts: Mapping[str, str] = {}
    lock_wait: float = 0


def apply_locally(job: LocalRun, observer: Observer) -> Run:
    """Code that does not compile gives a failed report. Raises only if another run holds the lock."""
    with Engine(job.state_dir, lock_wait=job.lock_wait) as engine:
        run = Run(job.certname or "", job.engine_options, observer)
        try:
            with run.timing("fact_generation"):
                plugins = Plugins.of_environment(job.environment, job.fact_options, run.say)
                run.report.host = job.certname or plugins.default_certname()
                plugins.add_client_facts(run.report.host, noop=job.engine_options.noop)
                plugins.keep_state_in(job.state_dir)
                node = Node(run.report.host, dict(plugins.facts))
            with run.timing("config_retrieval"):
                compiler = Compiler(job.environment, job.compile_options)
                catalog = compiler.compile(node, on_message=run.say).catalog
        except TrueupError as error:
            run.say(error.diagnostic)
        else:
            catalog.resources = [resource for resource in catalog.resources if not resource.exported]
            run.apply(engine, catalog, plugins, Mounts(plugins.modules, job.mounts, confined=False))
        run.finish(job.state_dir)
        return run
