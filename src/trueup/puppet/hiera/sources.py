"""The places that a level of a hierarchy reads: files, and the functions that modules supply."""

from __future__ import annotations

import abc
import binascii
import os
from collections.abc import Callable, Container, Mapping
from typing import TYPE_CHECKING

from trueup.model.diagnostics import Location, TrueupError, UnsupportedError
from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.hiera.data_files import Data, YamlLoader, load_json, place_of
from trueup.puppet.hiera.interpolation import Interpolator
from trueup.puppet.hiera.keys import NOT_FOUND, OPTIONS_KEY, HieraError, Key
from trueup.puppet.hiera.search import Search
from trueup.ruby.formats.text import chomp

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

FILE_FUNCTIONS = {"yaml_data": "data_hash", "json_data": "data_hash", "eyaml_lookup_key": "lookup_key"}


class Source(abc.ABC):
    @abc.abstractmethod
    def keys(self, search: Search) -> Container[str] | None:
        """The keys that it holds, if it can tell."""

    @abc.abstractmethod
    def find(self, key: Key, search: Search) -> Value:
        """The value under the key's root, or NOT_FOUND."""


class HashSource(Source):
    """A source that gives all of its data at once."""

    def __init__(self, origin: str, module: str | None) -> None:
        self.origin = origin
        self._module = module
        self._data: Data | None = None

    @abc.abstractmethod
    def read(self, search: Search) -> Data: ...

    def data(self, search: Search) -> Data:
        if self._data is None:
            self._data = self.read(search)
            if self._module:
                self._warn_of_foreign_keys(self._data, search.scope)
        return self._data

    def keys(self, search: Search) -> Container[str]:
        return self.data(search).entries

    def find(self, key: Key, search: Search) -> Value:
        data = self.data(search)
        if key.root not in data.entries:
            return NOT_FOUND
        try:
            return self._value(key.root, data, search)
        except TrueupError as error:
            if error.location is None and data.text:
                error.location = place_of(key.root, self.origin, data)
            raise

    def _value(self, key: str, data: Data, search: Search) -> Value:
        if key in data.symbolic:
            raise HieraError(f"the value of '{key}' holds a word that starts with a colon, and needs quotes")
        value = data.entries[key]
        return Interpolator(search).interpolate(value) if key in data.dynamic else value

    def _warn_of_foreign_keys(self, data: Data, scope: Context) -> None:
        prefix = f"{self._module}::"
        for key in data.entries:
            if key != OPTIONS_KEY and not str(key).startswith(prefix):
                message = f"{self.origin}: '{key}' is ignored, since this module's keys start with '{prefix}'"
                scope.log("warning", message, once=True)


class YamlFile(HashSource):
    def read(self, search: Search) -> Data:
        return read_yaml(self.origin, search.scope)


class JsonFile(HashSource):
    def read(self, search: Search) -> Data:
        return read_json(self.origin, search.scope)


class EncryptedYamlFile(YamlFile):
    def __init__(self, path: str, options: Mapping[str, Value]) -> None:
        super().__init__(path, None)
        self._options = options

    def _value(self, key: str, data: Data, search: Search) -> Value:
        if key in data.symbolic:
            return super()._value(key, data, search)
        interpolate = Interpolator(search).interpolate

        def reveal(plain: str) -> None:
            search.scope.recorder.secret(plain)
            if isinstance(expanded := interpolate(plain), str):
                search.scope.recorder.secret(expanded)

        return interpolate(self._decrypt(data.entries[key], search.scope, reveal))

    def _decrypt(self, value: Value, scope: Context, reveal: Callable[[str], None]) -> Value:
        if isinstance(value, dict):
            return {key: self._decrypt(item, scope, reveal) for key, item in value.items()}
        if isinstance(value, list):
            return [self._decrypt(item, scope, reveal) for item in value]
        if not (isinstance(value, str) and "ENC[" in value):
            return value
        from trueup.puppet.hiera import eyaml

        if not scope.options.decrypts:
            return chomp(eyaml.withhold_blocks(value, reveal))
        return chomp(eyaml.decrypt_blocks(value, lambda: self._private_key(scope), reveal))

    def _private_key(self, scope: Context) -> RSAPrivateKey:
        from trueup.puppet.hiera import eyaml

        options = self._options
        if str(options.get("encrypt_method", "pkcs7")).lower() != "pkcs7":
            raise UnsupportedError(f"eyaml's encrypt_method {options['encrypt_method']} is not supported")
        if variable := options.get("pkcs7_private_key_env_var"):
            return eyaml.load_private_key(_key_from_environment(str(variable), scope))
        if variable := options.get("pkcs7_b64_private_key_env_var"):
            try:
                return eyaml.load_private_key(
                    binascii.a2b_base64(_key_from_environment(str(variable), scope))
                )
            except binascii.Error as error:
                raise HieraError(f"${variable}, for the eyaml private key, is not in base64") from error
        path = options.get("pkcs7_private_key")
        if not isinstance(path, str):
            raise HieraError("a value is encrypted, but its level has no pkcs7_private_key in its options")
        pem = scope.recorder.read_file(os.path.abspath(path))
        if pem is None:
            raise HieraError(f"the eyaml private key {path} does not exist")
        return eyaml.load_private_key(pem)


def read_yaml(path: str, scope: Context) -> Data:
    data = scope.recorder.load(path, YamlLoader(scope.disk_cache))
    if data is None:
        raise HieraError(f"{path} is not a file")
    if not data.is_hash:
        if scope.options.strict == "error":
            raise HieraError("a file of data should hold a hash of keys and values", Location(path))
        scope.log(
            "warning", f"{path} is ignored, since it does not hold a hash of keys and values", once=True
        )
    return data


def read_json(path: str, scope: Context) -> Data:
    data = scope.recorder.load(path, load_json)
    if data is None:
        raise HieraError(f"{path} is not a file")
    return data


def _key_from_environment(variable: str, scope: Context) -> bytes:
    scope.recorder.volatile("read a key from the environment")
    if variable not in os.environ:
        raise HieraError(f"${variable}, which should hold the eyaml private key, is not set")
    return os.fsencode(os.environ[variable])
