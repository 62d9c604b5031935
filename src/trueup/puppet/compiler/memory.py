"""What a compiler keeps from one node to the next, and the loading of code into it."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast

from trueup.dialect.disk_cache import DiskCache
from trueup.model.diagnostics import Diagnostic, Location
from trueup.puppet.compiler import statements
from trueup.puppet.evaluator import calls, clock, code, runtime
from trueup.puppet.evaluator.code import Unit
from trueup.puppet.evaluator.places import PATH_VARIABLE
from trueup.puppet.types import keys, operators, values

T = TypeVar("T")

_TRANSLATOR = ("puppet/syntax", "puppet/generator")
_TEXTS_KEPT = 512


def _public_functions(module: ModuleType) -> dict[str, Any]:
    return {
        name: member
        for name, member in vars(module).items()
        if getattr(member, "__module__", None) == module.__name__ and not name.startswith("_")
    }


# All that generated code can name. It has none of Python's built-ins.
_NAMESPACE = {
    **_public_functions(runtime),
    **_public_functions(clock),
    **_public_functions(statements),
    **_public_functions(code),
    **_public_functions(operators),
    "Closure": calls.Closure,
    "DEFAULT": values.DEFAULT,
    "Diagnostic": Diagnostic,
    "Location": Location,
    "Regexp": values.Regexp,
    "make_hash": keys.make_hash,
}


class Memory:
    def __init__(self, cache_dir: str | None) -> None:
        self.disk_cache = DiskCache(cache_dir)
        self._shared: dict[object, Any] = {}
        # Text that is not in a file may hold secrets, so it is never written to the disk.
        self.load_text = lru_cache(_TEXTS_KEPT)(_load_text)

    def shared(self, make: Callable[[], T]) -> T:
        if make not in self._shared:
            self._shared[make] = make()
        return cast("T", self._shared[make])

    def load_manifest(self, path: str, content: bytes) -> Unit:
        return self._load(path, content, template=False)

    def load_template(self, path: str, content: bytes) -> Unit:
        return self._load(path, content, template=True)

    def _load(self, path: str, content: bytes, *, template: bool) -> Unit:
        key = (b"epp:" if template else b"pp:") + content
        return link(self.disk_cache.get(_TRANSLATOR, key, lambda: _translate(path, content, template)), path)


def _load_text(label: str, text: str, template: bool) -> Unit:
    return link(_translate(label, text.encode(errors="surrogateescape"), template), label)


def _translate(path: str, content: bytes, template: bool) -> CodeType:
    from trueup.puppet.generator.module import translate
    from trueup.puppet.syntax.source import Source

    return translate(Source.from_bytes(content, path), template=template)


def link(module: CodeType, path: str) -> Unit:
    names = {"__builtins__": _NAMESPACE, PATH_VARIABLE: path}
    exec(module, names)
    return cast("Unit", names["UNIT"])
