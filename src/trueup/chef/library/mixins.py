"""Tables for modules that, like Ruby's with `extend self`, answer their own methods."""

from __future__ import annotations

from collections.abc import Callable

from trueup.ruby.methods import F, Methods


class Mixin(Methods):
    def helper(self, *names: str) -> Callable[[F], F]:
        """A method that is public both on the module and wherever the module is included."""
        return lambda function: self.singleton(*names)(self.method(*names)(function))
