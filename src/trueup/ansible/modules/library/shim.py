"""The process of a role's own module: stands in for `ansible.module_utils`, then runs the module."""

from __future__ import annotations

import functools
import json
import os
import re
import shlex
import sys
import traceback
import types
from collections.abc import Mapping
from typing import Any

from trueup.ansible.modules.call import ModuleCall
from trueup.ansible.modules.library.basic import AnsibleModule, answer, env_fallback
from trueup.ansible.modules.library.text import CONVERTERS, TEXT_MODULES


def main() -> None:
    call = ModuleCall.from_wire(json.load(sys.stdin))
    _install(call)
    file = f"library/{call.name}.py"
    try:
        exec(
            compile(call.source or "", file, "exec", dont_inherit=True),
            {"__name__": "__main__", "__file__": file},
        )
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        ours = isinstance(error, (ImportError, AttributeError)) and re.search(
            "ansible", str(error), re.IGNORECASE
        )
        problem = "it needs more of Ansible than trueup provides" if ours else type(error).__name__
        answer({"failed": True, "msg": f"{file}{f':{lines[-1]}' if lines else ''}: {problem}: {error}"})


def _install(call: ModuleCall) -> None:
    init = functools.partialmethod(AnsibleModule.__init__, call)
    basic = {
        "AnsibleModule": type("AnsibleModule", (AnsibleModule,), {"__init__": init}),
        "env_fallback": env_fallback,
        "missing_required_lib": lambda library, *_, **__: f"the Python library {library} is missing",
        **CONVERTERS,
        **{module.__name__: module for module in (json, os, re, shlex, sys)},  # old modules take these by `*`
    }
    contents: Mapping[str, Mapping[str, Any]] = {"basic": basic, **TEXT_MODULES}
    for name, members in contents.items():
        vars(_module(f"ansible.module_utils.{name}")).update(members)


def _module(name: str) -> types.ModuleType:
    if name not in sys.modules:
        module = sys.modules[name] = types.ModuleType(name)
        module.__path__ = []
        parent, _, last = name.rpartition(".")
        if parent:
            setattr(_module(parent), last, module)
    return sys.modules[name]
