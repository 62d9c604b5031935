"""Ansible's filters for text, paths and encodings."""

import base64
import glob
import hashlib
import json
import ntpath
import os
import re
import secrets
import shlex
import time
import urllib.parse
from collections.abc import Callable
from datetime import datetime
from typing import Any

import yaml

from trueup.ansible.loader import check_size
from trueup.ansible.playbook import keywords
from trueup.ansible.templating.undefined import settled
from trueup.ansible.values import Source
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Value

_COMMENT_STYLES = {  # what comes before all lines, before each, and after all
    "plain": ("", "# ", ""),
    "erlang": ("", "% ", ""),
    "c": ("", "// ", ""),
    "cblock": ("/*", " * ", " */"),
    "xml": ("<!--", " - ", "-->"),
}
_COMMENT_OPTIONS = {
    "beginning",
    "decoration",
    "end",
    "newline",
    "postfix",
    "postfix_count",
    "prefix",
    "prefix_count",
}
_CRYPT_SCHEMES = {"md5": ("1", 0), "sha256": ("5", 535_000), "sha512": ("6", 656_000)}  # with default rounds
_UUID_NAMESPACE = "361E6D51-FAEC-444A-9079-341386DA8E2E"


def regex_flags(ignorecase: bool = False, multiline: bool = False) -> int:
    return (re.IGNORECASE if ignorecase else 0) | (re.MULTILINE if multiline else 0)


def loose_version(version: str) -> list[Value]:
    return [int(part) if part.isdigit() else part for part in re.findall(r"\d+|[a-z]+|[^\da-z.]+", version)]


def _regex_replace(
    value: Value = "",
    pattern: str = "",
    replacement: str = "",
    ignorecase: bool = False,
    multiline: bool = False,
    count: int = 0,
    mandatory_count: int = 0,
) -> str:
    text, made = re.subn(
        pattern, replacement, str(value), count=count, flags=regex_flags(ignorecase, multiline)
    )
    if mandatory_count and made != mandatory_count:
        raise TrueupError(f"regex_replace matched {made} times, not {mandatory_count}")
    return text


def _regex_search(value: Value, regex: str, *groups: str, **flags: bool) -> Value:
    match = re.search(regex, str(value), regex_flags(**flags))
    if match is None or not groups:
        return match and match[0]
    names = (group.removeprefix("\\").removeprefix("g<").removesuffix(">") for group in groups)
    return [match[int(name) if name.isdigit() else name] for name in names]


def _regex_findall(value: Value, regex: str, multiline: bool = False, ignorecase: bool = False) -> Value:
    return re.findall(regex, str(value), regex_flags(ignorecase, multiline))


def _regex_escape(text: Value, re_type: str = "python") -> str:
    if re_type not in ("python", "posix_basic"):
        raise UnsupportedError(f"regex_escape does not support {re_type}")
    return re.escape(str(text)) if re_type == "python" else re.sub(r"([].[^$*\\])", r"\\\1", str(text))


def _comment(text: str, style: str = "plain", **options: Value) -> str:
    keywords.check(options, _COMMENT_OPTIONS, "comment", "option")
    beginning, decoration, end = _COMMENT_STYLES[style]
    decoration, newline = options.get("decoration", decoration), options.get("newline", "\n")
    prefix, postfix = (options.get(name, decoration.rstrip()) for name in ("prefix", "postfix"))
    *inner, last = text.split(newline)
    lines = [
        *filter(None, [options.get("beginning", beginning)]),
        *(["" if prefix == newline else prefix] * int(options.get("prefix_count", 1)) if prefix else []),
        *(decoration + line if line else decoration.rstrip() for line in inner),
        decoration + last,
        *[postfix] * int(options.get("postfix_count", 1)),
        *filter(None, [options.get("end", end)]),
    ]
    return str(newline.join(lines))


def _to_json(value: Value, **options: Value) -> str:
    return json.dumps(settled(value), default=lambda other: other.isoformat(), **options)


class _Dumper(yaml.CSafeDumper):
    pass


_Dumper.add_representer(Source, lambda dumper, text: dumper.represent_str(str(text)))


def _to_yaml(value: Value, default_flow_style: bool | None = None, **options: Value) -> Value:
    return yaml.dump(
        settled(value), None, _Dumper, allow_unicode=True, default_flow_style=default_flow_style, **options
    )


def _from_yaml_all(text: str) -> list[Value]:
    check_size(str(text), "<from_yaml>")
    return list(yaml.load_all(str(text), yaml.CSafeLoader))


