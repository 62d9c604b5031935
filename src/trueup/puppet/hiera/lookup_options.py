"""The `lookup_options` key: how other keys are merged and converted."""

from __future__ import annotations

from collections.abc import Mapping

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.hiera.keys import NOT_FOUND, HieraError
from trueup.puppet.types.parser import parse_type
from trueup.puppet.types.values import Regexp


class LookupOptions:
    def __init__(self, options: Mapping[str, Value]) -> None:
        self._by_key = options
        self._by_pattern = [(Regexp(key), value) for key, value in options.items() if key.startswith("^")]

    def for_key(self, root: str) -> Mapping[str, Value]:
        """The options under the key's own name, or else under the first pattern that it matches."""
        found = self._by_key.get(root)
        if found is None:
            found = next((value for pattern, value in self._by_pattern if pattern.search(root)), None)
        if found is not None and not isinstance(found, dict):
            raise HieraError(f"the lookup_options of '{root}' should be a hash, such as {{merge: deep}}")
        return found or {}


def check_options(found: Value, module: str | None, config_path: str, scope: Context) -> Mapping[str, Value]:
    if found is NOT_FOUND or found is None:
        return {}
    if not isinstance(found, dict) or not all(isinstance(key, str) for key in found):
        raise HieraError(f"lookup_options, in the data of {config_path}, should be a hash of keys")
    for key, options in found.items():
        if module and not key.removeprefix("^").startswith(f"{module}::"):
            raise HieraError(
                f"the module {module} may have lookup_options only for its own keys, not '{key}'"
            )
        for name in options if isinstance(options, dict) else ():
            if name not in ("merge", "convert_to"):
                message = f"the lookup_options of '{key}' take merge and convert_to, so '{name}' is ignored"
                scope.log("warning", message, once=True)
    return found


def convert(value: Value, target: Value, key: str, scope: Context) -> Value:
    """Apply `convert_to`, which is a type, or a list of a type and further arguments for `new`."""
    kind, *arguments = target if isinstance(target, list) and target else [target]
    try:
        kind = parse_type(kind, scope.resolve_type) if isinstance(kind, str) else kind
        return scope.call("new", [kind, value, *arguments])
    except TrueupError as error:
        raise HieraError(f"the convert_to of '{key}' failed: {error.message}") from error
