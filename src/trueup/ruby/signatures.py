"""The parameters of a method or block that is written in Ruby."""

from __future__ import annotations

UNLIMITED = 1 << 30


class Signature:
    """Made once for each definition in a source, and shared by all interpreters."""

    __slots__ = (
        "has_keyword_rest",
        "has_rest",
        "keywords",
        "leading",
        "line",
        "maximum",
        "minimum",
        "optional",
        "parameters",
        "required_keywords",
        "returns",
        "takes_block",
        "takes_keywords",
    )

    def __init__(self, parameters: tuple[tuple[str, str], ...], line: int = 0, returns: bool = False) -> None:
        """`parameters` are kinds and names as `Method#parameters` gives them."""
        kinds = [kind for kind, _ in parameters]
        self.parameters = parameters
        self.line = line
        self.returns = returns  # whether a block holds `return` or `break`, which a lambda must catch
        self.minimum = kinds.count("req")
        self.optional = kinds.count("opt")
        self.has_rest = "rest" in kinds
        self.maximum = UNLIMITED if self.has_rest else self.minimum + self.optional
        self.leading = next((index for index, kind in enumerate(kinds) if kind != "req"), len(kinds))
        self.keywords = tuple(name for kind, name in parameters if kind in ("key", "keyreq"))
        self.required_keywords = tuple(name for kind, name in parameters if kind == "keyreq")
        self.has_keyword_rest = "keyrest" in kinds
        self.takes_keywords = self.has_keyword_rest or bool(self.keywords)
        self.takes_block = "block" in kinds

    def arity(self, strict: bool = True) -> int:
        required = self.minimum + bool(self.required_keywords)
        if self.has_rest or (self.optional and strict):
            return -required - 1
        if strict and self.takes_keywords and not self.required_keywords:
            return -required - 1
        return required


def describe_arity(given: int, minimum: int, maximum: int) -> str:
    if maximum >= UNLIMITED:
        expected = f"{minimum}+"
    else:
        expected = str(minimum) if minimum == maximum else f"{minimum}..{maximum}"
    return f"wrong number of arguments (given {given}, expected {expected})"