def _from_yaml(text: Value) -> Value:
    documents = _from_yaml_all(text) if isinstance(text, str) else [text]
    if documents[1:]:
        raise TrueupError("from_yaml takes one document", hint="use from_yaml_all")
    return documents[0] if documents else None


def _bytes(value: Value, encoding: str = "utf-8") -> bytes:
    return value if isinstance(value, bytes) else str(value).encode(encoding, "surrogateescape")


def _hash(value: Value, hashtype: str = "sha1") -> str:
    return hashlib.new(hashtype, _bytes(value)).hexdigest()


def password_hash(
    password: str,
    hashtype: str = "sha512",
    salt: Value = None,
    salt_size: int = 16,
    rounds: int | None = None,
    ident: str = "2b",
) -> str:
    from trueup.ruby.formats.passwords import crypt

    if hashtype in ("bcrypt", "blowfish"):
        setting = f"${ident}${rounds or 12:02}${salt or secrets.token_hex(11)}"
        return crypt(_bytes(password), setting.encode()).decode()
    if (scheme := _CRYPT_SCHEMES.get(hashtype.removesuffix("_crypt"))) is None:
        raise UnsupportedError(f"password_hash does not support {hashtype}")
    if rounds and not scheme[1]:
        raise TrueupError(f"{hashtype} takes no rounds")
    rounds = rounds or scheme[1]
    cost = f"rounds={rounds}$" if rounds not in (0, 5000) else ""
    setting = f"${scheme[0]}${cost}{secrets.token_hex(8)[:salt_size] if salt is None else salt}"
    return crypt(_bytes(password), setting.encode()).decode()


def _to_uuid(text: Value, namespace: str = _UUID_NAMESPACE) -> str:
    import uuid

    return str(uuid.uuid5(uuid.UUID(namespace), str(text)))


def _strftime(pattern: str, second: Value = None, utc: bool = False) -> str:
    return time.strftime(pattern, (time.gmtime if utc else time.localtime)(second and float(second)))


def _urlsplit(url: str, query: str = "") -> Value:
    parts = urllib.parse.urlsplit(url)
    if query and query not in _URL_PARTS:
        raise TrueupError(f"a URL has no part {query!r}")
    return getattr(parts, query) if query else {name: getattr(parts, name) for name in _URL_PARTS}


_URL_PARTS = ("fragment", "hostname", "netloc", "password", "path", "port", "query", "scheme", "username")


FILTERS: dict[str, Callable[..., Any]] = {
    "b64decode": lambda text, encoding="utf-8": base64.b64decode(text).decode(encoding, "surrogateescape"),
    "b64encode": lambda text, encoding="utf-8": base64.b64encode(_bytes(text, encoding)).decode(),
    "basename": os.path.basename,
    "checksum": _hash,
    "comment": _comment,
    "commonpath": os.path.commonpath,
    "dirname": os.path.dirname,
    "expanduser": os.path.expanduser,
    "expandvars": os.path.expandvars,
    "fileglob": lambda pattern: sorted(filter(os.path.isfile, glob.glob(pattern))),
    "from_json": json.loads,
    "from_yaml": _from_yaml,
    "from_yaml_all": _from_yaml_all,
    "hash": _hash,
    "md5": lambda value: _hash(value, "md5"),
    "normpath": os.path.normpath,
    "password_hash": password_hash,
    "path_join": lambda parts: parts if isinstance(parts, str) else os.path.join(*parts),
    "quote": lambda value: shlex.quote("" if value is None else str(value)),
    "realpath": os.path.realpath,
    "regex_escape": _regex_escape,
    "regex_findall": _regex_findall,
    "regex_replace": _regex_replace,
    "regex_search": _regex_search,
    "relpath": os.path.relpath,
    "sha1": _hash,
    "split": str.split,
    "splitext": os.path.splitext,
    "strftime": _strftime,
    "to_datetime": lambda text, format="%Y-%m-%d %H:%M:%S": datetime.strptime(text, format),  # noqa: A006
    "to_json": _to_json,
    "to_nice_json": lambda value, indent=4, sort_keys=True, **more: _to_json(
        value, indent=indent, sort_keys=sort_keys, **more
    ),
    "to_nice_yaml": lambda value, indent=4, **more: _to_yaml(
        value, **{"default_flow_style": False, **more}, indent=indent
    ),
    "to_uuid": _to_uuid,
    "to_yaml": _to_yaml,
    "urldecode": urllib.parse.unquote_plus,
    "urlsplit": _urlsplit,
    "version_sort": lambda versions, reverse=False: sorted(versions, key=loose_version, reverse=reverse),
    "win_basename": ntpath.basename,
    "win_dirname": ntpath.dirname,
    "win_splitdrive": ntpath.splitdrive,
}
