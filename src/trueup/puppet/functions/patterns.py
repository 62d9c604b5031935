"""Matching, replacing and splitting by regular expressions."""

from __future__ import annotations

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Sensitive
from trueup.puppet.functions.declaration import builtin
from trueup.puppet.types.base import Type
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.scalars import PatternType, RegexpType
from trueup.puppet.types.unions import VariantType
from trueup.puppet.types.values import Regexp, Value, as_derived
from trueup.ruby.formats import regexps

_FLAGS = {"E": regexps.EXTENDED, "I": regexps.IGNORECASE, "M": regexps.MULTILINE}
_TARGET = "Variant[String, Array[String]]"
_REPLACEMENT = "Variant[String, Hash[String, String]]"


@builtin(f"{_TARGET}, Any")
def match(target: str | list[str], pattern: Value) -> Value:
    """The match and its groups, or undef. The pattern may also be a string, a type or an array of those."""
    return (
        _groups(target, pattern) if isinstance(target, str) else [_groups(text, pattern) for text in target]
    )


def _groups(text: str, pattern: Value) -> list[str | None] | None:
    if isinstance(pattern, (str, Regexp)):
        found = _compiled(pattern).search(text)
        return [found[0], *found.groups()] if found else None
    choices = pattern
    if isinstance(pattern, Type) and isinstance(pattern.resolved, (PatternType, RegexpType, VariantType)):
        choices = list(pattern.resolved.parameters())
    if not isinstance(choices, list) or pattern == RegexpType():
        raise TrueupError(f"match() cannot use {type_name(pattern)} as a pattern")
    return next(filter(None, (_groups(text, choice) for choice in choices)), None)


def _compiled(pattern: str | Regexp | Type, flags: int = 0) -> regexps.Pattern:
    if isinstance(pattern, str):
        return regexps.pattern(pattern, flags)
    if isinstance(pattern, Regexp):
        return pattern.pattern
    return _compiled(next(iter(pattern.resolved.parameters()), ""))


@builtin(
    f"{_TARGET}, String, {_REPLACEMENT}, Optional[Pattern[/^[GEIM]*$/]]?, Enum['N', 'E', 'S', 'U']?",
    f"{_TARGET}, Variant[Regexp, Type[Regexp]], {_REPLACEMENT}, Pattern[/^G?$/]?",
)
def regsubst(
    target: Value, pattern: Value, replacement: Value, flags: str | None = None, _encoding: str = ""
) -> Value:
    r"""Replaces the first match, or all with the flag G, by a string (`\1` is a group) or through a hash."""
    flags = flags or ""
    if isinstance(pattern, Type):
        # Puppet takes the source of such a type as plain text to look for.
        pattern = regexps.escape(_compiled(pattern).source)
    compiled = _compiled(pattern, sum(bit for letter, bit in _FLAGS.items() if letter in flags))
    how = replacement if isinstance(replacement, str) else lambda found: replacement.get(found[0], "")
    once = "G" not in flags
    if isinstance(target, str):
        return as_derived(compiled.replace(target, how, once), target)
    return [as_derived(compiled.replace(text, how, once), text) for text in target]


@builtin("Variant[String, Sensitive[String]], Variant[String, Regexp, Type[Regexp]]")
def split(text: str | Sensitive, pattern: Value) -> Value:
    """The parts between the matches, less any empty ones at the end. A string is a regular expression too."""
    if isinstance(text, Sensitive):
        return Sensitive(_compiled(pattern).split(text.unwrap()))
    return [as_derived(part, text) for part in _compiled(pattern).split(text)]
