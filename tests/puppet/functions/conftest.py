import pytest

from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.environment import Environment
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions

NODE = Node(
    "web01", {"os": {"family": "Debian", "name": "Debian"}, "networking": {"fqdn": "web01", "ip": "::1"}}
)


class Site:
    """A folder of modules, in which one expression at a time is compiled."""

    node = NODE

    def __init__(self, root):
        self.root = root

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def compile(self, expression):
        code = f"notify {{ 'it': message => {{ value => {expression} }} }}"
        return Compiler(Environment(code=code, modulepath=(str(self.root),)), CompileOptions()).compile(NODE)

    def value(self, expression):
        return self.compile(expression).catalog.resources[-1].parameters["message"]["value"]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
