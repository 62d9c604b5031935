"""Rules for literals: numbers, strings, symbols, regular expressions, arrays, hashes and ranges."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from trueup.ruby.compiler import escapes
from trueup.ruby.compiler.generator import Generator, Rule
from trueup.ruby.compiler.parsing import Node, SourceProblem

Part = str | Node  # text, or an interpolation

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_WORD_OR_SPACE = re.compile(r"(?:\\.|\S)+|\s+", re.DOTALL | re.ASCII)
_REGEXP_OPTIONS = {"i": 1, "x": 2, "m": 4, "n": 32, "u": 16, "e": 16, "s": 16, "o": 0}
_OPERAND_ON_A_LATER_LINE = re.compile(
    rb"(?:[ \t]*(?:#.*)?\n)++\s*+(?![)\]},;]|\Z|(?:end|then|do|else|elsif|when|in|rescue|ensure)\b)"
)


def integer(g: Generator, node: Node) -> str:
    digits = node.text.replace("_", "").lower()
    base = {"0x": 16, "0b": 2, "0o": 8, "0d": 10}.get(digits[:2])
    try:
        number = int(digits[2:], base) if base else int(digits, 8 if digits[0] == "0" else 10)
    except ValueError:
        raise g.syntax_error("invalid digit in a number") from None
    return str(number) if number < 1 << 64 else g.constant(hex(number))


def _float(g: Generator, node: Node) -> str:
    return g.constant(f"float({node.text.replace('_', '')!r})")


def _rational(g: Generator, node: Node) -> str:
    number = node.children[0]
    exact = integer(g, number) if number.type == "integer" else f"RString({number.text!r})"
    return g.send("self", "Rational", exact)


def _split(node: Node, start: int, end: int) -> list[Part]:
    """Raw text and interpolations in turn, beginning and ending with text."""
    parts: list[Part] = []
    for child in sorted(node.descendants(("interpolation",)), key=lambda each: each.start):
        if child.type == "interpolation":
            parts += [node.slice(start, child.start), child]
            start = child.end
    return [*parts, node.slice(start, end)]


def _cooked(g: Generator, parts: list[Part], cook: Callable[[str], str]) -> list[Part]:
    try:
        return [cook(part) if isinstance(part, str) else part for part in parts]
    except ValueError:
        raise g.syntax_error("invalid escape in a string") from None


def _opening(node: Node) -> str:
    """`"`, `:'`, `%q(` and the like."""
    head = node.slice(node.start, node.start + 3)
    if head[0] == "%":
        return head if head[1].isalpha() else head[:2]
    return head[:2] if head[0] == ":" else head[0]


def _delimiters(opening: str) -> str:
    return opening[-1] + _CLOSERS.get(opening[-1], "")


def string_parts(g: Generator, node: Node) -> list[Part]:
    if node.type == "chained_string":
        return [part for child in node.children for part in string_parts(g, child)]
    if node.type == "heredoc_beginning":
        return _heredoc_parts(g, node)
    if node.type == "character":
        return _cooked(g, [node.text[1:]], escapes.unescape)
    opening = _opening(node)
    parts = _split(node, node.start + len(opening), node.end - 1)
    if opening in ("'", ":'") or opening[:2] in ("%q", "%s"):
        return _cooked(g, parts, partial(escapes.unquote, escapable=_delimiters(opening)))
    return _cooked(g, parts, escapes.unescape)


def _heredoc_parts(g: Generator, node: Node) -> list[Part]:
    if not node.children or not node.children[0].children[-1].text:
        raise g.syntax_error("a heredoc has no end")
    body = node.children[0]
    start, ending = body.source.index(b"\n", body.start) + 1, body.children[-1]
    last_line = body.source.rindex(b"\n", 0, ending.start) + 1
    written = body.slice(last_line, body.source.index(b"\n", ending.start))
    if (written.lstrip() if node.text[2] in "~-" else written) != ending.text.lstrip():
        raise SourceProblem("unsupported", "a line in a heredoc that only looks like its end", ending.line)
    parts = _split(body, start, max(start, last_line))
    if node.text.startswith("<<~"):
        parts[::2] = escapes.dedent([part for part in parts if isinstance(part, str)])
    return parts if node.text.endswith("'") else _cooked(g, parts, escapes.unescape)


def plain_text(g: Generator, node: Node) -> str | None:
    """The text of a string literal that interpolates nothing."""
    if node.type != "string" or any(child.type == "interpolation" for child in node.children):
        return None
    return "".join(map(str, string_parts(g, node)))


def _text(g: Generator, parts: Sequence[Part]) -> str:
    """A Python expression for the joined text."""
    if all(isinstance(part, str) for part in parts):
        return repr("".join(map(str, parts)))

    def piece(part: Part) -> str:
        if isinstance(part, str):
            return repr(part)
        return g.placed(f"rt.to_s({g.sequence(part.children)})", part.line)

    pieces = g.in_order([partial(piece, part) for part in parts if part != ""])
    return f"joined(rt, {', '.join(pieces)})"


def _string_of(g: Generator, parts: Sequence[Part]) -> str:
    frozen = g.freezes_strings and all(isinstance(part, str) for part in parts)
    return f"{'frozen_string' if frozen else 'RString'}({_text(g, parts)})"


def _string(g: Generator, node: Node) -> str:
    code = _string_of(g, string_parts(g, node))
    runs_command = node.type == "subshell" or (node.type == "heredoc_beginning" and node.text.endswith("`"))
    return g.send("self", "`", code) if runs_command else code


def _symbol_of(g: Generator, parts: Sequence[Part]) -> str:
    code = f"symbol({_text(g, parts)})"
    return g.constant(code) if all(isinstance(part, str) for part in parts) else code


def _split_words(node: Node, opening_length: int) -> list[list[Part]]:
    """Not left to tree-sitter, which joins a word that begins with a backslash to the one before."""
    words: list[list[Part]] = [[]]
    for part in _split(node, node.start + opening_length, node.end - 1):
        for token in _WORD_OR_SPACE.findall(part) if isinstance(part, str) else [part]:
            if isinstance(token, str) and token.isspace():
                words.append([])
            else:
                words[-1].append(token)
    return [word for word in words if word]


def _words(g: Generator, node: Node) -> str:
    opening = _opening(node)
    raw = partial(escapes.unquote, escapable=_delimiters(opening) + " \t\n")
    cook = raw if opening[1].islower() else escapes.unescape
    make = _symbol_of if node.type == "symbol_array" else _string_of
    words = [_cooked(g, word, cook) for word in _split_words(node, len(opening))]
    return f"RArray([{', '.join(g.in_order([partial(make, g, word) for word in words]))}])"


def regexp_parts(g: Generator, node: Node) -> tuple[list[Part], str]:
    """The source and the option letters."""
    opening, text = _opening(node), node.text
    letters = text[text.rindex(_delimiters(opening)[-1]) + 1 :]
    parts = _split(node, node.start + len(opening), node.end - len(letters) - 1)
    return _cooked(g, parts, partial(escapes.regexp_source, delimiters=_delimiters(opening))), letters


def _regexp(g: Generator, node: Node) -> str:
    parts, letters = regexp_parts(g, node)
    if not set(letters) <= set(_REGEXP_OPTIONS):
        raise g.syntax_error(f"unknown regexp option in '{letters}'")
    options = sum({_REGEXP_OPTIONS[letter] for letter in letters})
    if "o" not in letters:
        return g.placed(f"regexp_literal(rt, {_text(g, parts)}, {options})")
    kept = f"(__source_map__, {node.start})"
    with g.indented(f"if {kept} not in rt.state:"):
        g.emit(f"rt.state[{kept}] = regexp_literal(rt, {_text(g, parts)}, {options})")
    return f"rt.state[{kept}]"


def _operand(g: Generator, node: Node, anonymous: str) -> str:
    """What a splat spreads: its expression, or the method's anonymous parameter."""
    code = g.value(node.children[0]) if node.children else g.variable(anonymous)
    if code is None:
        raise g.syntax_error(f"no anonymous {anonymous} parameter")
    return code


