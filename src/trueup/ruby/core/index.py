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
            "string_bytes:BYTES",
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
    "Enumerator": Builtin("Object", _tables("enumerator:ENUMERATOR"), ("Enumerable",)),
    "Enumerator::ArithmeticSequence": Builtin("Enumerator", _tables("sequence:SEQUENCE")),
    "Enumerator::Chain": Builtin("Enumerator"),
    "Enumerator::Lazy": Builtin("Enumerator", _tables("lazy:LAZY")),
    "Enumerator::Yielder": Builtin("Object", _tables("enumerator:YIELDER")),
    "Struct": Builtin("Object", _tables("struct:STRUCT", "struct:RECORD"), ("Enumerable",)),
    "Data": Builtin("Object", _tables("struct:DATA", "struct:RECORD")),
    "Rational": Builtin("Numeric", _tables("rational:RATIONAL")),
    "Time": Builtin("Object", _tables("time:TIME"), ("Comparable",)),
    "Math": Builtin(None, _tables("math:MATH")),
    "Math::DomainError": Builtin("ArgumentError"),
    "Random": Builtin("Object", _tables("random:RANDOM")),
    "Encoding": Builtin("Object", _tables("encoding:ENCODING")),
    "Encoding::CompatibilityError": Builtin("EncodingError"),
    "Encoding::ConverterNotFoundError": Builtin("EncodingError"),
    "Encoding::InvalidByteSequenceError": Builtin("EncodingError"),
    "Encoding::UndefinedConversionError": Builtin("EncodingError"),
}
