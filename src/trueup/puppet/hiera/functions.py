"""`lookup`, the older `hiera` family, and the built-in back ends as functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from trueup.model.values import Value
from trueup.puppet.context import Context, Function, Lambda
from trueup.puppet.hiera.keys import NOT_FOUND, HieraError, Key
from trueup.puppet.hiera.lookup import Hiera
from trueup.puppet.hiera.search import Search
from trueup.puppet.hiera.sources import EncryptedYamlFile, read_json, read_yaml
from trueup.puppet.types.mismatch import assert_instance
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.parser import parse_type

_LOOKUP_OPTIONS = {
    "name": "Variant[String, Array[String]]",
    "value_type": "Optional[Type]",
    "merge": "Optional[Variant[String[1], Hash[String, Scalar]]]",
    "default_value": "Any",
    "override": "Optional[Hash[String, Any]]",
    "default_values_hash": "Optional[Hash[String, Any]]",
}


def lookup(scope: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
    request = _lookup_request(arguments, block)
    hiera = scope.per_compile(Hiera)
    search = hiera.search(scope)
    if request.get("override") or request.get("default_values_hash"):
        search = search._replace(
            overrides=request.get("override") or {}, defaults=request.get("default_values_hash") or {}
        )
    return answer(hiera, search, request, block)


def answer(hiera: Hiera, search: Search, request: Mapping[str, Value], block: Lambda | None = None) -> Value:
    """The value for a request in the shape of `lookup`'s hash of options."""
    names = request["name"] if isinstance(request["name"], list) else [request["name"]]

    def checked(value: Value, subject: str) -> Value:
        if (expected := request.get("value_type")) is not None and not expected.is_instance(value):
            assert_instance(expected, value, subject)
        return value

    for name in names:
        value = (
            search.overrides[name]
            if name in search.overrides
            else hiera.find(name, search, request.get("merge"))
        )
        if value is not NOT_FOUND:
            return checked(value, f"the lookup of '{name}'")
    for name in names:
        if name in search.defaults:
            return checked(search.defaults[name], f"the default of '{name}'")
    if block is not None:
        return checked(block(request["name"]), "the default of this lookup")
    if "default_value" in request:
        return checked(request["default_value"], "the default of this lookup")
    raise HieraError(f"Hiera has no value for {' or '.join(map(repr, names)) or 'an empty list of keys'}")


def _lookup_request(arguments: Sequence[Value], block: Lambda | None) -> dict[str, Value]:
    if not 1 <= len(arguments) <= 4:
        raise HieraError(f"lookup() takes 1 to 4 arguments, not {len(arguments)}")
    if len(arguments) == 1 and isinstance(arguments[0], dict):
        request = {"name": None, **arguments[0]}
    elif len(arguments) == 2 and isinstance(arguments[1], dict):
        if "name" in arguments[1]:
            raise HieraError("lookup() takes the name as an argument or as an option, not as both")
        request = {"name": arguments[0], **arguments[1]}
    else:
        request = dict(zip(_LOOKUP_OPTIONS, arguments, strict=False))
        if len(arguments) < 4 and any(argument is None for argument in arguments):
            raise HieraError("lookup() takes undef for the type or the merge only when a default follows")
        if len(arguments) == 4 and block is not None:
            raise HieraError("lookup() takes a default value or a lambda, not both")
    for option, value in request.items():
        if option not in _LOOKUP_OPTIONS:
            raise HieraError(
                f"lookup() has no option {option!r}", hint=f"it has {', '.join(_LOOKUP_OPTIONS)}"
            )
        assert_instance(parse_type(_LOOKUP_OPTIONS[option]), value, f"the {option} of lookup()")
    return request


def _legacy(name: str, merge: str) -> Function:
    def call(scope: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
        if len(arguments) == 1 and isinstance(arguments[0], list):
            arguments = arguments[0]
        parameters = ("name", "override") if block else ("name", "default_value", "override")
        if not (1 <= len(arguments) <= len(parameters) and isinstance(arguments[0], str)):
            raise HieraError(
                f"{name}() takes a key, then a default or a lambda, then a level to search first"
            )
        if scope.options.strict != "off":
            scope.log("warning", f"{name}() is deprecated: use lookup()", once=True)
        request = dict(zip(parameters, arguments, strict=False), merge=merge)
        extra_paths = tuple(path for path in flatten([request.get("override")]) if isinstance(path, str))
        hiera = scope.per_compile(Hiera)
        return answer(hiera, hiera.legacy_search(scope, extra_paths), request, block)

    return call


def hiera_include(scope: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
    classes = _legacy("hiera_include", "unique")(scope, arguments, block)
    if classes is None:
        raise HieraError("hiera_include() found undef in place of the names of classes")
    return scope.call("include", [classes]) if classes not in ([], "") else None


def yaml_data(scope: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
    return read_yaml(_path_option("yaml_data", arguments, 0), scope).entries


def json_data(scope: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
    return read_json(_path_option("json_data", arguments, 0), scope).entries


def eyaml_lookup_key(scope: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
    """For back ends that wrap this one."""
    from trueup.puppet.hiera.backend_context import BackendContext, KeyNotFound

    path = _path_option("eyaml_lookup_key", arguments, 1)
    name, options, context = arguments
    if not isinstance(name, str) or not isinstance(context, BackendContext):
        raise HieraError("eyaml_lookup_key() takes a key, options and a lookup context")
    value = EncryptedYamlFile(path, options).find(Key(name, name, ()), context.search)
    if value is NOT_FOUND:
        raise KeyNotFound
    return value


def _path_option(function: str, arguments: Sequence[Value], position: int) -> str:
    options = arguments[position] if len(arguments) == position + 2 else None
    if not isinstance(options, dict) or not isinstance(options.get("path"), str):
        raise HieraError(f"{function}() takes options that hold a path, and then a lookup context")
    return str(options["path"])


FUNCTIONS: Mapping[str, Function] = {
    "lookup": lookup,
    "hiera": _legacy("hiera", "first"),
    "hiera_array": _legacy("hiera_array", "unique"),
    "hiera_hash": _legacy("hiera_hash", "hash"),
    "hiera_include": hiera_include,
    "yaml_data": yaml_data,
    "json_data": json_data,
    "eyaml_lookup_key": eyaml_lookup_key,
}
