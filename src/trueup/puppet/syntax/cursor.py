"""A parser's position in a list of tokens."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from trueup.puppet.syntax.source import ParseError, Source
from trueup.puppet.syntax.tokens import Token

T = TypeVar("T")

_LONGEST_QUOTE = 30


class Cursor:
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self.source = source
        self._tokens = tokens
        self._index = 0
        self.token = tokens[0]
        self.last_end = 0

    def peek(self) -> Token:
        """The token after the present one."""
        return self._tokens[min(self._index + 1, len(self._tokens) - 1)]

    def advance(self) -> Token:
        token = self.token
        self.token, self.last_end = self.peek(), token.end
        self._index += 1
        return token

    def accept(self, *kinds: str) -> Token | None:
        return self.advance() if self.token.kind in kinds else None

    def expect(self, kind: str, description: str | None = None) -> Token:
        if self.token.kind != kind:
            raise self.unexpected(description or f"'{kind}'")
        return self.advance()

    def unexpected(self, expected: str) -> ParseError:
        token = self.token
        if isinstance(token.value, ParseError):
            return token.value
        text = self.source.text[token.start : token.end].strip().partition("\n")[0][:_LONGEST_QUOTE]
        found = "the end of the file" if token.kind == "END" and not text else f"'{text}'"
        return self.source.error(f"syntax error: expected {expected}, found {found}", token.start, token.end)

    def separated(self, item: Callable[[], T], closer: str) -> list[T]:
        """Items between commas, with perhaps one after the last, and then `closer`."""
        items = []
        while self.token.kind != closer:
            items.append(item())
            if not self.accept(","):
                break
        self.expect(closer, f"',' or '{closer}'")
        return items
