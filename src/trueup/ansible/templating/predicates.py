"""Ansible's tests, as in `result is changed`."""

import math
import operator
import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from trueup.ansible.templating.address_filters import ipaddr
from trueup.ansible.templating.text_filters import loose_version, regex_flags
from trueup.ansible.values import as_flag
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Value

_SIGNS = {"==": "eq", "=": "eq", "!=": "ne", "<>": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def _result_says(key: str, *, negated: bool = False, unsaid: bool = False) -> Callable[[Value], bool]:
    def test(result: Value) -> bool:
        if not isinstance(result, Mapping):
            raise TrueupError(f"only a task's result can be tested for '{key}'")
        parts = result.get("results") if key == "changed" and key not in result else None
        if not (parts and all(isinstance(part, Mapping) for part in parts)):  # not a loop's
            parts = [result]
        return any(part.get(key, unsaid) for part in parts) != negated

    return test


def _strict(version: str) -> list[Value]:
    if (parts := re.fullmatch(r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?", version)) is None:
        raise TrueupError(f"{version!r} is not a strict version number")
    return [int(parts[1]), int(parts[2]), int(parts[3] or 0), parts[4] or "final", int(parts[5] or 0)]


def _semantic(version: str) -> list[Value]:
    if (parts := re.fullmatch(r"(\d+)\.(\d+)\.(\d+)(?:-([\w.-]+))?(?:\+[\w.-]+)?", version)) is None:
        raise TrueupError(f"{version!r} is not a semantic version")
    early = [(0, int(word)) if word.isdigit() else (1, word) for word in (parts[4] or "").split(".")]
    return [int(parts[1]), int(parts[2]), int(parts[3]), not parts[4], early]


_VERSION_TYPES = {"loose": loose_version, "strict": _strict, "semver": _semantic, "semantic": _semantic}


def _version(value: Value, version: Value, *given: Value, **options: Value) -> bool:
    names = ("operator", "strict", "version_type")
    if unknown := options.keys() - set(names):
        raise TrueupError(f"the test 'version' has no option '{min(unknown)}'")
    options |= dict(zip(names, given, strict=False))
    sign, kind = options.get("operator", "eq"), options.get("version_type")
    if kind and options.get("strict") is not None:
        raise TrueupError("the test 'version' takes either 'strict' or 'version_type'")
    if (comparison := _SIGNS.get(sign, sign)) not in _SIGNS.values():
        raise TrueupError(f"{sign!r} is not a way to compare versions")
    if (parse := _VERSION_TYPES.get(kind or ("strict" if options.get("strict") else "loose"))) is None:
        raise UnsupportedError(f"the version type {kind!r} is not supported")
    if value in ("", None) or version in ("", None):
        raise TrueupError("a version cannot be empty")
    return bool(getattr(operator, str(comparison))(parse(str(value)), parse(str(version))))


def _regex(
    value: Value,
    pattern: str = "",
    ignorecase: bool = False,
    multiline: bool = False,
    match_type: str = "search",
) -> bool:
    method = {"search": re.search, "match": re.match, "fullmatch": re.fullmatch}[match_type]
    return method(pattern, str(value), regex_flags(ignorecase, multiline)) is not None


def _truthy(value: Value, convert_bool: bool = False) -> bool:
    try:
        return as_flag(value, "it") if convert_bool else bool(value)
    except TrueupError:
        return bool(value)


def _is_uri(text: Value, schemes: Collection[str] = ()) -> bool:
    scheme = re.match(r"([a-zA-Z][\w+.-]*):", str(text))
    return scheme is not None and (not schemes or scheme[1] in schemes)


_SPELLINGS: dict[str, Callable[..., Any]] = {
    "abs is_abs": os.path.isabs,
    "all": all,
    "any": any,
    "changed change": _result_says("changed"),
    "contains": operator.contains,
    "directory is_dir": os.path.isdir,
    "exists": os.path.exists,
    "failed failure": _result_says("failed"),
    "falsy": lambda value, convert_bool=False: not _truthy(value, convert_bool),
    "file is_file": os.path.isfile,
    "finished": _result_says("finished", unsaid=True),
    "ip": lambda value: bool(ipaddr(value)),
    "ipv4": lambda value: bool(ipaddr(value, version=4)),
    "ipv6": lambda value: bool(ipaddr(value, version=6)),
    "link is_link": os.path.islink,
    "link_exists": os.path.lexists,
    "match": partial(_regex, match_type="match"),
    "mount is_mount": os.path.ismount,
    "nan isnan": lambda value: isinstance(value, float) and math.isnan(value),
    "reachable": _result_says("unreachable", negated=True),
    "regex search": _regex,
    "same_file is_same_file": os.path.samefile,
    "skipped skip": _result_says("skipped"),
    "started": _result_says("started", unsaid=True),
    "subset issubset": lambda part, whole: set(part) <= set(whole),
    "succeeded success successful": _result_says("failed", negated=True),
    "superset issuperset": lambda whole, part: set(part) <= set(whole),
    "truthy": _truthy,
    "unreachable": _result_says("unreachable"),
    "uri": _is_uri,
    "url": lambda text, schemes=(): (
        _is_uri(text, schemes) and re.match(r"[^:]+://[^/]|file:", text) is not None
    ),
    "version version_compare": _version,
}
TESTS = {name: test for names, test in _SPELLINGS.items() for name in names.split()}
