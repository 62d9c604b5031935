"""All that a compile knows about the node it is for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from trueup.model.values import Value

_NOTHING: Mapping[str, Value] = {}
RESERVED_VARIABLES = frozenset({"facts", "trusted", "server_facts"})  # no scope can have its own


def trusted_facts(
    certname: str, *, authenticated: str | bool = "local", extensions: Mapping[str, Value] = _NOTHING
) -> dict[str, Value]:
    """The value of `$trusted`. A server that has checked the certificate passes `authenticated="remote"`."""
    hostname, _, domain = certname.partition(".")
    return {
        "authenticated": authenticated,
        "certname": certname,
        "extensions": dict(extensions),
        "hostname": hostname,
        "domain": domain or None,
        "external": {},
    }


class Node(NamedTuple):
    """A node's name, what it says about itself, and what a classifier says about it."""

    name: str
    facts: Mapping[str, Value] = _NOTHING
    trusted: Mapping[str, Value] | None = None  # by default, `trusted_facts(name)`
    server_facts: Mapping[str, Value] = _NOTHING  # `environment` is added
    classes: Mapping[str, Mapping[str, Value]] = _NOTHING  # from a classifier: each class with its parameters
    parameters: Mapping[str, Value] = _NOTHING  # from a classifier: top-scope variables, which beat facts

    def variables(self, environment: str) -> dict[str, Value]:
        """The variables that the top scope starts with."""
        return {
            **self.server_facts,
            **self.facts,
            **self.parameters,
            "environment": environment,
            "facts": dict(self.facts),
            "trusted": dict(self.trusted or trusted_facts(self.name)),
            "server_facts": {**self.server_facts, "environment": environment},
        }
