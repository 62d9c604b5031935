"""How a built-in function is declared."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from trueup.puppet.context import Context, Lambda
from trueup.puppet.types.signatures import Signature, refusal
from trueup.puppet.types.values import Value


class Builtin:
    """A Python function that is called only with arguments that one of its signatures accepts."""

    __slots__ = ("_run", "_signatures", "_wants_context", "forms", "name", "summary")

    def __init__(self, name: str, forms: Sequence[str], run: Callable[..., Value], summary: str) -> None:
        self.name = name
        self.forms = forms
        self.summary = summary
        self._run = run
        self._wants_context = run.__code__.co_varnames[:1] == ("ctx",)
        self._signatures: list[Signature] = []  # read at the first call

    def __call__(self, ctx: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
        if not self._signatures:
            self._signatures = [Signature(form) for form in self.forms]
        for signature in self._signatures:
            if signature.accepts(arguments, block):
                break
        else:
            raise refusal(self.name, self._signatures, arguments, block)
        if self._wants_context:
            arguments = (ctx, *arguments)
        return self._run(*arguments) if block is None else self._run(*arguments, block=block)


def builtin(*forms: str) -> Callable[[Callable[..., Value]], Builtin]:
    """Declares a function by its signatures, which `types.signatures` explains.

    It has the Python function's name, less a trailing underscore. Its docstring goes into the manual.
    A first parameter named `ctx` gets the Context, and a lambda is passed as `block`.
    """
    return lambda run: Builtin(run.__name__.rstrip("_"), forms, run, run.__doc__ or "")
