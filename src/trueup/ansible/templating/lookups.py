"""Lookups, for `lookup()`, `query()` and `with_*`. They run on the controller, and give only data."""

import glob
import inspect
import itertools
import os
import random
import re
import string
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from jinja2 import Undefined, UndefinedError

from trueup.ansible import search
from trueup.ansible.inventory import patterns
from trueup.ansible.modules.arguments import Int
from trueup.ansible.playbook import keywords
from trueup.ansible.templating.collection_filters import flatten, subelements
from trueup.ansible.templating.files import SYNTAX_OPTIONS
from trueup.ansible.templating.undefined import Missing, Withheld, settled
from trueup.ansible.values import OMIT, as_flag, as_list
from trueup.ansible.words import split_arguments
from trueup.host.commands import Command, run
from trueup.model.diagnostics import LimitError, Location, TrueupError, UnsupportedError
from trueup.model.values import Value

if TYPE_CHECKING:
    from trueup.ansible.templating.templar import Templar

Terms = list[Value]
MAX_SEQUENCE = 100_000


def named(name: str, location: Location | None = None) -> Callable[..., Terms]:
    short = re.sub(r"^(ansible\.(builtin|legacy)|community\.general)\.", "", name)
    if short not in _LOOKUPS:
        raise UnsupportedError(f"the lookup '{name}' is not supported", location)
    return _LOOKUPS[short]


def call(
    templar: "Templar",
    name: str,
    /,
    *terms: Value,
    wantlist: bool = False,
    errors: str = "strict",
    **options: Value,
) -> Value:
    templar.shared.plugins.refuse("lookup", name)
    function = named(name)
    signature = inspect.signature(function)
    try:
        signature.bind(templar, terms, **options)
    except TypeError as error:
        raise UnsupportedError(f"the lookup '{name}' {error}") from None
    keywords.check([errors], ("strict", "warn", "ignore"), "'errors'", "choice")
    for option, parameter in signature.parameters.items():
        if option in options and isinstance(parameter.default, bool):  # or the text 'no' would be true
            options[option] = as_flag(options[option], f"'{option}'")
    try:
        found = function(templar, list(terms) if function is first_found else settled(terms), **options)
    except UndefinedError as error:
        return Missing(error.message)
    except TrueupError as error:
        if errors == "strict" or isinstance(error, Withheld):
            raise
        if errors == "warn":
            templar.shared.warn(error.message, error.location)
        return [] if wantlist else None
    if wantlist or not found:
        return found
    if all(isinstance(item, str) for item in found):
        return ",".join(found)
    return found[0] if len(found) == 1 else found


def first_found(
    templar: "Templar",
    terms: Terms,
    files: Value = (),
    paths: Value = (),
    skip: bool = False,
    kind: str = "",
) -> Terms:
    names = []
    for term in _defined(terms) or [{}]:
        group = term if isinstance(term, Mapping) else {"files": term}
        templar.shared.warn_of_idle(group, ("files", "paths", "skip"), "the lookup 'first_found'")
        skip = as_flag(group.get("skip", skip), "'skip'")
        folders = _split(group.get("paths", paths), "[,:;]") or [""]
        names += [
            os.path.join(folder, name)
            for folder in folders
            for name in _split(group.get("files", files), "[,;]")
        ]
    for name in names:
        if found := search.find(templar.folders, kind, name):
            return [found]
    if not skip:
        raise TrueupError(f"first_found found none of {', '.join(names)}")
    return []


def _defined(value: Value) -> Terms:
    """A candidate that names a missing variable is passed over."""
    if isinstance(value, (list, tuple)):
        return [item for part in value for item in _defined(part)]
    return [] if isinstance(value, Undefined) or value is None else [value]


def _split(value: Value, separators: str) -> list[str]:
    return [part for item in _defined(value) for part in re.split(separators, str(item))]


def _file(templar: "Templar", terms: Terms, lstrip: bool = False, rstrip: bool = True) -> Terms:
    contents = (
        templar.shared.loader.read(search.require(templar.folders, "files", term))[0] for term in terms
    )
    texts = (content.decode(errors="surrogateescape") for content in contents)
    return [
        text.lstrip() if lstrip else text for text in (text.rstrip() if rstrip else text for text in texts)
    ]


def _template(
    templar: "Templar", terms: Terms, template_vars: Value = None, convert_data: bool = True, **syntax: Value
) -> Terms:
    """Since Ansible 2.19, `convert_data` is accepted and does nothing."""
    if unknown := syntax.keys() - set(SYNTAX_OPTIONS):
        raise UnsupportedError(f"the lookup 'template' has no option '{min(unknown)}'")
    inner = templar.over(template_vars or {})
    return [inner.render_file(search.require(templar.folders, "templates", term), syntax) for term in terms]


