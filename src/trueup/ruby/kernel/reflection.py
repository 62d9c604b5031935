"""Asking an object for its methods."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import takewhile

from trueup.ruby.methods import PRIVATE, PROTECTED, PUBLIC, Method, Methods
from trueup.ruby.modules import RModule
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import Proc, RArray, Value, symbol, truthy

REFLECTION = Methods()


def method_names(modules: Iterable[RModule], visibilities: Collection[str]) -> RArray:
    found: dict[str, Method | None] = {}
    for module in modules:
        for name, method in module.own_methods().items():
            found.setdefault(name, method)
    return RArray(
        symbol(name) for name, method in found.items() if method and method.visibility in visibilities
    )


def _declare_listing(name: str, *visibilities: str) -> None:
    @REFLECTION.method(name)
    def listing(rt: Runtime, self: Value, inherited: Value = True) -> RArray:
        ancestors = rt.dispatch_class(self).ancestors()
        own = ancestors[: ancestors.index(rt.class_of(self)) + 1]
        return method_names(ancestors if truthy(inherited) else own, visibilities)


_declare_listing("public_methods", PUBLIC)
_declare_listing("private_methods", PRIVATE)
_declare_listing("protected_methods", PROTECTED)


@REFLECTION.method("methods")
def _methods(rt: Runtime, self: Value, regular: Value = True) -> RArray:
    if not truthy(regular):
        return _singleton_methods(rt, self, False)
    return method_names(rt.dispatch_class(self).ancestors(), (PUBLIC, PROTECTED))


@REFLECTION.method("singleton_methods")
def _singleton_methods(rt: Runtime, self: Value, inherited: Value = True) -> RArray:
    cls = rt.dispatch_class(self)
    modules = [*takewhile(lambda each: each.is_singleton or not each.is_class, cls.ancestors())]
    return method_names(modules if truthy(inherited) else modules[: cls.is_singleton], (PUBLIC, PROTECTED))


@REFLECTION.method("method", "public_method", "singleton_method")
def _method(rt: Runtime, self: Value, name: Value) -> Value:
    from trueup.ruby.kernel.callables import bound_method

    return bound_method(rt, self, rt.name(name))


@REFLECTION.method("define_singleton_method")
def _define_singleton_method(rt: Runtime, self: Value, *args: Value, block: Proc | None = None) -> Value:
    return rt.send(rt.singleton_class(self), "define_method", *args, block=block)
