"""An environment in a temporary folder, for tests that write its files."""

from trueup.model.refs import Ref
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.environment import Environment
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions


class Site:
    def __init__(self, root, files=(), **options):
        self.root = root
        self.write(dict(files))
        self.compiler = Compiler(
            Environment.from_directory(root, name="production"), CompileOptions(**options)
        )

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def compile(self, code, **facts):
        self.write({"manifests/site.pp": code})
        return self.compiler.compile(Node("web1", facts))

    def evaluate(self, expression, **facts):
        """The expression's value. The whole result is kept in `last`."""
        self.last = self.compile(f"notify {{ result: message => [{expression}] }}", **facts)
        (result,) = (each for each in self.last.catalog.resources if each.ref == Ref("Notify", "result"))
        return result.parameters["message"][0]