def item_makers(g: Generator, nodes: Sequence[Node]) -> list[tuple[str, Callable[[], str]]]:
    """For each element, its prefix in Python (`*` or nothing) and the maker of its code."""

    def spread(node: Node) -> str:
        return g.placed(f"splat(rt, {_operand(g, node, '*')})")

    return [
        ("*", partial(spread, node)) if node.type == "splat_argument" else ("", partial(g.value, node))
        for node in nodes
    ]


def is_pair(node: Node) -> bool:
    return node.type in ("pair", "hash_splat_argument")


def array_of(g: Generator, nodes: Sequence[Node]) -> str:
    makers = item_makers(g, [node for node in nodes if not is_pair(node)])
    if pairs := [node for node in nodes if is_pair(node)]:
        makers.append(("", lambda: f"RHash({table_of(g, pairs)})"))
    codes = g.in_order([make for _, make in makers])
    return f"RArray([{', '.join(prefix + code for (prefix, _), code in zip(makers, codes, strict=True))}])"


def table_of(g: Generator, nodes: Sequence[Node]) -> str:
    """A Python dict display that serves as `RHash.table`."""

    def spread(node: Node) -> str:
        return g.placed(f"rt.hash({_operand(g, node, '**')}).table")

    makers: list[Callable[[], str]] = []
    for node in nodes:
        if node.type == "pair":
            makers += [partial(_key, g, node["key"]), partial(_pair_value, g, node)]
        else:
            makers.append(partial(spread, node))
    codes = iter(g.in_order(makers))
    entries = [
        f"{next(codes)}: {next(codes)}" if node.type == "pair" else f"**{next(codes)}" for node in nodes
    ]
    return f"{{{', '.join(entries)}}}"


