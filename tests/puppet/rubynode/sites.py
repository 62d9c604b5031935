"""A module of Ruby plugins in a temporary folder, applied through the real compiler and engine."""

import json

from tests.engine.harness import failures, messages
from trueup.dialect.run import Observer
from trueup.engine.settings import Options
from trueup.model.report_wire import to_wire
from trueup.puppet.apply import LocalRun, apply_locally
from trueup.puppet.environment import Environment
from trueup.puppet.options import CompileOptions, default_cache_dir
from trueup.puppet.plugins import FactOptions, Plugins


class Site:
    """In Ruby files and manifests, HOST stands for the folder that plays the host."""

    def __init__(self, root):
        self.root = root
        self.host = root / "host"
        self.host.mkdir()
        self.modulepath = str(root / "modules")
        self.said = []
        self.report = None

    def add(self, path, source):
        file = self.root / "modules/demo" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(source.replace("HOST", str(self.host)))

    def type(self, name, body):
        self.add(f"lib/puppet/type/{name}.rb", f"Puppet::Type.newtype(:{name}) do\n{body}\nend\n")

    def provider(self, type_name, name, body, options="{}"):
        source = f"Puppet::Type.type(:{type_name}).provide(:{name}, {options}) do\n{body}\nend\n"
        self.add(f"lib/puppet/provider/{type_name}/{name}.rb", source)

    def fact_options(self, **options):
        return FactOptions(external_dirs=(str(self.root / "facts.d"),), **options)

    def facts(self, **options):
        environment = Environment(modulepath=(self.modulepath,))
        return Plugins.of_environment(environment, self.fact_options(**options), self.said.append).facts

    def apply(self, code, **options):
        self.said = []
        environment = Environment(code=code.replace("HOST", str(self.host)), modulepath=(self.modulepath,))
        compiling = CompileOptions(cache_dir=default_cache_dir())
        job = LocalRun(
            environment, str(self.root / "state"), compiling, self.fact_options(), Options(**options)
        )
        self.report = apply_locally(
            job, Observer(*[self.said.append] * 2, lambda _: None, lambda: False)
        ).report
        return messages(self.report)

    def converge(self, code):
        """Applies twice. The first run must succeed, and the second must change nothing."""
        changes = self.apply(code)
        assert (self.failures, self.logged("err")) == ([], [])
        assert self.apply(code) == []
        return changes

    @property
    def failures(self):
        return failures(self.report)

    def logged(self, level):
        return [entry.message for entry in self.report.logs if entry.level == level]

    def everything_said(self):
        return json.dumps(to_wire(self.report)) + " ".join(each.message for each in self.said)

    def files(self):
        return {file.name: file.read_text() for file in self.host.iterdir() if file.is_file()}
