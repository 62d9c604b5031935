"""The value classes, and where their methods are."""

from trueup.ruby.methods import Builtin

CORE_CLASSES = {
    "Comparable": Builtin(),
    "Enumerable": Builtin(),
    "Numeric": Builtin("Object", (), ("Comparable",)),
    "Integer": Builtin("Numeric"),
    "Float": Builtin("Numeric"),
    "String": Builtin("Object", (), ("Comparable",)),
    "Symbol": Builtin("Object", (), ("Comparable",)),
    "Array": Builtin("Object", (), ("Enumerable",)),
    "Hash": Builtin("Object", (), ("Enumerable",)),
    "Range": Builtin("Object", (), ("Enumerable",)),
    "Regexp": Builtin("Object"),
}