def _key(g: Generator, node: Node) -> str:
    if node.type == "string" and node.source[node.end] == ord(":"):
        return _symbol_of(g, string_parts(g, node))
    text = plain_text(g, node)
    if text is not None:
        return repr(text)
    code = g.value(node)
    return code if node.type in ("hash_key_symbol", "simple_symbol", "integer") else f"to_key({code})"


def _pair_value(g: Generator, pair: Node) -> str:
    if value := pair.get("value"):
        return g.value(value)
    name = pair["key"].text
    if name[0].isupper():
        return g.placed(f"get_constant(rt, cx, {name!r})")
    return g.variable(name) or g.send("self", name)


def _range(g: Generator, node: Node) -> str:
    if not node.get("end") and _OPERAND_ON_A_LATER_LINE.match(node.source, node["operator"].end):
        # Ruby takes that operand for the range's end, and tree-sitter for the next statement.
        raise SourceProblem("unsupported", "a line break between `..` and the end of its range", node.line)
    begin, end = g.values([node.get("begin"), node.get("end")])
    return g.placed(f"new_range(rt, {begin}, {end}, {node['operator'].type == '...'})")


RULES: dict[str, Rule] = {
    "nil": lambda g, node: "None",
    "true": lambda g, node: "True",
    "false": lambda g, node: "False",
    "self": lambda g, node: "self",
    "integer": integer,
    "float": _float,
    "rational": _rational,
    "string": _string,
    "chained_string": _string,
    "character": _string,
    "heredoc_beginning": _string,
    "subshell": _string,
    "simple_symbol": lambda g, node: g.symbol(node.text[1:]),
    "hash_key_symbol": lambda g, node: g.symbol(node.text),
    "delimited_symbol": lambda g, node: _symbol_of(g, string_parts(g, node)),
    "string_array": _words,
    "symbol_array": _words,
    "regex": _regexp,
    "array": lambda g, node: array_of(g, node.children),
    "right_assignment_list": lambda g, node: array_of(g, node.children),
    "splat_argument": lambda g, node: array_of(g, [node]),
    "hash": lambda g, node: f"RHash({table_of(g, node.children)})",
    "range": _range,
}
