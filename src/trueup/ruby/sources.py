"""Compiled Ruby, kept by content in memory and on disk."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import NamedTuple, Protocol

from trueup.model.diagnostics import LimitError, Location, TrueupError, UnsupportedError
from trueup.ruby import contexts, definitions, global_variables, operations, procs, values
from trueup.ruby.errors import SOURCE_MAP, SourceMap
from trueup.ruby.values import Value

Program = Callable[..., Value]  # (rt, self, cx, block, binding)

TEMPLATE_BUFFER = "_erbout"
ERUBIS = "erubis"  # in place of a trim mode: the template is in that dialect
_KEPT_PROGRAMS = 8192
_MAKERS = ("ruby", "ruby/compiler")
_LARGEST_SOURCE = 10_000_000
_SHOWN_COLUMNS = 200
_RECURSION_LIMIT = 10_000
# Their names are in compiled code's scope.
_SUPPORT_MODULES = (values, contexts, definitions, global_variables, operations, procs)


class RubySyntaxError(TrueupError):
    """The source is not valid Ruby."""


class Source(NamedTuple):
    text: str
    file: str
    line: int = 1
    trim_mode: str | None = None  # None for Ruby, and a string, even an empty one, for ERB
    variables: tuple[str, ...] = ()  # those that exist before it runs


class Store(Protocol):
    """Keeps code between processes, for as long as the files in the folders of its `makers` stay the same."""

    def get(self, makers: tuple[str, ...], source: bytes, make: Callable[[], CodeType]) -> CodeType: ...


class CodeCache:
    """Holds nothing that Ruby code can change, so all the interpreters of a process share one."""

    def __init__(self, store: Store | None = None) -> None:
        self._store = store
        self._programs: dict[Source, Program] = {}
        # A Ruby call takes several Python frames, and Python's default would stop honest recursion.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))

    def check(self, source: str, file: str, template: bool = False, trim_mode: str = "-") -> None:
        """Raises a TrueupError if the source cannot be compiled."""
        self.program(
            Source(source, file, 1, trim_mode, (TEMPLATE_BUFFER,)) if template else Source(source, file)
        )

    def program(self, source: Source) -> Program:
        program = self._programs.get(source)
        if program is None:
            if len(self._programs) >= _KEPT_PROGRAMS:
                del self._programs[next(iter(self._programs))]
            namespace = dict(_support())
            exec(self._code(source), namespace)
            namespace[SOURCE_MAP] = SourceMap(
                source.file, source.line, namespace["LINES"], namespace["LABELS"]
            )
            program = self._programs[source] = namespace["main"]
        return program

    def _code(self, source: Source) -> CodeType:
        if self._store is None:
            return _compile(source)
        key = repr((source.trim_mode, source.variables)) + source.text
        return self._store.get(_MAKERS, key.encode("utf-8", "surrogatepass"), lambda: _compile(source))


def _compile(source: Source) -> CodeType:
    from trueup.ruby.compiler.parsing import SourceProblem
    from trueup.ruby.compiler.program import compile_source

    if len(source.text) > _LARGEST_SOURCE:
        raise LimitError(
            f"Ruby source passes the limit of {_LARGEST_SOURCE:,} characters", Location(source.file)
        )
    try:
        return compile_source(source.text, source.trim_mode, source.variables)
    except SourceProblem as problem:
        lines = source.text.split("\n")
        line = min(problem.line, len(lines))
        kind = {"syntax": RubySyntaxError, "limit": LimitError}.get(problem.kind, UnsupportedError)
        message = f"trueup's Ruby does not support {problem}" if kind is UnsupportedError else str(problem)
        raise kind(
            message,
            Location(source.file, line + source.line - 1),
            source_line=lines[line - 1][:_SHOWN_COLUMNS],
        ) from None


@cache
def _support() -> dict[str, Value]:
    return {
        name: value for module in _SUPPORT_MODULES for name, value in vars(module).items() if name[0] != "_"
    }