def _fileglob(templar: "Templar", terms: Terms) -> Terms:
    found: Terms = []
    for term in terms:
        matches = (glob.glob(pattern) for pattern in search.candidates(templar.folders, "files", term))
        found += next(filter(None, (sorted(filter(os.path.isfile, paths)) for paths in matches)), [])
    return found


def _outputs(templar: "Templar", terms: Terms) -> list[str]:
    if templar.shared.inert:
        raise Withheld("it looks up the output of a command")
    folder = templar.folders[-1] if templar.folders else None
    commands = (Command(["/bin/sh", "-c", str(term)], None, cwd=folder, keep_locale=True) for term in terms)
    return [run(command).check().stdout for command in commands]


def _vars(templar: "Templar", terms: Terms, default: Value = OMIT) -> Terms:
    fallback = (Missing(name=name) if default is OMIT else default for name in terms)
    return [templar.lazily(templar.raw(name, other)) for name, other in zip(terms, fallback, strict=True)]


def _varnames(templar: "Templar", terms: Terms) -> Terms:
    return [str(name) for term in terms for name in templar.names() if re.search(term, name)]


def _dict(_: "Templar", terms: Terms) -> Terms:
    if not all(isinstance(term, Mapping) for term in terms):
        raise TrueupError("the lookup 'dict' needs a mapping")
    return [{"key": key, "value": value} for term in terms for key, value in term.items()]


def _subelements(templar: "Templar", terms: Terms) -> Terms:
    if len(terms) not in (2, 3):
        raise TrueupError("the lookup 'subelements' needs a list, a key, and perhaps options")
    parents, key, options = terms[0], terms[1], terms[2] if terms[2:] else {}
    templar.shared.warn_of_idle(options, ("skip_missing",), "the lookup 'subelements'")
    if isinstance(parents, Mapping) and parents.get("skipped"):
        return []
    parents = [
        each
        for each in (parents.values() if isinstance(parents, Mapping) else parents)
        if not each.get("skipped")
    ]
    pairs = subelements(parents, key, as_flag(options.get("skip_missing"), "'skip_missing'"))
    return [[_without(parent, *key.split(".")), child] for parent, child in pairs]


def _without(parent: Value, key: str, *deeper: str) -> Value:
    """Unlike the filter `subelements`, the lookup takes the list out of its parent."""
    if deeper:
        return {**parent, key: _without(parent[key], *deeper)}
    return {name: value for name, value in parent.items() if name != key}


def _sequence(_: "Templar", terms: Terms, **options: Value) -> Terms:
    return [item for term in terms or [""] for item in _counted(str(term), options)]


def _counted(term: str, options: Mapping[str, Value]) -> Iterator[str]:
    if short := re.fullmatch(r"(?:(\w+)-)?(\w+)(?:/(-?\w+))?(?::(.+))?", term):
        given = {k: v for k, v in zip(("start", "end", "stride", "format"), short.groups(), strict=True) if v}
    else:
        given, rest = split_arguments(term)
        if rest.strip():
            raise TrueupError(f"the lookup 'sequence' takes NAME=VALUE, not '{rest.strip()}'")
    given = {"start": 1, "stride": 1, "format": "%d", **options, **given}
    pattern = given.pop("format")
    if given.keys() - {"start", "stride"} not in ({"end"}, {"count"}):
        raise TrueupError("the lookup 'sequence' takes start, stride, format, and either end or count")
    whole = {name: Int.parse(value) for name, value in given.items()}
    start, stride = whole["start"], whole["stride"]
    if "count" in whole:
        numbers = range(start, start + whole["count"] * stride, stride)
    else:
        numbers = range(start, whole["end"] + (1 if stride > 0 else -1), stride)
        if not numbers:
            raise TrueupError("the stride of this sequence leads away from its end")
    if numbers[MAX_SEQUENCE:]:
        raise LimitError(f"a sequence may have at most {MAX_SEQUENCE:,} items")
    return (pattern % number for number in numbers)


def _password(templar: "Templar", terms: Terms, **options: Value) -> Terms:
    passwords = []
    for term in terms:
        inline, name = split_arguments(term)
        path = os.path.join(*templar.folders[-1:], os.path.expanduser(name))
        passwords.append(templar.shared.passwords.get(path, **options, **inline))
    templar.shared.loader.vault.hide(passwords)
    return passwords


def _random_string(_: "Templar", __: Terms, length: int = 8, **kinds: bool) -> Terms:
    sets = {
        "upper": string.ascii_uppercase,
        "lower": string.ascii_lowercase,
        "numbers": string.digits,
        "special": string.punctuation,
    }
    keywords.check(kinds, sets, "random_string", "option")
    alphabet = "".join(
        letters for kind, letters in sets.items() if as_flag(kinds.get(kind, True), f"'{kind}'")
    )
    return ["".join(random.SystemRandom().choices(alphabet, k=int(length)))]


