"""Where a playbook's roles, collections and own modules are, and what loading it may use."""

import glob
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from trueup.ansible.config import Config
from trueup.ansible.loader import Loader
from trueup.ansible.playbook import keywords
from trueup.ansible.playbook.model import Context
from trueup.ansible.templating.templar import Templates
from trueup.ansible.values import Variables, as_list, place_of
from trueup.model.diagnostics import TrueupError, UnsupportedError

# Beside a module may lie its manual, an editor's leavings, or its twin for Windows.
_NOT_MODULES = ("~", ".bak", ".json", ".md", ".orig", ".ps1", ".pyc", ".rst", ".swp", ".txt", ".yaml", ".yml")


def _raise(error: TrueupError) -> None:
    raise error


def _module_file(stem: str) -> str | None:
    scripts = [path for path in glob.glob(f"{glob.escape(stem)}.*") if not path.endswith(_NOT_MODULES)]
    return next(filter(os.path.isfile, (f"{stem}.py", stem, *sorted(scripts))), None)


@dataclass
class Project:
    templates: Templates
    config: Config
    extra_variables: Variables = field(default_factory=dict)
    alone: bool = False  # the playbook runs on each node by itself
    on_error: Callable[[TrueupError], None] = _raise  # if it returns, the faulty part is left out
    role_paths: dict[str, None] = field(default_factory=dict)  # of all roles loaded so far

    @property
    def loader(self) -> Loader:
        return self.templates.loader

    def check_reach(self, written: Variables) -> None:
        for name, value in written.items() if self.alone else ():
            if str(name).rpartition(".")[2] in keywords.SPANNING_HOSTS and value is not False:
                message = f"'{name}' spans hosts, so it cannot be used in a playbook that a node pulls"
                raise UnsupportedError(message, place_of(name))

    def find_role(self, name: str, context: Context, folder: str) -> tuple[str, str]:
        """Its full name and its path."""
        for full_name, path in self._in_collections(name, "roles", context, folder):
            if os.path.isdir(path):
                return full_name, path
        beside = [os.path.dirname(role.path) for role in context.roles[:1]]
        places = [os.path.join(folder, "roles"), *self.config.roles_path, *beside, folder]
        for place in places:
            if os.path.isdir(path := os.path.normpath(os.path.join(place, os.path.expanduser(name)))):
                return str(name), path
        raise TrueupError(f"there is no role '{name}' in {', '.join(dict.fromkeys(places))}", place_of(name))

    def find_library_module(self, name: str, folder: str) -> str | None:
        owners = (os.path.join(owner, "library") for owner in (folder, *self.role_paths))
        paths = (
            os.path.join(library, name.removeprefix("ansible.legacy."))
            for library in (*owners, *self.config.library)
        )
        return next(filter(None, map(_module_file, paths)), None)

    def find_collection_module(self, name: str, context: Context, folder: str) -> str | None:
        paths = (f"{path}.py" for _, path in self._in_collections(name, "plugins/modules", context, folder))
        found = next(filter(os.path.isfile, paths), None)
        # One that has an action is only the half of it that runs on the host.
        return (
            None
            if found and os.path.exists(found.replace("/plugins/modules/", "/plugins/action/"))
            else found
        )

    def _in_collections(
        self, name: str, kind: str, context: Context, folder: str
    ) -> Iterator[tuple[str, str]]:
        searched = as_list(context.keywords.get("collections"))
        for full_name in [name] if name.count(".") >= 2 else [f"{each}.{name}" for each in searched]:
            parts = full_name.split(".")
            for root in (os.path.join(folder, "collections"), *self.config.collections_path):
                yield str(full_name), os.path.join(root, "ansible_collections", *parts[:2], kind, *parts[2:])
