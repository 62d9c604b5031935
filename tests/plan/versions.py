"""Two versions of an environment on disk, compared in this process."""

import shutil

from trueup.plan.comparison import Comparison
from trueup.puppet.environment import Environment
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions

OPTIONS = CompileOptions(storeconfigs=True)


class NoOthers:
    def exported_resources(self, type_name, except_node):
        return []


FLEETS = [NoOthers()] * 2


def lay_out(root, files):
    """Text is a file's content, a list is a link to its one item, and a tuple is an executable file."""
    shutil.rmtree(root, ignore_errors=True)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            path.symlink_to(*content)
        elif isinstance(content, tuple):
            path.write_text(*content)
            path.chmod(0o755)
        elif content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Environment.from_directory(str(root), name="production")


def comparison(folder, before, after):
    """Each version is its files, or just its manifest. The second has the files of the first as well."""
    before, after = (
        {"manifests/site.pp": each} if isinstance(each, str) else each for each in (before, after)
    )
    return Comparison(lay_out(folder / "a", before), lay_out(folder / "a2", before | after), OPTIONS)


def verdict(folder, before, after, name="web1.example.com"):
    return comparison(folder, before, after).verdict(Node(name), FLEETS)
