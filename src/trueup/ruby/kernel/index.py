"""The classes of the object model and of the outside world, and where their methods are."""

from trueup.ruby.methods import Builtin

_PLAIN_EXCEPTIONS = {
    "Exception": "NoMemoryError ScriptError SecurityError SignalException StandardError SystemStackError",
    "SignalException": "Interrupt",
    "ScriptError": "NotImplementedError SyntaxError",
    "StandardError": "ArgumentError EncodingError FiberError IOError IndexError LocalJumpError "
    "NoMatchingPatternError RangeError RegexpError RuntimeError ThreadError TypeError ZeroDivisionError",
    "ArgumentError": "UncaughtThrowError",
    "IOError": "EOFError",
    "NoMatchingPatternError": "NoMatchingPatternKeyError",
    "RangeError": "FloatDomainError",
    "NameError": "NoMethodError",
}
_KERNEL_TABLES = (
    ".kernel.objects:OBJECT",
    ".kernel.flow:FLOW",
    ".kernel.loading:LOADING",
    ".kernel.reflection:REFLECTION",
    ".core.kernel:KERNEL",
    ".kernel.console:CONSOLE",
)

KERNEL_CLASSES = {
    "BasicObject": Builtin(None, (".kernel.objects:BASIC_OBJECT",)),
    "Object": Builtin("BasicObject", (".kernel.loading:TOP_LEVEL",), ("Kernel",)),
    "Kernel": Builtin(None, _KERNEL_TABLES),
    "Module": Builtin("Object", (".kernel.module_class:MODULE", ".kernel.module_members:MEMBERS")),
    "Class": Builtin("Module", (".kernel.module_class:CLASS",)),
    "NilClass": Builtin("Object", (".kernel.truth:NIL",)),
    "TrueClass": Builtin("Object", (".kernel.truth:BOOLEAN",)),
    "FalseClass": Builtin("Object", (".kernel.truth:BOOLEAN",)),
    "Proc": Builtin("Object", (".kernel.callables:PROC", ".kernel.callables:COMPOSITION")),
    "Method": Builtin(
        "Object",
        (".kernel.callables:METHOD", ".kernel.callables:DEFINITION", ".kernel.callables:COMPOSITION"),
    ),
    "UnboundMethod": Builtin("Object", (".kernel.callables:UNBOUND_METHOD", ".kernel.callables:DEFINITION")),
    "Binding": Builtin("Object", (".kernel.loading:BINDING",)),
    **{name: Builtin(parent) for parent, names in _PLAIN_EXCEPTIONS.items() for name in names.split()},
    "Exception": Builtin("Object", (".kernel.exceptions:EXCEPTION",)),
    "NameError": Builtin("StandardError", (".kernel.exceptions:NAME_ERROR",)),
    "KeyError": Builtin("IndexError", (".kernel.exceptions:KEY_ERROR",)),
    "StopIteration": Builtin("IndexError", (".kernel.exceptions:STOP_ITERATION",)),
    "FrozenError": Builtin("RuntimeError", (".kernel.exceptions:FROZEN_ERROR",)),
    "LoadError": Builtin("ScriptError", (".kernel.exceptions:LOAD_ERROR",)),
    "SystemExit": Builtin("Exception", (".kernel.exceptions:SYSTEM_EXIT",)),
    "SystemCallError": Builtin("StandardError", (".kernel.system_errors:SYSTEM_CALL_ERROR",)),
    "Errno": Builtin(None, (".kernel.system_errors:ERRNO",)),
    "IO": Builtin(
        "Object",
        (".kernel.streams:STREAM", ".kernel.files:IO", ".kernel.commands:POPEN"),
        ("Enumerable", "File::Constants"),
    ),
    "File": Builtin(
        "IO", (".kernel.file_names:FILE_NAMES", ".kernel.file_status:FILE_TEST", ".kernel.files:FILE")
    ),
    "File::Constants": Builtin(None, (".kernel.file_names:FILE_CONSTANTS",)),
    "File::Stat": Builtin("Object", (".kernel.file_status:STAT",), ("Comparable",)),
    "FileTest": Builtin(None, (".kernel.file_status:FILE_TEST",)),
    "Dir": Builtin("Object", (".kernel.directories:DIR",), ("Enumerable",)),
    "Process": Builtin(None, (".kernel.process:PROCESS",)),
    "Process::Status": Builtin("Object", (".kernel.process:STATUS",)),
}
