"""Regular expressions from operators. Matching has a timeout, and this bounds its memory."""

import re

import regex

from trueup.model.diagnostics import LimitError
from trueup.server.errors import QueryError

MAX_SIZE = 100_000  # with its counts written out
_MAX_CACHED_SIZE = 1000
_CALL_OF_A_GROUP = r"(?<!\\)(?:\\\\)*\(\?(?:R|[-+]?\d|&|P[>&])"  # which can fill memory within a timeout


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    is_small = written_out(pattern) <= _MAX_CACHED_SIZE
    if re.search(_CALL_OF_A_GROUP, pattern):
        raise QueryError(f"{pattern[:100]!r} calls one of its own groups, which is not supported")
    try:
        return regex.compile(pattern, cache_pattern=is_small)
    except Exception as error:  # some, such as `(?V0V1)`, trip its parser up with errors of any kind
        cause = f": {error}" if isinstance(error, regex.error) else ""
        raise QueryError(f"{pattern[:100]!r} is not a regular expression{cause}") from error


def written_out(pattern: str) -> int:
    """`regex` writes out what must repeat, so `(a{10000}){10000}` takes gigabytes. This overestimates."""
    may_have_comments = "\n" in pattern and "#" in pattern  # after `(?x)`, they hide digits and brackets
    if may_have_comments and re.search(r"\{[\d\s]*#", pattern):
        raise QueryError(f"a count in {pattern[:100]!r} may not hold a comment")
    size = len(pattern)
    for repeat in re.finditer(r"(?:([)}])\s*)?\{([\d\s]*)|\)\s*[+#]", pattern):
        count = 2 if repeat[2] is None else max(1, int("".join(repeat[2].split()).lstrip("0")[:10] or 1))
        of_group = repeat[1] or repeat[2] is None or may_have_comments
        size += (count - 1) * (size if of_group else len(pattern))
        if size > MAX_SIZE:
            break
    if size > MAX_SIZE:
        raise LimitError(f"{pattern[:100]!r} or its counts are too large", hint="use + or * for some")
    return size
