"""Splits manifests and EPP templates into tokens."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from trueup.puppet.syntax import escapes, heredoc
from trueup.puppet.syntax.source import MAX_NESTING, ParseError, Source
from trueup.puppet.syntax.tokens import KEYWORDS, Token

_BLANK = " \t\r\xa0\u1680\u2000-\u200a\u202f\u205f\u3000"
# Groups are atomic rather than possessive: before 3.11.5 (Debian 12 has 3.11.2), `(?:...)*+` can overshoot.
_TOKEN = re.compile(
    rf"""(?>(?:[{_BLANK}]++|\#[^\n]*+)*)(?:
      (?P<newline>\n)
    | (?P<word>(?>(?:(?:::)?[a-z_](?:[\w-]*\w)?)+))
    | (?P<variable>\$(?:::)?(?:\w++::)*\w++)
    | (?P<type_name>(?>(?:(?:::)?[A-Z]\w*+)+))
    | (?P<single_quoted>'(?>(?:[^'\\]++|\\.)*)')
    | (?P<number>(?:0[xX][0-9A-Fa-f]+|\d+(?:\.\d+)?(?:[eE]-?\d+)?)\b)
    | (?P<special>-?%>|@\(|/\*|["/(\[])
    | (?P<mark><<\||\|>>|<[<=|~-]|>[>=]|=[=>~]|![=~]|[+-][=>]|~>|\|>|@@|[]{{}}).,;?*%@|=+!<>-]|:(?!:))
    | (?P<end>\Z)
    | (?P<other>.))""",
    re.ASCII | re.VERBOSE | re.DOTALL,
)
_NAME = re.compile(r"(?:::)?[a-z]\w*+(?>(?:::[a-z]\w*+)*)", re.ASCII)
_REGEX = re.compile(r"/((?>(?:[^/\\]++|\\.)*))/", re.DOTALL)
_INTERPOLATED_NAME = re.compile(r"(?:::)?(?:\w++::)*\w++", re.ASCII)
# Each runs up to the end of the string or to a `$` that starts an interpolation.
_PLAIN_DOLLAR = r"\$(?!\{|(?:::)?\w)"
_QUOTED_TEXT = re.compile(rf'(?>(?:[^"\\$]++|\\.|{_PLAIN_DOLLAR})*)', re.ASCII | re.DOTALL)
_HEREDOC_TEXT = re.compile(rf"(?>(?:[^\\$]++|\\.?|{_PLAIN_DOLLAR})*)", re.ASCII | re.DOTALL)
_RAW_HEREDOC_TEXT = re.compile(rf"(?>(?:[^$]++|{_PLAIN_DOLLAR})*)", re.ASCII)
_COMMENT_ENDED_BY_CR = r"[^#]*(#)[^\r]*\r."
_TRIMMED = re.compile(r"[ \t]*\r?\n?")

# After one of these a slash divides; anywhere else it starts a regular expression.
_OPERANDS = frozenset(
    [
        ")",
        "]",
        "|>",
        "|>>",
        "NAME",
        "WORD",
        "TYPE_NAME",
        "VARIABLE",
        "NUMBER",
        "STRING",
        "INTERPOLATION",
        "HEREDOC",
        "REGEX",
        "BOOLEAN",
    ]
)


def tokenize(source: Source, *, template: bool = False) -> list[Token]:
    """Text that makes no token ends the list as ERROR.

    The parser may find an earlier fault, which is then the cause: a lost quote upsets all strings after it.
    """
    if "\n" not in source.text and not template and (comment := re.match(_COMMENT_ENDED_BY_CR, source.text)):
        message = "lines end with CR alone, so all after this # is one comment: save the file with LF"
        source.warn(message, *comment.span(1))
    lexer, tokens = _Lexer(source, source.text, lambda offset: offset), list[Token]()
    try:
        return lexer.template(tokens) if template else lexer.code(tokens)
    except ParseError as error:
        return [*tokens, Token("ERROR", error, len(source.text), len(source.text))]


class _Lexer:
    """Reads `text`, which is the whole source or the body of a heredoc; `origin` maps its offsets back."""

    def __init__(self, source: Source, text: str, origin: Callable[[int], int], depth: int = 0) -> None:
        self._source = source
        self._text = text
        self._origin = origin
        self._depth = depth
        self._position = 0
        self._line_start = 0
        self._after_heredocs: int | None = None  # where to go on at the end of this line
        self._open_tag: Token | None = None  # of a template

    def code(self, tokens: list[Token], *, until_brace: bool = False) -> list[Token]:
        """Tokens up to the end of the text or, in an interpolation, up to its closing brace."""
        opened_at, braces = self._position - 2, 0
        while True:
            found = _TOKEN.match(self._text, self._position)
            assert found and found.lastgroup
            group = found.lastgroup
            text, start = found[group], found.start(group)
            self._position = found.end()
            if group == "newline":
                self._line_start = self._position = self._after_heredocs or self._position
                self._after_heredocs = None
            elif group == "special":
                self._special(text, start, tokens)
            elif group == "end":
                if until_brace:
                    raise self._error("this ${ is never closed", opened_at, 2)
                return [*tokens, self._token("END", None, start)]
            elif until_brace and text == "}" and not braces:
                return [*tokens, self._token("END", "}", start)]
            else:
                braces += (text == "{") - (text == "}")
                tokens.append(self._simple(group, text, start))

    def template(self, tokens: list[Token]) -> list[Token]:
        self._template_text(tokens, trim=False)
        tokens = self.code(tokens)
        if tag := self._open_tag:
            raise self._source.error("this tag is never closed with %>", tag.start, tag.end)
        return tokens

    def _token(self, kind: str, value: Any, start: int) -> Token:
        return Token(kind, value, self._origin(start), self._origin(self._position))

    def _error(self, message: str, start: int, length: int = 1) -> ParseError:
        return self._source.error(message, self._origin(start), self._origin(start) + length)

    def _simple(self, group: str, text: str, start: int) -> Token:
        match group:
            case "mark":
                return self._token(text, text, start)
            case "word" if text in KEYWORDS:
                return self._token(text, text, start)
            case "word" if text in ("true", "false"):
                return self._token("BOOLEAN", text == "true", start)
            case "word":
                return self._token("NAME" if _NAME.fullmatch(text) else "WORD", text, start)
            case "variable":
                return self._token("VARIABLE", text[1:], start)
            case "single_quoted":
                return self._token("STRING", escapes.unescape_single_quoted(text[1:-1]), start)
            case "number":
                return self._token("NUMBER", text, start)
            case "type_name" if not self._text.startswith("::", self._position):
                return self._token("TYPE_NAME", text, start)
            case "type_name":
                raise self._error("each part of a type's name starts with a capital letter", start, len(text))
        raise self._error(_describe_stray(text), start)

    def _special(self, text: str, start: int, tokens: list[Token]) -> None:
        match text:
            case '"':
                tokens.append(self._double_quoted(start))
            case "[":
                continues = start > 0 and not self._text[start - 1].isspace()
                tokens.append(self._token("[" if continues else "LIST_START", text, start))
            case "(":
                continues = not self._is_first_on_line(start)
                tokens.append(self._token("(" if continues else "GROUP_START", text, start))
            case "/":
                tokens.append(self._slash(start, tokens))
            case "/*":
                end = self._text.find("*/", self._position)
                if end < 0:
                    raise self._error("this comment is never closed with */", start, 2)
                self._position = end + 2
            case "@(":
                tokens.append(self._heredoc(start))
            case _ if self._open_tag:
                if self._open_tag.kind == "<%=":
                    tokens.append(self._token("%>", text, start))
                self._template_text(tokens, trim=text == "-%>")
            case _:
                self._position = start + 1
                tokens.append(self._token(text[0], text[0], start))

    def _is_first_on_line(self, offset: int) -> bool:
        while offset > self._line_start and self._text[offset - 1] in " \t\r":
            offset -= 1
        return offset == self._line_start

    def _slash(self, start: int, before: list[Token]) -> Token:
        regex = None if before and before[-1].kind in _OPERANDS else _REGEX.match(self._text, start)
        if regex is None:
            return self._token("/", "/", start)
        self._position = regex.end()
        return self._token("REGEX", regex[1].replace("\\/", "/"), start)

    def _double_quoted(self, start: int) -> Token:
        def warn(escape: str) -> None:
            place = self._origin(start)
            self._source.warn(f"{escape} is not an escape sequence, and stays as written", place, place + 1)

        parts = self._string_parts(_QUOTED_TEXT, escapes.DOUBLE_QUOTED, warn)
        if not self._text.startswith('"', self._position):
            raise self._error("this string is never closed", start)
        self._position += 1
        return self._string(parts, start)

    def _string(self, parts: list[str | list[Token]], start: int) -> Token:
        if len(parts) == 1:
            return self._token("STRING", parts[0], start)
        return self._token("INTERPOLATION", parts, start)

    def _string_parts(
        self, plain: re.Pattern[str], enabled: frozenset[str], warn: Callable[[str], None] | None
    ) -> list[str | list[Token]]:
        parts: list[str | list[Token]] = []
        while True:
            found = plain.match(self._text, self._position)
            assert found
            try:
                parts.append(escapes.unescape(found[0], enabled, warn))
            except ValueError as error:
                raise self._error(str(error), self._position, len(found[0])) from error
            self._position = found.end()
            if not self._text.startswith("$", self._position):
                return parts
            parts.append(self._interpolation())

    def _interpolation(self) -> list[Token]:
        start = self._position
        if name := _INTERPOLATED_NAME.match(self._text, start + 1):
            self._position = name.end()
            return [self._token("VARIABLE", name[0], start), self._token("END", "}", name.end())]
        self._position += 2
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._source.too_deep(self._origin(start), self._origin(start) + 2)
        tokens = self.code([], until_brace=True)
        self._depth -= 1
        first = tokens[0]
        is_word = first.kind in ("NAME", "WORD", "NUMBER") or first.kind in KEYWORDS
        if is_word and tokens[1].kind in ("END", ".", "["):
            tokens[0] = first._replace(kind="VARIABLE")
        return tokens

    def _heredoc(self, start: int) -> Token:
        try:
            header = heredoc.read_header(self._text, start)
        except ValueError as error:
            raise self._error(str(error), start, 2) from error
        next_line = self._after_heredocs or self._text.find("\n", header.end) + 1 or len(self._text)
        body = heredoc.read_body(self._text, next_line, header.tag)
        if body is None:
            raise self._error(f"the heredoc that starts here is never ended with {header.tag}", next_line)
        self._position, self._after_heredocs = header.end, body.end
        inner = _Lexer(self._source, body.text, lambda at: self._origin(body.origin_of(at)), self._depth)
        if header.interpolates:
            plain = _HEREDOC_TEXT if "$" in header.escapes else _RAW_HEREDOC_TEXT
        else:
            plain = re.compile(".*", re.DOTALL)
        text = inner._string(inner._string_parts(plain, header.escapes, None), 0)
        return self._token("HEREDOC", (header.syntax, text), start)

    def _template_text(self, tokens: list[Token], *, trim: bool) -> None:
        """Text up to the next tag that holds code, and that tag."""
        start, text, tag = self._position, "", "%"
        while tag in ("%", "#"):
            if trim and (blank := _TRIMMED.match(self._text, self._position)):
                self._position = blank.end()
            opening = self._text.find("<%", self._position)
            text += self._text[self._position : opening if opening >= 0 else None].replace("%%>", "%>")
            if opening < 0:
                break
            tag, trim = self._text[opening + 2 : opening + 3], False
            self._position = opening + (3 if tag in ("%", "-", "=") else 2)
            if tag == "-" or self._text.startswith("<%#-", opening):
                text = text.rstrip(" \t")
            if tag == "%":
                text += "<%"
            elif tag == "#":
                trim = self._skip_template_comment(opening)
        if opening < 0:
            self._position = len(self._text)
        if text:
            tokens.append(self._token("TEXT", text, start))
        self._open_tag = None if opening < 0 else self._token("<%=" if tag == "=" else "<%", "<%=", opening)
        if self._open_tag and tag == "=":
            tokens.append(self._open_tag)

    def _skip_template_comment(self, opening: int) -> bool:
        closing = re.compile(r"[^%]%>").search(self._text, self._position)
        if closing is None:
            raise self._error("this comment is never closed with %>", opening, 3)
        self._position = closing.end()
        return closing[0] == "-%>"


def _describe_stray(character: str) -> str:
    if character == "'":
        return "this string is never closed"
    if character == "$":
        return "a variable's name must follow $"
    if character == ":":
        return "a name must follow ::"
    if character.isascii() and character.isdigit():
        return "this is not a number, and a name cannot start with a digit"
    if character == "\0" or "\udc80" <= character <= "\udcff":
        return "the file is not UTF-8 text: save it as UTF-8"
    return f"unexpected character {character!r}" + (
        "" if character.isascii() else f" (U+{ord(character):04X})"
    )
