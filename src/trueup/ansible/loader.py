"""Reads YAML 1.1 as Ansible does. Each piece of text knows its file and line."""

import os
from collections.abc import Iterator
from typing import Any

import yaml

from trueup.ansible.values import Source, Vaulted, as_mapping
from trueup.ansible.vault import Vault, is_encrypted
from trueup.model.diagnostics import LimitError, Location, TrueupError
from trueup.model.values import Value

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000
VARIABLE_SUFFIXES = ("", ".yml", ".yaml", ".json")
_HINTS = {
    "unhashable": "put quotes around a value that starts with {{",
    "cannot start any token": "indent with spaces, not tabs, and quote a value that starts with %, @ or `",
    "mapping values": "check the indentation, and quote a value that has a colon and a space in it",
}


class Loader:
    """Each file is read once. What it returns is shared, so nothing may change it."""

    def __init__(self, vault: Vault | None = None) -> None:
        self.vault = vault or Vault()
        self._documents: dict[str, Value] = {}

    @property
    def paths(self) -> list[str]:
        return list(self._documents)

    def read(self, path: str, *, decrypt: bool = True) -> tuple[bytes, bool]:
        """A file's content, and whether it was encrypted."""
        try:
            with open(path, "rb") as file:
                data = file.read()
        except OSError as error:
            raise TrueupError(f"cannot read {path}: {error.strerror}") from error
        if not (decrypt and is_encrypted(data)):
            return data, False
        data = self.vault.decrypt(data, Location(path))
        self.vault.hide(data.decode(errors="surrogateescape"))
        return data, True

    def load(self, path: str) -> Value:
        if path not in self._documents:
            data, secret = self.read(path)
            self._documents[path] = self.parse(decoded(data, path), path)
            if secret:
                self.vault.hide(self._documents[path])
        return self._documents[path]

    def variables(self, path: str) -> dict[str, Value]:
        return as_mapping(self.load(path), "a file of variables", Location(path))

    def variables_named(self, folder: str, name: str) -> dict[str, Value]:
        """From the first of `NAME`, `NAME.yml`... that exists. If that is a folder, from all its files."""
        candidates = (os.path.join(folder, name + suffix) for suffix in VARIABLE_SUFFIXES)
        found = next(filter(os.path.exists, candidates), None)
        paths = [] if found is None else _variable_files(found) if os.path.isdir(found) else [found]
        return {key: value for path in paths for key, value in self.variables(path).items()}

    def parse(self, text: str, path: str) -> Value:
        try:
            check_size(text, path)
            return _Builder(text, path, self.vault).get_single_data()
        except yaml.MarkedYAMLError as error:
            raise _syntax_error(error, path) from None
        except (yaml.YAMLError, UnicodeError) as error:
            raise TrueupError(f"this is not valid YAML: {error}".splitlines()[0], Location(path)) from None


def decoded(data: bytes, path: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TrueupError("this file is not UTF-8 text", Location(path, line)) from None


def check_size(text: str, path: str) -> None:
    """Refuses nesting that would overflow the parser's stack, and aliases that multiply without bound."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    count = aliased = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        count += 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
            sizes[event.anchor] = MAX_ALIASED_VALUES + 1  # an alias inside it would never end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count - start
        elif isinstance(event, yaml.AliasEvent):
            count += sizes.get(event.anchor, 0)
            aliased += sizes.get(event.anchor, 0)
        if len(opened) > MAX_DEPTH:
            raise LimitError(f"this nests deeper than {MAX_DEPTH} levels", _place(event.start_mark, path))
        if aliased > MAX_ALIASED_VALUES:
            message = f"aliases here stand for more than {MAX_ALIASED_VALUES:,} values"
            raise LimitError(message, _place(event.start_mark, path))


def _variable_files(folder: str) -> Iterator[str]:
    for name in sorted(os.listdir(folder)):
        path, suffix = os.path.join(folder, name), os.path.splitext(name)[1]
        if not name.startswith(".") and not name.endswith("~") and suffix in VARIABLE_SUFFIXES:
            yield from _variable_files(path) if os.path.isdir(path) else [path]


def _place(mark: Any, path: str) -> Location:
    return Location(path, mark.line + 1, mark.column + 1) if mark else Location(path)


def _syntax_error(error: yaml.MarkedYAMLError, path: str) -> TrueupError:
    hint = next((hint for sign, hint in _HINTS.items() if sign in str(error.problem)), None)
    return TrueupError(
        f"this is not valid YAML: {error.problem}", _place(error.problem_mark, path), hint=hint
    )


class _Builder(yaml.CSafeLoader):
    def __init__(self, text: str, path: str, vault: Vault) -> None:
        super().__init__(text)
        self._path = path
        self._vault = vault

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Value:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError):  # as PyYAML takes a 13th month, or `!!bool maybe`
            message = f"this is not a valid {node.tag.rpartition(':')[2]} in YAML"
            raise TrueupError(
                message, _place(node.start_mark, self._path), hint="quotes make it text"
            ) from None

    def text(self, node: yaml.ScalarNode) -> Source:
        return Source.at(self.construct_scalar(node), _place(node.start_mark, self._path))

    def mapping(self, node: yaml.MappingNode) -> Value:
        built = self.construct_mapping(node, deep=True)
        if len(built) == 1 and "__ansible_unsafe" in built:  # JSON's spelling of `!unsafe`
            return _distrusted(built["__ansible_unsafe"])
        return built

    def unsafe(self, node: yaml.Node) -> Value:
        if isinstance(node, yaml.MappingNode):
            return _distrusted(self.construct_mapping(node, deep=True))
        if isinstance(node, yaml.SequenceNode):
            return _distrusted(self.construct_sequence(node, deep=True))
        return node.value

    def vaulted(self, node: yaml.ScalarNode) -> Vaulted:
        sealed, vault = self.text(node), self._vault

        def reveal() -> Source:
            text = vault.decrypt(sealed.encode(), sealed.location).decode(errors="surrogateescape")
            vault.hide(text)
            return Source.at(text, sealed.location)

        return Vaulted(reveal)


def _distrusted(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _distrusted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_distrusted(item) for item in value]
    return str(value) if isinstance(value, Source) else value


_Builder.add_constructor("tag:yaml.org,2002:str", _Builder.text)
_Builder.add_constructor("tag:yaml.org,2002:value", _Builder.text)
_Builder.add_constructor("tag:yaml.org,2002:map", _Builder.mapping)
_Builder.add_constructor("!unsafe", _Builder.unsafe)
_Builder.add_constructor("!vault", _Builder.vaulted)
