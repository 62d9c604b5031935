"""Writing and reading text by a format."""

from __future__ import annotations

import re
import time

from trueup.model.diagnostics import TrueupError
from trueup.puppet.context import Context, Lambda
from trueup.puppet.functions.declaration import builtin
from trueup.puppet.functions.legacy_arguments import as_legacy
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.ruby_text import OPERANDS
from trueup.puppet.types.values import Value
from trueup.ruby.formats.sprintf import sprintf as ruby_sprintf


@builtin("Optional[String], Any*")
def sprintf(template: str | None, *arguments: Value) -> str:
    """Formats as Ruby's `sprintf` does. `%<name>d` and `%{name}` read from one hash."""
    return ruby_sprintf(template or "", as_legacy(arguments), OPERANDS)


@builtin("String, String, &?")
def scanf(text: str, template: str, *, block: Lambda | None = None) -> Value:
    """The values that directives such as `%d` and `%s` read, as far as the text fits the format."""
    from trueup.puppet.functions.scanning import scan

    values = scan(text, template)
    return block(values) if block else values


@builtin("Any*")
def shellquote(*arguments: Value) -> str:
    """The words, also those in arrays, as a command line that a Bourne shell splits into the same words."""
    return " ".join(map(_shell_word, flatten(as_legacy(arguments))))


def _shell_word(word: Value) -> str:
    if not isinstance(word, str):
        raise TrueupError(f"shellquote() quotes strings, got {type_name(word)}")
    if re.fullmatch(r"[-a-zA-Z0-9@%_+=:,./]+", word):
        return word
    escaped = re.sub(r'[!"`$\\]', r"\\\g<0>", word)
    return f"'{word}'" if escaped != word and "'" not in word else f'"{escaped}"'


@builtin("Timestamp, String, String?", "Timespan, String", "String, String?")
def strftime(ctx: Context, value: Value, *arguments: str) -> str:
    """Formats a Timestamp, perhaps in a time zone, or a Timespan. With only a format, the present time."""
    if isinstance(value, str):
        from trueup.puppet.types.timestamps import Timestamp

        ctx.log("warning", "strftime() with no time is deprecated: use Timestamp().strftime(...)", once=True)
        ctx.recorder.volatile("read the clock")
        value, arguments = Timestamp(time.time_ns()), (value, *arguments)
    if arguments[1:] and arguments[1].lower() == "current":
        ctx.recorder.volatile("read the time zone")
    formatted: str = value.format(*arguments)
    return formatted
