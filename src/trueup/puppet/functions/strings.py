"""Changing the case and the ends of strings."""

from __future__ import annotations

from collections.abc import Callable

from trueup.model.diagnostics import TrueupError
from trueup.puppet.functions.declaration import Builtin
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.iteration import iterate
from trueup.puppet.types.keys import make_hash
from trueup.puppet.types.values import Value, as_derived, is_number
from trueup.ruby.formats import text


def _on_each(name: str, change: Callable[[str], str], summary: str) -> Builtin:
    def run(value: Value) -> Value:
        if isinstance(value, str):
            return as_derived(change(value), value)
        if is_number(value):
            return value
        return [run(item) if isinstance(item, str) else item for item in iterate(value)]

    forms = ["Variant[String, Numeric, Iterable[Variant[String, Numeric]]]"]
    return Builtin(name, forms, run, f"{summary} Works on each string of an array, and leaves numbers alone.")


def _at_any_depth(name: str, change: Callable[[str], str], summary: str) -> Builtin:
    def run(value: Value) -> Value:
        if isinstance(value, str):
            return as_derived(change(value), value)
        if isinstance(value, list):
            return [run(item) for item in value]
        if isinstance(value, dict):
            return make_hash((run(key), run(item)) for key, item in value.items())
        if not is_number(value):
            raise TrueupError(
                f"{name}() works on strings and numbers, and one of these is {type_name(value)}"
            )
        return value

    forms = ["Variant[String, Numeric, Array, Hash]"]
    return Builtin(name, forms, run, f"{summary} Works on all keys and values of nested arrays and hashes.")


def _camel_case(words: str) -> str:
    return "".join(map(text.capitalize, words.split("_")))


camelcase = _on_each("camelcase", _camel_case, "Capitalises the parts between underscores and joins them.")
capitalize = _on_each("capitalize", text.capitalize, "The first letter in upper case, the rest in lower.")
chomp = _on_each("chomp", text.chomp, "Without one line ending at the end.")
chop = _on_each("chop", text.chop, "Without the last character, or the last two if they are CR LF.")
lstrip = _on_each("lstrip", text.lstrip, "Without white space at the start.")
rstrip = _on_each("rstrip", text.rstrip, "Without white space at the end.")
strip = _on_each("strip", text.strip, "Without white space at either end.")
downcase = _at_any_depth("downcase", text.downcase, "In lower case.")
upcase = _at_any_depth("upcase", str.upper, "In upper case.")
