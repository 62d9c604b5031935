"""libaugeas, where it is installed, through ctypes."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_void_p
from functools import cache

from trueup.model.diagnostics import TrueupError

# The flags of aug_init.
TYPE_CHECK = 1 << 2
NO_LOAD = 1 << 5
NO_MODULE_AUTOLOAD = 1 << 6
_NO_ERROR_CLOSE = 1 << 8


@cache
def _library() -> ctypes.CDLL:
    """Raises OSError if it is missing, which is not cached: a run may install it."""
    library = ctypes.CDLL("libaugeas.so.0")
    library.aug_init.restype = c_void_p
    for name in ("aug_error_message", "aug_error_minor_message", "aug_error_details"):
        getattr(library, name).restype = c_char_p
    return library


def is_installed() -> bool:
    try:
        _library()
    except OSError:
        return False
    return True


def installed_version() -> str | None:
    if not is_installed():
        return None
    with Augeas("/", "", NO_LOAD | NO_MODULE_AUTOLOAD) as tree:
        return tree.get("/augeas/version")


class Augeas:
    """One tree. `call` reaches any function of the C API that takes only strings and integers."""

    def __init__(self, root: str, load_path: str, flags: int) -> None:
        self._library = _library()
        self._handle = c_void_p(
            self._library.aug_init(_bytes(root), _bytes(load_path), flags | _NO_ERROR_CLOSE)
        )
        if not self._handle:
            raise TrueupError("Augeas could not start")
        if self._library.aug_error(self._handle):
            error = self._error()
            self._library.aug_close(self._handle)
            raise error

    def __enter__(self) -> Augeas:
        return self

    def __exit__(self, *exception: object) -> None:
        self._library.aug_close(self._handle)

    def call(self, function: str, *arguments: object) -> int:
        converted = [_bytes(argument) if isinstance(argument, str) else argument for argument in arguments]
        result: int = getattr(self._library, f"aug_{function}")(self._handle, *converted)
        if result < 0:
            raise self._error()
        return result

    def get(self, path: str) -> str | None:
        value = c_char_p()
        self.call("get", path, byref(value))
        return None if value.value is None else _text(value.value)

    def match(self, path: str) -> list[str]:
        paths = POINTER(c_void_p)()
        count = self.call("match", path, byref(paths))
        found = [self._take(c_void_p(paths[index])) for index in range(count)]
        self._library.free(paths)
        return found

    def define_node(self, name: str, path: str, value: str | None) -> None:
        self.call("defnode", name, path, value, byref(c_int()))

    def preview(self, path: str) -> str | None:
        """The text that saving would give the file at this node. None before Augeas 1.13."""
        if not hasattr(self._library, "aug_preview"):
            return None
        text = c_void_p()
        self.call("preview", path, byref(text))
        return self._take(text) if text else None

    def _take(self, allocated: c_void_p) -> str:
        text = _text(ctypes.string_at(allocated))
        self._library.free(allocated)
        return text

    def _error(self) -> TrueupError:
        readers = ("aug_error_message", "aug_error_minor_message", "aug_error_details")
        parts = (getattr(self._library, name)(self._handle) for name in readers)
        return TrueupError("Augeas: " + ": ".join(_text(part).strip() for part in parts if part))


def _bytes(text: str) -> bytes:
    if "\0" in text:
        raise TrueupError("Augeas cannot take text that holds a NUL character")
    return text.encode(errors="surrogateescape")


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
