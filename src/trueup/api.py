"""What a module's Python types, providers, facts and functions may import. All else in trueup is internal.

Each name is loaded when it is first used, so a fact does not pay for the resource framework.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trueup.facts.modules import fact
    from trueup.host.commands import Command, CommandError, Completed
    from trueup.host.files import Permissions, read_file
    from trueup.model.diagnostics import TrueupError
    from trueup.model.values import Sensitive
    from trueup.puppet.functions.python_api import Compile, function
    from trueup.resources.attributes import Namevar, Parameter, Property
    from trueup.resources.kinds import (
        AbsolutePath,
        Anything,
        Flag,
        Hash,
        Integer,
        Kind,
        ListOf,
        Matching,
        OneOf,
        Text,
    )
    from trueup.resources.promised import Context
    from trueup.resources.provider import Change, Contents, Failure, Provider
    from trueup.resources.resource import InvalidResource, Relation, Resource
    from trueup.resources.triggers import PathChanged, UnitChanged

_HOMES = {
    "facts.modules": ["fact"],
    "host.commands": ["Command", "CommandError", "Completed"],
    "host.files": ["Permissions", "read_file"],
    "model.diagnostics": ["TrueupError"],
    "model.values": ["Sensitive"],
    "puppet.functions.python_api": ["Compile", "function"],
    "resources.attributes": ["Namevar", "Parameter", "Property"],
    "resources.kinds": [
        "AbsolutePath",
        "Anything",
        "Flag",
        "Hash",
        "Integer",
        "Kind",
        "ListOf",
        "Matching",
        "OneOf",
        "Text",
    ],
    "resources.promised": ["Context"],
    "resources.provider": ["Change", "Contents", "Failure", "Provider"],
    "resources.resource": ["InvalidResource", "Relation", "Resource"],
    "resources.triggers": ["PathChanged", "UnitChanged"],
}

__all__ = [
    "AbsolutePath",
    "Anything",
    "Change",
    "Command",
    "CommandError",
    "Compile",
    "Completed",
    "Contents",
    "Context",
    "Failure",
    "Flag",
    "Hash",
    "Integer",
    "InvalidResource",
    "Kind",
    "ListOf",
    "Matching",
    "Namevar",
    "OneOf",
    "Parameter",
    "PathChanged",
    "Permissions",
    "Property",
    "Provider",
    "Relation",
    "Resource",
    "Sensitive",
    "Text",
    "TrueupError",
    "UnitChanged",
    "fact",
    "function",
    "read_file",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"trueup.{module}"), name)
    raise AttributeError(f"trueup.api has no {name!r}")
