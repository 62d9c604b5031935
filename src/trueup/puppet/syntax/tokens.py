"""The words of the language."""

from __future__ import annotations

from typing import Any, NamedTuple

KEYWORDS = frozenset(
    [
        "and",
        "attr",
        "case",
        "class",
        "default",
        "define",
        "else",
        "elsif",
        "function",
        "if",
        "in",
        "inherits",
        "node",
        "or",
        "private",
        "type",
        "undef",
        "unless",
    ]
)


class Token(NamedTuple):
    """`kind` is the text of a keyword or a mark, or one of these:

    - NAME, WORD, TYPE_NAME, VARIABLE, NUMBER, REGEX: `value` is the text
    - STRING, BOOLEAN: the value itself
    - INTERPOLATION: a list of strings, and lists of tokens that end with END
    - HEREDOC: its syntax, and a STRING or INTERPOLATION token
    - LIST_START, GROUP_START: a `[` after white space and a `(` first on its line, which continue nothing
    - TEXT: template text, between which `<%=` and `%>` mark an expression
    - END; or ERROR, whose value is the ParseError
    """

    kind: str
    value: Any
    start: int
    end: int
