"""Splits `name=value` arguments before they are rendered, keeping quotes and templates whole."""

import codecs
import re
from collections.abc import Collection, Iterator

from trueup.ansible.values import piece_of, place_of
from trueup.model.diagnostics import TrueupError

# An expression may hold braces in quotes, as in `{{ '{{ .Image }}' }}`.
_EXPRESSION = r"""\{\{(?:'[^']*'|"[^"]*"|[^'"])*?\}\}"""
_PIECE = _EXPRESSION + r"""|\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|\{\#.*?(?:\#\}|\Z)|\\["']|\s+|."""
_NAME = r"(?:[\w.-]|\{\{[^{}]*\}\})+"
_ESCAPE = r"""\\(?:U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[\\'"abfnrtv])"""


def split_arguments(text: str, only: Collection[str] | None = None) -> tuple[dict[str, str], str]:
    """The assignments, and the rest of the text as it was. With `only`, other assignments are of the rest."""
    named, rest = {}, []
    for word, space in _words(text):
        name, equals, value = word.partition("=")
        if equals and re.fullmatch(_NAME, name) and (only is None or name in only):
            named[piece_of(text, name)] = piece_of(text, unquoted(_unescaped(value)))
        elif word == "\\" and space.startswith("\n"):
            continue  # the line goes on
        else:
            rest += [word, space]
    return named, piece_of(text, "".join(rest).strip(" ") if named else "".join(rest))


def first_word(text: str) -> tuple[str, str]:
    """With the rest of the text."""
    word, _ = next(_words(text := text.strip()))
    return word, text[len(word) :].lstrip(" ")


def _words(text: str) -> Iterator[tuple[str, str]]:
    """Each word, with the white space that follows it."""
    word: list[str] = []
    quote = None
    for piece in re.findall(_PIECE, text, re.DOTALL):
        if quote is None and piece.isspace():
            yield "".join(word), piece
            word = []
            continue
        if piece in ("'", '"') and quote in (None, piece):
            quote = None if quote else piece
        word.append(piece)
    if quote:
        raise TrueupError(f"a quotation mark ({quote}) is not closed in these arguments", place_of(text))
    yield "".join(word), ""


def _unescaped(text: str) -> str:
    return re.sub(_ESCAPE, lambda escape: codecs.decode(escape[0], "unicode-escape"), text)


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
