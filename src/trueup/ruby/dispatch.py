"""What a call does when the plain case does not hold: visibility, arity, and methods that are missing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.ruby.errors import RubyError, calling_frame_local
from trueup.ruby.methods import PRIVATE, PROTECTED, PUBLIC, Function, Method
from trueup.ruby.modules import RModule
from trueup.ruby.real_ruby import has_method
from trueup.ruby.values import Proc, Value, symbol

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime


def resolve(cls: RModule, site: str) -> Function:
    """The function `(rt, receiver, *args, block=...)` for one kind of call, which is then kept in the class.

    A site is the method's name, a space, the count of arguments (`*` if they include a splat or keywords),
    and flags: `b` passes a block, `f` has no receiver but self, `v` could have been a variable.
    """
    name, _, shape = site.rpartition(" ")
    count = shape.rstrip("bfv")
    method = cls.find_method(name)
    if method is None:
        function = _missing(name, "variable" if "v" in shape else "function" if "f" in shape else "method")
    elif method.visibility != PUBLIC and "f" not in shape:
        function = _restricted(cls, name, method)
    elif count != "*" and method.fits(int(count), "b" in shape):
        function = method.function
    else:
        function = _checked(method)
    cls.sites[site] = function
    return function


def _checked(method: Method) -> Function:
    return lambda rt, receiver, *args, block=None: method.invoke(rt, receiver, args, block)


def _missing(name: str, reason: str) -> Function:
    return lambda rt, receiver, *args, block=None: call_missing(rt, receiver, name, args, block, reason)


def _restricted(cls: RModule, name: str, method: Method) -> Function:
    owner = cls.locate_method(name)[0]

    def call(rt: Runtime, receiver: Value, *args: Value, block: Proc | None = None) -> Value:
        if method.visibility != PRIVATE and rt.is_a(calling_frame_local("self"), owner):
            return method.invoke(rt, receiver, args, block)
        return call_missing(rt, receiver, name, args, block, method.visibility)

    return call


def call_missing(
    rt: Runtime, receiver: Value, name: str, args: Sequence[Value], block: Proc | None, reason: str
) -> Value:
    """`reason` is a visibility, or the form of the call: "method", "function", "variable" or "super"."""
    cls = rt.dispatch_class(receiver)
    if reason not in (PRIVATE, PROTECTED) and (lacking := lacking_owner(cls, name, reason != "method")):
        raise rt.unsupported(f"the method {lacking}")
    if reason == "function" and name[:1].isupper() and name.lower() in rt.lacking_libraries:
        raise rt.unsupported(f"the method {name}, of the library '{name.lower()}'")
    handler = cls.find_method("method_missing")
    if handler is None or handler is rt.builtin("BasicObject").own_method("method_missing"):
        raise no_method_error(rt, receiver, name, reason)
    return handler.invoke(rt, receiver, (symbol(name), *args), block)


def lacking_owner(cls: RModule, name: str, private: bool = False) -> str | None:
    """`Class#name` or `Class.name`, if real Ruby has this method for instances of the class and we do not."""
    visibilities = ("public", "private") if private else ("public",)
    kinds: tuple[str, ...]
    for ancestor in cls.ancestors():
        if name in ancestor.methods and not ancestor.methods[name]:
            return None
        if isinstance(ancestor.attached, RModule):
            owner, separator, kinds = ancestor.attached.name, ".", ("singleton",)
        else:
            owner, separator, kinds = ancestor.name or ancestor.builtin_name, "#", visibilities
        if owner and any(has_method(owner, kind, name) for kind in kinds):
            return owner + separator + name
    return None


def no_method_error(rt: Runtime, receiver: Value, name: str, reason: str = "method") -> RubyError:
    problem = {
        "method": f"undefined method `{name}'",
        "function": f"undefined method `{name}'",
        "variable": f"undefined local variable or method `{name}'",
        "super": f"super: no superclass method `{name}'",
    }.get(reason, f"{reason} method `{name}' called")
    cls = "NameError" if reason == "variable" else "NoMethodError"
    return rt.error(cls, f"{problem} for {_describe(rt, receiver)}", name=symbol(name), receiver=receiver)


def _describe(rt: Runtime, receiver: Value) -> str:
    if receiver is None or isinstance(receiver, bool):
        return rt.inspect(receiver)
    if isinstance(receiver, RModule):
        return f"{'class' if receiver.is_class else 'module'} {rt.inspect(receiver)}"
    if receiver is rt.state.get("main"):
        return "main:Object"
    return f"an instance of {rt.class_name(receiver)}"
