"""SystemCallError and the Errno classes, and turning the World's OSErrors into them."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import UNSET, RException, RString, Value

SYSTEM_CALL_ERROR = Methods()
ERRNO = Methods()


def _errno_class(name: str, rt: Runtime) -> Value:
    number = getattr(errno, name)
    if errno.errorcode[number] != name:
        return rt.builtin("Errno").find_constant(errno.errorcode[number])
    cls = rt.new_class(rt.builtin("SystemCallError"))
    cls.name = f"Errno::{name}"
    cls.set_constant("Errno", number)
    return cls


ERRNO.constants.update({name: partial(_errno_class, name) for name in vars(errno) if name.startswith("E")})


@contextmanager
def system_call(rt: Runtime, subject: str, function: str = "") -> Iterator[None]:
    """`function` is the C function that Ruby's message would name."""
    try:
        yield
    except OSError as error:
        number = error.errno or errno.EIO
        cls: RModule = rt.builtin("Errno").find_constant(errno.errorcode[number])
        raise rt.error(cls, f"{os.strerror(number)}{function and ' @ ' + function} - {subject}") from None


@SYSTEM_CALL_ERROR.method("errno")
def _errno(rt: Runtime, self: RException) -> int | None:
    number = rt.class_of(self).find_constant("Errno")
    return number if type(number) is int else None


@SYSTEM_CALL_ERROR.method("initialize", private=True)
def _initialize(rt: Runtime, self: RException, detail: Value = None, function: Value = UNSET) -> None:
    if type(function) is int and function in errno.errorcode:
        self.cls, function = rt.builtin("Errno").find_constant(errno.errorcode[function]), UNSET
    number = _errno(rt, self)
    message = os.strerror(number) if number else "unknown error"
    message += "" if function is UNSET else f" @ {rt.to_s(function)}"
    self.message = RString(message if detail is None else f"{message} - {rt.to_s(detail)}")
