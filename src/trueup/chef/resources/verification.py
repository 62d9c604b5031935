"""The checks that new content must pass before it goes live."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from trueup.chef.command_options import INTERPRETERS, checked, command_with
from trueup.chef.resources.adapter import Adapter
from trueup.host.commands import which
from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RArray, RHash, RString, Symbol, Value, truthy

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

VERIFY = Methods()
_CHECKS = "verifications"


@VERIFY.method("verify")
def add_check(
    rt: ChefRuby, self: Value, check: Value = None, options: Value = None, *, block: Proc | None = None
) -> Value:
    if not (check is None or isinstance(check, (RString, Symbol))):
        raise rt.error("ArgumentError", "verify takes a command, a symbol or a block")
    checks = self.ivars.setdefault(f"@{_CHECKS}", RArray())
    if block or check is not None:
        checks.append(RArray((block or check, RHash() if options is None else rt.hash(options))))
    return checks


def validator(adapter: Adapter, path: str) -> Callable[[str], None] | None:
    """What runs all that `verify` has added to the resource."""
    checks = list(adapter.job.resource.state(_CHECKS) or ())

    def validate(staged: str) -> None:
        rt = adapter.job.rt
        for check, options in checks:
            if isinstance(check, Symbol):
                _check_format(adapter, check.name, path, staged)
            elif isinstance(check, RString):
                interpreter = adapter.job.value("guard_interpreter") or "default"
                check_by_command(adapter, check.text, staged, checked(rt.to_plain(options)), interpreter)
            elif not truthy(rt.call(check, "call", RString(staged))):
                raise TrueupError("the block of 'verify' refused the new content")

    return validate if checks else None


def check_by_command(
    adapter: Adapter,
    template: str,
    staged: str,
    options: Mapping[str, Value] = {},
    interpreter: str = "default",
) -> None:
    if interpreter not in INTERPRETERS:
        raise UnsupportedError(f"the guard interpreter :{interpreter} is not supported")
    if "%{file}" in template:
        raise TrueupError("in 'verify', the new file is %{path}, not %{file}")
    script = re.sub(r"%%|%\{path\}", lambda found: "%" if found[0] == "%%" else shlex.quote(staged), template)
    done = adapter.start(
        command_with((*INTERPRETERS[interpreter], script), options)._replace(merge_output=True)
    )
    if not done.ok:
        raise TrueupError(f"'verify' refused the new content: {done.complaint}")


def check_unit(adapter: Adapter, path: str, staged: str) -> None:
    """systemd tells a unit's kind by its name, so it is shown a copy with the final one."""
    import tempfile

    if which("systemd-analyze"):
        with tempfile.TemporaryDirectory() as folder:
            copy = os.path.join(folder, os.path.basename(path))
            with open(copy, "wb") as file:
                file.write(read_file(staged) or b"")
            check_by_command(adapter, "systemd-analyze verify %{path}", copy)


def _check_format(adapter: Adapter, name: str, path: str, staged: str) -> None:
    from trueup.ruby.formats import json_text, yaml_load

    text = (read_file(staged) or b"").decode(errors="surrogateescape")
    if name == "systemd_unit":
        check_unit(adapter, path, staged)
    elif name not in ("json", "yaml"):
        raise UnsupportedError(f"'verify' knows :json, :yaml and :systemd_unit, not :{name}")
    else:
        try:
            json_text.parse(text) if name == "json" else yaml_load.load(text, path, symbol=str, timestamp=str)
        except TrueupError as error:
            detail = "" if adapter.job.sensitive else f": {error.message}"
            raise TrueupError(f"the new content is not valid {name.upper()}{detail}") from None
