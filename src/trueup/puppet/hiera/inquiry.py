"""A lookup that a person asks for, and its answer in a form that is fit to be shown."""

from __future__ import annotations

from collections.abc import Mapping

from trueup.model import values
from trueup.model.diagnostics import TrueupError
from trueup.model.values import REDACTED, Json, Sensitive, Value
from trueup.puppet.context import Context
from trueup.puppet.hiera.explanation import Explanation
from trueup.puppet.hiera.functions import answer
from trueup.puppet.hiera.lookup import Hiera
from trueup.puppet.types.keys import make_hash
from trueup.puppet.types.text import literal
from trueup.puppet.types.wire import to_catalog


class Inquiry:
    def __init__(self, scope: Context, *, show_secrets: bool = False) -> None:
        self._explanation = Explanation()
        self._scope = scope
        self._hiera = scope.per_compile(Hiera)
        self._search = self._hiera.search(scope)._replace(observer=self._explanation)
        self._show_secrets = show_secrets

    def look_up(self, request: Mapping[str, Value]) -> Json:
        """`request` is as `lookup`'s hash of options."""
        try:
            return self._to_json(answer(self._hiera, self._search, request))
        except TrueupError as error:
            error.message = self._visible(error.message)
            raise

    def explain_options(self, key: str) -> None:
        self._hiera.explain_options(key, self._search)

    def explanation_text(self) -> str:
        lines = self._explanation.lines(lambda value: literal(self._visible(value)))
        return "\n".join(map(self._visible, lines))

    def explanation_json(self) -> Json:
        return self._visible(self._explanation.to_json(self._to_json))

    def _to_json(self, value: Value) -> Json:
        return values.to_wire(to_catalog(self._visible(value)))

    def _visible(self, value: Value) -> Value:
        if isinstance(value, Sensitive):
            return self._visible(value.unwrap()) if self._show_secrets else REDACTED
        if isinstance(value, list):
            return [self._visible(item) for item in value]
        if isinstance(value, dict):
            return make_hash((self._visible(key), self._visible(item)) for key, item in value.items())
        if self._show_secrets or value is None:
            return value
        # `convert_to` may have made a number, or some other value, of a decrypted string.
        text = visible = str(value)
        for secret in sorted(self._scope.recorder.secrets, key=len, reverse=True):
            visible = visible.replace(secret, REDACTED)
        return value if visible == text else visible
