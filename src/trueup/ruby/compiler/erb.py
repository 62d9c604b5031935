"""Turns an ERB template into Ruby whose lines are the template's lines."""

from __future__ import annotations

import re

BUFFER = "_erbout"
EMIT = "__emit__"

_OPENING = re.compile(r"<%[%=#]?")
_OPENING_WITH_TRIM = re.compile(r"<%[-%=#]?")
_CLOSING = re.compile(r"%%>|%>")
_CLOSING_WITH_TRIM = re.compile(r"-%>|%%>|%>")
_PERCENT_LINE = re.compile(r"^%.*\n?", re.MULTILINE)
_BUFFER_ASSIGNMENT = re.compile(rf"{BUFFER}\s*\+?=[^=~]")
_LINE_END = re.compile(r"\r?\n")
_UNSAFE_IN_LITERAL = re.compile(r"[^ !$-\[\]-~\u00a0-\ud7ff]")


def template_to_ruby(template: str, trim_mode: str) -> str:
    return _Translation(template, trim_mode).ruby()


def literal(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return "".join(f"\\x{byte:02x}" for byte in match[0].encode("utf-8", "surrogateescape"))

    return f'"{_UNSAFE_IN_LITERAL.sub(escape, text)}"'


class _Translation:
    def __init__(self, template: str, trim_mode: str) -> None:
        self._template = template
        self._has_percent_lines = "%" in trim_mode
        self._trim = next((mode for mode in ("-", "<>", ">") if mode in trim_mode), "")
        self._replaces_buffer = _BUFFER_ASSIGNMENT.search(template) is not None
        self._position = 0
        self._text: list[str] = []
        self._code: list[str] = []

    def ruby(self) -> str:
        opening = _OPENING_WITH_TRIM if self._trim == "-" else _OPENING
        while self._position < len(self._template):
            tag = opening.search(self._template, self._position)
            end = tag.start() if tag else len(self._template)
            line = self._has_percent_lines and _PERCENT_LINE.search(self._template, self._position, end)
            if line:
                self._percent_line(line.start())
            elif tag:
                self._tag(tag)
            else:
                self._take_text(end)
        self._flush()
        return "".join(self._code) + f"\n{BUFFER}"

    def _take_text(self, end: int) -> None:
        self._text.append(self._template[self._position : end])
        self._position = end

    def _output(self, value: str) -> str:
        """A template that assigns to the buffer's variable leaves an ordinary String in it."""
        return f"{BUFFER}.concat({value}.to_s)" if self._replaces_buffer else f"{BUFFER}.{EMIT}({value})"

    def _flush(self) -> None:
        if text := "".join(self._text):
            self._code.append(self._output(literal(text)) + "\n" * text.count("\n") + "; ")
        self._text.clear()

    def _percent_line(self, start: int) -> None:
        self._take_text(start)
        if self._template.startswith("%%", start):
            self._text.append("%")
            self._position += 2
            return
        self._flush()
        end = self._template.find("\n", start) + 1 or len(self._template)
        self._code.append(self._template[start + 1 : end].rstrip("\r\n") + "\n")
        self._position = end

    def _tag(self, tag: re.Match[str]) -> None:
        self._take_text(tag.start())
        self._position = tag.end()
        if tag[0] == "<%%":
            self._text.append("<%")
            return
        if tag[0] == "<%-":
            self._drop_indentation()
        self._flush()
        code, closing = self._tag_content()
        if not closing:
            self._text.append(code)
        elif tag[0] == "<%=":
            self._code.append(self._output(f"({code})") + "; ")
        else:
            self._code.append("\n" * code.count("\n") if tag[0] == "<%#" else f"{code}; ")
        self._drop_line_end(closing)

    def _drop_indentation(self) -> None:
        """Blanks before `<%-` go if they start a line, or directly follow the tag before."""
        before = self._text[-1].rstrip(" \t")
        if not before or before.endswith("\n"):
            self._text[-1] = before

    def _tag_content(self) -> tuple[str, str]:
        pattern, pieces = _CLOSING_WITH_TRIM if self._trim == "-" else _CLOSING, []
        while end := pattern.search(self._template, self._position):
            pieces.append(self._template[self._position : end.start()])
            self._position = end.end()
            if end[0] != "%%>":
                return "".join(pieces), end[0]
            pieces.append("%>")
        pieces.append(self._template[self._position :])
        self._position = len(self._template)
        return "".join(pieces), ""

    def _drop_line_end(self, closing: str) -> None:
        end = _LINE_END.match(self._template, self._position)
        if end is None:
            return
        if self._trim == "-":
            drops = closing == "-%>"
        else:
            line_start = self._template.rfind("\n", 0, self._position) + 1
            starts_with_tag = (
                self._template.startswith("<%", line_start) and self._template[line_start + 2] != "%"
            )
            drops = self._trim == ">" or (self._trim == "<>" and starts_with_tag)
        if drops:
            self._position = end.end()
            self._code[-1] = self._code[-1].removesuffix("; ") + "\n"  # the code may go on after it
