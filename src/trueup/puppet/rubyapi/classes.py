"""The classes of Puppet's Ruby API: where native ones have their methods, and which files hold the rest."""

from trueup.ruby.methods import Builtin
from trueup.ruby.stdlib.index import with_libraries


def _native(superclass: str | None, *tables: str, includes: tuple[str, ...] = ()) -> Builtin:
    return Builtin(superclass, tuple(f"trueup.puppet.rubyapi.{table}" for table in tables), includes)


def _extended(name: str, table: str) -> Builtin:
    own = with_libraries()[name]
    return own._replace(tables=(*own.tables, f"trueup.puppet.rubyapi.{table}"))


_GAPS = "puppet_module:NAMESPACE"
_TYPES = "Puppet::Pops::Types"
_ERRORS = {
    "Puppet::Error": "ParseError DevError ResourceError ExecutionFailure MissingCommand "
    "DataBinding::LookupError",
    "Puppet::ParseError": "ParseErrorWithIssue",
    "Puppet::ParseErrorWithIssue": "PreformattedError",
    "Puppet::PreformattedError": "Pops::Types::TypeAssertionError",
}
_TYPE_CLASSES = {
    "Any": "Undef Default Scalar Collection Variant Optional NotUndef Type Sensitive Binary Callable "
    "CatalogEntry",
    "Scalar": "ScalarData Regexp",
    "ScalarData": "String Enum Pattern Numeric Boolean",
    "Numeric": "Integer Float",
    "Collection": "Array Hash Tuple Struct",
    "CatalogEntry": "Resource Class",
}
_NAMESPACES = (
    "Puppet::DataBinding Puppet::Parser Puppet::Pops Puppet::Pops::Evaluator Puppet::Pops::Functions "
    "Puppet::Pops::Lookup Puppet::Pops::Time Puppet::Pops::Types SemanticPuppet Trueup"
)

NATIVE_CLASSES = {
    **{name: _extended(name, "puppet_module:EXISTS") for name in ("File", "Dir")},
    **{name: _native(None, _GAPS) for name in _NAMESPACES.split()},
    "Puppet": _native(None, "puppet_module:PUPPET", "puppet_module:LOGGING", _GAPS),
    "Puppet::Error": _native("RuntimeError", "puppet_module:ERROR"),
    **{f"Puppet::{name}": Builtin(parent) for parent, names in _ERRORS.items() for name in names.split()},
    "Puppet::Settings": _native("Object", "puppet_module:SETTINGS", includes=("Trueup::Partial",)),
    "Puppet::Util": _native(None, "puppet_module:UTIL", _GAPS),
    "Puppet::Util::Errors": _native(None, "puppet_module:ERRORS"),
    "Puppet::Util::Logging": _native(None, "puppet_module:LOGGING"),
    "Puppet::Util::Package": _native(None, "puppet_module:PACKAGE"),
    "Puppet::Resource": _native("Object", "resources:RESOURCE", includes=("Trueup::Partial",)),
    "Puppet::Functions": _native(None, "modern_functions:FUNCTIONS"),
    "Puppet::Pops::Functions::Function": _native("Object", "modern_functions:FUNCTION"),
    "Puppet::Functions::Function": Builtin("Puppet::Pops::Functions::Function"),
    "Puppet::Functions::InternalFunction": Builtin("Puppet::Functions::Function"),
    "Puppet::Functions::DispatcherBuilder": _native("Object", "dispatch:BUILDER"),
    "Puppet::Pops::Functions::Dispatcher": _native("Object", "modern_functions:DISPATCHER"),
    "Puppet::Pops::Evaluator::PuppetProc": _native("Proc", "blocks:PUPPET_PROC"),
    "Puppet::Pops::Evaluator::Runtime3ResourceSupport": _native(None, "resources:SUPPORT"),
    "Puppet::Parser::Functions": _native(None, "legacy_functions:FUNCTIONS"),
    "Puppet::Parser::Scope": _native(
        "Object",
        "scope:SCOPE",
        "legacy_functions:SCOPE",
        includes=("Puppet::Util::Errors", "Puppet::Util::Logging"),
    ),
    "Puppet::Parser::TemplateWrapper": _native(
        "Object", "templates:WRAPPER", includes=("Puppet::Util", "Puppet::Util::Logging")
    ),
    "Trueup::Partial": _native(None, "puppet_module:PARTIAL"),
    "Trueup::Compile": _native(None, "compile_services:COMPILE"),
    "Trueup::Value": _native("Object", "rich_values:VALUE", includes=("Comparable",)),
    "Trueup::Deferred": Builtin("Trueup::Value"),
    "Puppet::Pops::Lookup::Context": Builtin("Trueup::Value"),
    "Puppet::Pops::Time::Timestamp": _native("Trueup::Value", "rich_values:TIME", "rich_values:TIMESTAMP"),
    "Puppet::Pops::Time::Timespan": _native("Trueup::Value", "rich_values:TIME"),
    "SemanticPuppet::Version": _native("Trueup::Value", "rich_values:VERSION"),
    "SemanticPuppet::VersionRange": _native("Trueup::Value", "rich_values:VERSION_RANGE"),
    f"{_TYPES}::PAnyType": _native("Trueup::Value", "rich_values:TYPE"),
    **{
        f"{_TYPES}::P{name}Type": Builtin(f"{_TYPES}::P{parent}Type")
        for parent, names in _TYPE_CLASSES.items()
        for name in names.split()
    },
    f"{_TYPES}::PSensitiveType::Sensitive": _native("Trueup::Value", "rich_values:SENSITIVE"),
    f"{_TYPES}::PBinaryType::Binary": _native("Trueup::Value", "rich_values:BINARY"),
}

# By namespace: each constant that is written in Ruby, and its file under `lib`.
AUTOLOADS = {
    "Object": {"Facter": "facter", "PSON": "puppet/external/pson"},
    "Puppet": {
        "Coercion": "puppet/coercion",
        "FileSystem": "puppet/file_system",
        "Module": "puppet/module",
        "Node": "puppet/node",
        "Parameter": "puppet/parameter",
        "Property": "puppet/property",
        "Provider": "puppet/provider",
        "ResourceApi": "puppet/resource_api",
        "Type": "puppet/type",
    },
    "Puppet::Util": {
        "Checksums": "puppet/util/checksums",
        "Execution": "puppet/util/execution",
        "Json": "puppet/util/json",
        "Platform": "puppet/util/platform",
        "Yaml": "puppet/util/yaml",
    },
    "Puppet::Parser": {"Compiler": "puppet/parser/compiler", "Files": "puppet/parser/files"},
    "Puppet::Pops::Lookup": {"HieraConfig": "puppet/pops/lookup/hiera_config"},
    "Puppet::Pops": {"PuppetStack": "puppet/pops/puppet_stack", "Serialization": "puppet/pops/serialization"},
    _TYPES: dict.fromkeys(
        (
            "Iterable",
            "StringConverter",
            "TypeAsserter",
            "TypeCalculator",
            "TypeFactory",
            "TypeMismatchDescriber",
            "TypeParser",
        ),
        "puppet/pops/types",
    ),
    "Trueup": {"Declarations": "trueup/declarations", "Runtime": "trueup/runtime"},
}
