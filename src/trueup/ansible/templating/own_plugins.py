"""Filters and tests in Python, from the `filter_plugins` and `test_plugins` of a playbook or its roles."""

import builtins
import glob
import os
import re
import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

from trueup.ansible.loader import Loader, decoded
from trueup.ansible.modules.library.text import TEXT_MODULES
from trueup.ansible.templating.undefined import Withheld, settled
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

    def add_folders(self, *folders: str) -> None:
        self._folders.update(dict.fromkeys(folders))

    def add_owner(self, folder: str) -> None:
        """That of a playbook or a role."""
        self.add_folders(os.path.join(folder, "filter_plugins"), os.path.join(folder, "test_plugins"))

    def find(self, kind: str, name: str) -> Plugin | None:
        """`kind` is `filter` or `test`."""
        patterns = (os.path.join(glob.escape(folder), "*.py") for folder in list(self._folders))
        for path in (path for pattern in patterns for path in sorted(glob.glob(pattern))):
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
