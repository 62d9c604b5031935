"""The value classes, and where their methods are."""

from trueup.ruby.methods import Builtin


def _tables(*names: str) -> tuple[str, ...]:
    return tuple(f".core.{name}" for name in names)


CORE_CLASSES = {
    "Comparable": Builtin(None, _tables("ordering:COMPARABLE")),
    "Enumerable": Builtin(None, _tables("enumerable:ENUMERABLE", "enumerable_groups:GROUPS")),
    "Numeric": Builtin("Object", _tables("numeric:NUMERIC"), ("Comparable",)),
    "Integer": Builtin("Numeric", _tables("integer:INTEGER", "numeric:ARITHMETIC")),
    "Float": Builtin("Numeric", _tables("float:FLOAT", "numeric:ARITHMETIC")),
    "String": Builtin(
        "Object",
        _tables(
            "string:STRING",
            "string_transforms:TRANSFORMS",
            "string_search:SEARCH",
            "string_parts:PARTS",
        ),
        ("Comparable",),
    ),
    "Symbol": Builtin("Object", _tables("symbol:SYMBOL"), ("Comparable",)),
    "Array": Builtin(
        "Object",
        _tables("array:ARRAY", "array_edits:EDITS", "array_arrangements:ARRANGEMENTS"),
        ("Enumerable",),
    ),
    "Hash": Builtin("Object", _tables("hash:HASH", "hash_edits:EDITS"), ("Enumerable",)),
    "Range": Builtin("Object", _tables("range:RANGE"), ("Enumerable",)),
    "Regexp": Builtin("Object", _tables("regexp:REGEXP")),
    "MatchData": Builtin("Object", _tables("regexp:MATCH_DATA")),
}
