"""Loads and calls the functions that modules ship as `lib/trueup/functions/NAME.py`."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType

from trueup.model.diagnostics import Location, TrueupError
from trueup.puppet.context import Context, Lambda
from trueup.puppet.functions.python_api import Compile, DeclaredFunction
from trueup.puppet.types.aliases import RICH_DATA
from trueup.puppet.types.keys import copied
from trueup.puppet.types.mismatch import assert_instance
from trueup.puppet.types.parser import Resolver, parse_type
from trueup.puppet.types.signatures import Signature, refusal
from trueup.puppet.types.values import Value


class PythonFunction:
    """All the declarations of one file: the first whose signature fits a call gets it."""

    def __init__(self, name: str, path: str, declared: list[DeclaredFunction], resolve: Resolver) -> None:
        self._name = name
        self._path = path
        self._declared = declared
        self._resolve = resolve
        self._signatures = [self._signature(each) for each in declared]

    def _signature(self, declared: DeclaredFunction) -> Signature:
        try:
            parse_type(declared.returns, self._resolve)
            return Signature(", ".join(declared.parameters), self._resolve)
        except TrueupError as error:
            error.location = Location(self._path, declared.run.__code__.co_firstlineno)
            raise

    def __call__(self, ctx: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
        for declared, signature in zip(self._declared, self._signatures, strict=True):
            if signature.accepts(arguments, block):
                return self._run(declared, ctx, arguments, block)
        raise refusal(self._name, self._signatures, arguments, block)

    def _run(
        self, declared: DeclaredFunction, ctx: Context, arguments: Sequence[Value], block: Lambda | None
    ) -> Value:
        if not declared.pure:
            ctx.recorder.volatile(f"called the Python function {self._name}, which is not declared pure")
        code = declared.run.__code__
        leading = [Compile(ctx)] if code.co_argcount and code.co_varnames[0] == "compile" else []
        lambdas = {"block": lambda *given: copied(block(*copied(list(given))))} if block else {}
        with _blaming(self._path):
            result = copied(declared.run(*leading, *copied(list(arguments)), **lambdas))
        for expected in (parse_type(declared.returns, self._resolve), RICH_DATA):
            assert_instance(expected, result, f"the result of {self._name}()")
        return result


def load_python_function(name: str, path: str, source: bytes, resolve: Resolver) -> PythonFunction:
    """The file is run anew for each compile, so that nothing in it outlives one node."""
    namespace: dict[str, object] = {"__name__": name, "__file__": path}
    with _blaming(path):
        exec(_compiled(path, source), namespace)
    declared = [value for value in namespace.values() if isinstance(value, DeclaredFunction)]
    if not declared:
        raise TrueupError(f"{path} declares no function", hint="use the decorator trueup.api.function")
    return PythonFunction(name, path, declared, resolve)


@lru_cache(maxsize=256)
def _compiled(path: str, source: bytes) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    """Turns any failure of a module's code into an error at its line."""
    try:
        yield
    except TrueupError:
        raise
    except SyntaxError as error:
        raise TrueupError(f"SyntaxError: {error.msg}", Location(path, error.lineno or 0)) from None
    except (Exception, SystemExit) as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == path]
        raise TrueupError(
            f"{type(error).__name__}: {error}", Location(path, lines[-1] if lines else 0)
        ) from None