def _ini(templar: "Templar", terms: Terms, **options: Value) -> Terms:
    return [value for term in terms for value in _ini_values(templar, *_with_inline(term, options))]


def _ini_values(templar: "Templar", key: str, given: Mapping[str, Value]) -> Terms:
    import configparser

    keywords.check(given, ("case_sensitive", "default", "file", "re", "section", "type"), "ini", "option")
    keywords.check([given.get("type", "ini")], ("ini", "properties"), "ini", "type")
    [text] = _file(templar, [given.get("file", "ansible.ini")])
    section, parser = given.get("section", "global"), configparser.ConfigParser()
    if as_flag(given.get("case_sensitive"), "'case_sensitive'"):
        parser.optionxform = str  # type: ignore[assignment, method-assign]
    heading = f"[{section}]\n" if given.get("type") == "properties" else ""
    parser.read_string(heading + text.removeprefix("\ufeff"))
    if not parser.has_section(section):
        raise TrueupError(f"the file has no section '{section}'")
    if as_flag(given.get("re"), "'re'"):
        return [value for name, value in parser.items(section) if re.match(key, name)]
    return [parser.get(section, key, fallback=given.get("default", ""))]


def _csvfile(templar: "Templar", terms: Terms, **options: Value) -> Terms:
    import csv

    found = []
    for key, given in (_with_inline(term, options) for term in terms):
        keywords.check(given, ("col", "default", "delimiter", "file", "keycol"), "csvfile", "option")
        [text] = _file(templar, [given.get("file", "ansible.csv")])
        delimiter = given.get("delimiter", "TAB").replace("TAB", "\t")
        rows = csv.reader(text.removeprefix("\ufeff").splitlines(keepends=True), delimiter=delimiter)
        matches = (row for row in rows if row and row[int(given.get("keycol", 0))] == key)
        found.append(next((row[int(given.get("col", 1))] for row in matches), given.get("default")))
    return [value for value in found if value is not None]


def _with_inline(term: Value, options: Mapping[str, Value]) -> tuple[str, dict[str, Value]]:
    inline, rest = split_arguments(str(term))
    return rest, {**options, **inline}


def _url(templar: "Templar", terms: Terms, split_lines: bool = True, validate_certs: bool = True) -> Terms:
    from trueup.host.http import Client

    if settings := _varnames(templar, ["^ansible_lookup_url_"]):
        raise UnsupportedError(f"the variable {settings[0]} is not supported")
    client = Client(os.environ, validate_certs=validate_certs)
    texts = [client.read(str(term)).decode(errors="surrogateescape") for term in terms]
    return [line for text in texts for line in text.splitlines()] if split_lines else texts


def _hostnames(templar: "Templar", terms: Terms) -> Terms:
    groups = templar.raw("groups", {})
    return patterns.select(terms, groups, dict.fromkeys(groups.get("all", ())))


def _nested(_: "Templar", terms: Terms) -> Terms:
    return [_items(list(row)) for row in itertools.product(*map(as_list, terms))]


def _items(terms: Terms) -> Terms:
    return flatten(terms, levels=1, skip_nulls=False)


_LOOKUPS: dict[str, Callable[..., Terms]] = {
    "cartesian": _nested,
    "csvfile": _csvfile,
    "dict": _dict,
    "env": lambda _, terms, default="": [os.environ.get(term.split()[0], default) for term in terms],
    "file": _file,
    "fileglob": _fileglob,
    "first_found": first_found,
    "flattened": lambda _, terms: flatten(terms),
    "indexed_items": lambda _, terms: [list(pair) for pair in enumerate(_items(terms))],
    "ini": _ini,
    "inventory_hostnames": _hostnames,
    "items": lambda _, terms: _items(terms),
    "lines": lambda templar, terms: [line for text in _outputs(templar, terms) for line in text.splitlines()],
    "list": lambda _, terms: terms,
    "nested": _nested,
    "password": _password,
    "pipe": lambda templar, terms: [text.rstrip() for text in _outputs(templar, terms)],
    "random_choice": lambda _, terms: [random.choice(terms)] if terms else [],
    "random_string": _random_string,
    "sequence": _sequence,
    "subelements": _subelements,
    "template": _template,
    "together": lambda _, terms: [_items(list(row)) for row in itertools.zip_longest(*map(as_list, terms))],
    "unvault": lambda templar, terms: _file(templar, terms, rstrip=False),
    "url": _url,
    "varnames": _varnames,
    "vars": _vars,
}
