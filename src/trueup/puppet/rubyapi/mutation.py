"""Notices when Ruby changes one of Puppet's values in place, as `@list.sort!` does.

In Puppet that changes the variable, and the parameter in the catalog. Here Ruby has a copy, which is compared
with the original afterwards, if the code looks as though it could have changed anything.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.rubyapi.interpreter import PuppetRuby

_MUTATION = (
    r"\w!|<<|\]\s*[-+*|&]*=[^=~>]"
    r"|\.(append|clear|concat|delete|fill|insert|keep_if|pop|prepend|push|replace|shift|store|unshift|update)"
)


@lru_cache(maxsize=4096)
def template_may_mutate(text: str) -> bool:
    return any(re.search(_MUTATION, code) for code in re.findall(r"(?s)<%(.*?)%>", text))


def file_may_mutate(path: str, content: bytes) -> bool:
    """For `Recorder.load`."""
    return any(
        re.search(_MUTATION, line)
        for line in re.findall(r"(?m)^\s*[^#\s].*", content.decode(errors="replace"))
    )


def current_value(rt: PuppetRuby, original: Value, copy: Value) -> Value:
    """What Ruby has made of its copy, or `original` itself if that is the same."""
    value = rt.to_puppet(copy)
    return (
        original
        if value == original and (not isinstance(value, dict) or list(value) == list(original))
        else value
    )


def keep_changed_arguments(
    rt: PuppetRuby, scope: Context, arguments: Sequence[Value], copies: Sequence[Value]
) -> None:
    for argument, copy in zip(arguments, copies, strict=True):
        if (
            isinstance(argument, (list, dict))
            and (value := current_value(rt, argument, copy)) is not argument
        ):
            for name in scope.variable_names():
                if name not in scope.recorder.node_variables and scope.peek(name)[0] is argument:
                    scope.amend_variable(name, value)
