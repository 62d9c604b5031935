"""Turns a template in Erubis's dialect, which is Chef's, into Ruby whose lines are the template's lines."""

from __future__ import annotations

import re

from trueup.ruby.compiler.erb import BUFFER, EMIT, literal

_LINE_END = re.compile(r"[ \t]*\r?\n")
_KIND = re.compile(r"=+|[-#%]|")
_ESCAPE = """.to_s.gsub(/[&<>"]/, '&' => '&amp;', '<' => '&lt;', '>' => '&gt;', '"' => '&quot;')"""


def erubis_to_ruby(template: str) -> str:
    code, position = [f"_buf = {BUFFER}; "], 0
    while (start := template.find("<%", position)) >= 0 and (end := template.find("%>", start + 3)) >= 0:
        inside, rest = template[start + 2 : end], _LINE_END.match(template, end + 2)
        text, line_end = template[position:start], rest[0] if rest else ""
        indent = _indentation(text, starts_line=position == 0 or template[position - 1] == "\n")
        code.append(_tag(text, indent, inside, line_end))
        position = end + 2 + len(line_end)
    return "".join(code) + _text(template[position:]) + f"\n{BUFFER}"


def _indentation(text: str, *, starts_line: bool) -> str | None:
    """The blanks between the start of the line and the tag, if there is nothing else."""
    _, newline, last = text.rpartition("\n")
    return last if (newline or starts_line) and not last.strip(" \t") else None


def _tag(text: str, indent: str | None, inside: str, line_end: str) -> str:
    """The code for a tag, with the text before it and the blank rest of its line."""
    kind = _KIND.findall(inside[:8])[0]
    body = inside[len(kind) :]
    trims = body.endswith(("-", "="))
    source = body[:-1] if trims else body
    if kind == "%":
        return _text(f"{text}<%{body}%>{line_end}")
    if kind.startswith("="):
        shown = {"=": f"{BUFFER}.{EMIT}(({source})); ", "==": f"{BUFFER}.{EMIT}(({source}){_ESCAPE}); "}
        output = shown.get(kind, f"({source}); ")  # more signs only write to the debugging log
        return _text(text) + output + ("\n" * line_end.count("\n") if trims else _text(line_end))
    statement = "\n" * source.count("\n") if kind == "#" else source
    if indent is not None and line_end:
        return _text(text.removesuffix(indent)) + statement + "\n"
    return _text(text) + (statement if statement.endswith("\n") else f"{statement}; ") + _text(line_end)


def _text(text: str) -> str:
    """Erubis puts text into its Ruby source as it is, and there Ruby reads CRLF as a line feed."""
    if not text:
        return ""
    content = literal(text.replace("\r\n", "\n"))
    return f"{BUFFER}.{EMIT}({content})" + "\n" * text.count("\n") + "; "
