"""Filters and tests in Python, from the `filter_plugins` and `test_plugins` of a playbook or its roles."""

import ast
import builtins
import contextlib
import glob
import os
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any, NoReturn

from trueup.ansible.loader import Loader, decoded
from trueup.ansible.modules.library.text import TEXT_MODULES
from trueup.ansible.templating.undefined import Withheld, settled
from trueup.ansible.values import place_of
from trueup.model.diagnostics import Location, TrueupError, UnsupportedError

Plugin = Callable[..., Any]


class _PluginError(Exception):
    """What a plugin raises when it is given something wrong."""


_ERRORS = ("AnsibleError", "AnsibleFilterError", "AnsibleFilterTypeError", "AnsibleTemplateError")
_IMPORTABLE: dict[str, dict[str, Any]] = {
    "ansible": {"errors": SimpleNamespace(**dict.fromkeys(_ERRORS, _PluginError))},
    "ansible.errors": dict.fromkeys(_ERRORS, _PluginError),
    **{f"ansible.module_utils.{name}": members for name, members in TEXT_MODULES.items()},
}


class OwnPlugins:
    """A file is run only once a template uses a name that it holds in quotes, and never if `inert`."""

    def __init__(self, loader: Loader, *, inert: bool) -> None:
        self._folders: dict[str, None] = {}
        self._loader = loader
        self._inert = inert
        self._loaded: dict[tuple[str, str], dict[str, Plugin]] = {}
        self._lock = threading.Lock()
        self._unsupported: dict[tuple[str, str], str] = {}  # the files of actions and lookups
        self._owners: set[str] = set()
        # The names that the files list, which go before trueup's own.
        self.declared: dict[str, set[str]] = {"filter": set(), "test": set()}

    def add_folders(self, *folders: str) -> None:
        for path in (path for folder in folders if folder not in self._folders for path in _files(folder)):
            for kind, name in _declared(self._loader.read(path, decrypt=False)[0]):
                self.declared[kind].add(name)
        self._folders.update(dict.fromkeys(folders))

    def add_owner(self, folder: str) -> None:
        """That of a playbook or a role."""
        if folder in self._owners:
            return
        for path in _files(os.path.join(folder, "vars_plugins")):  # Ansible runs these unasked
            raise UnsupportedError("plugins that give variables are not supported", Location(path))
        for kind in ("action", "lookup"):
            for path in _files(os.path.join(folder, f"{kind}_plugins")):
                self._unsupported[kind, os.path.basename(path).removesuffix(".py")] = path
        self.add_folders(os.path.join(folder, "filter_plugins"), os.path.join(folder, "test_plugins"))
        self._owners.add(folder)

    def refuse(self, kind: str, name: str) -> None:
        """An action or a lookup that the playbook has a plugin for, so that no namesake runs in its place."""
        if path := self._unsupported.get((kind, name.removeprefix("ansible.legacy."))):
            raise UnsupportedError(f"the {kind} plugin {path} is not supported", place_of(name))

    def find(self, kind: str, name: str) -> Plugin | None:
        """`kind` is `filter` or `test`."""
        for path in (path for folder in list(self._folders) for path in _files(folder)):
            text = decoded(self._loader.read(path)[0], path)
            named = re.search(rf"""['"]{re.escape(name)}['"]|\b{re.escape(name)} *=""", text)
            if not named or f"{kind.title()}Module" not in text:
                continue
            if self._inert:
                return _withheld
            with self._lock:
                if (path, kind) not in self._loaded:
                    self._loaded[path, kind] = _load(text, path, kind)
            if plugin := self._loaded[path, kind].get(name):
                return _given_plain_data(plugin)
        return None


def _files(folder: str) -> list[str]:
    paths = glob.glob(os.path.join(glob.escape(folder), "*.py"))
    return sorted(path for path in paths if not path.endswith("/__init__.py"))


def _declared(source: bytes) -> Iterator[tuple[str, str]]:
    """The kind and name of each key that is written in `filters` or `tests`. Nothing is run."""
    with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        for method in ast.walk(ast.parse(source)):
            if isinstance(method, ast.FunctionDef) and method.name in ("filters", "tests"):
                for node in ast.walk(method):
                    if isinstance(node, ast.keyword) and node.arg:
                        yield method.name[:-1], node.arg
                    for key in node.keys if isinstance(node, ast.Dict) else ():
                        if isinstance(key, ast.Constant):
                            yield method.name[:-1], str(key.value)


def _withheld(*_: object, **__: object) -> NoReturn:
    raise Withheld("it uses a filter or test that is the playbook's own")


def _given_plain_data(plugin: Plugin) -> Plugin:
    if hasattr(plugin, "jinja_pass_arg"):
        return plugin
    return lambda *arguments, **options: plugin(*settled(arguments), **settled(options))


def _load(text: str, path: str, kind: str) -> dict[str, Plugin]:
    def import_(name: str, globals_: Any = None, locals_: Any = None, names: Any = (), level: int = 0) -> Any:
        if name.partition(".")[0] not in ("ansible", "ansible_collections"):
            return __import__(name, globals_, locals_, names, level)
        if name not in _IMPORTABLE or not names or not _IMPORTABLE[name].keys() >= set(names):
            raise ImportError(
                f"it needs more of Ansible than trueup provides: {' '.join([name, *(names or ())])}"
            )
        return SimpleNamespace(**_IMPORTABLE[name])

    scope: dict[str, Any] = {"__name__": __name__, "__file__": path}
    scope["__builtins__"] = {**vars(builtins), "__import__": import_}
    try:
        exec(compile(text, path, "exec", dont_inherit=True), scope)
        return dict(getattr(scope[f"{kind.title()}Module"](), f"{kind}s")())
    except ImportError as error:
        raise UnsupportedError(f"this plugin cannot be loaded: {error}", Location(path)) from error
    except Exception as error:
        raise TrueupError(f"this plugin cannot be loaded: {error!r}", Location(path)) from error
