"""The classes of the object model and of the outside world, and where their methods are."""

from trueup.ruby.methods import Builtin

_EXCEPTIONS = {
    "Exception": "NoMemoryError ScriptError SecurityError SignalException StandardError SystemStackError",
    "SignalException": "Interrupt",
    "ScriptError": "LoadError NotImplementedError SyntaxError",
    "StandardError": "ArgumentError EncodingError FiberError IOError IndexError LocalJumpError "
    "NoMatchingPatternError RangeError RegexpError RuntimeError ThreadError TypeError ZeroDivisionError",
    "ArgumentError": "UncaughtThrowError",
    "IOError": "EOFError",
    "IndexError": "KeyError StopIteration",
    "NoMatchingPatternError": "NoMatchingPatternKeyError",
    "RangeError": "FloatDomainError",
    "RuntimeError": "FrozenError",
    "NameError": "NoMethodError",
}

KERNEL_CLASSES = {
    "BasicObject": Builtin(),
    "Object": Builtin("BasicObject", (), ("Kernel",)),
    "Kernel": Builtin(),
    "Module": Builtin("Object"),
    "Class": Builtin("Module"),
    "Exception": Builtin("Object"),
    "NameError": Builtin("StandardError"),
    **{name: Builtin(parent) for parent, names in _EXCEPTIONS.items() for name in names.split()},
}
