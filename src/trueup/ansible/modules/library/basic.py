"""The common features of `AnsibleModule`, for roles' own modules. The names are Ansible's."""

from __future__ import annotations

import json
import os
import shlex
import sys
import tempfile
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from trueup.ansible.modules import arguments
from trueup.ansible.modules.call import ModuleCall
from trueup.ansible.modules.library.files import FILE_ARGUMENTS, FileMethods
from trueup.ansible.modules.library.text import to_bytes, to_text
from trueup.engine.redaction import Redactor
from trueup.host import commands
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Json
from trueup.resources.kinds import Kind

_KINDS: Mapping[str, Kind[Any]] = {
    "bool": arguments.Bool,
    "dict": arguments.Dict,
    "float": arguments.Float,
    "int": arguments.Int,
    "path": arguments.Path,
    "raw": arguments.Raw,
    "str": arguments.Str,
}


def env_fallback(*names: str) -> str | None:
    return next((os.environ[name] for name in names if name in os.environ), None)


def answer(result: Json) -> NoReturn:
    """On a line of its own, after whatever the module has printed."""
    text = json.dumps(result, default=lambda value: list(value) if isinstance(value, set) else to_text(value))
    sys.stdout.write(f"\n{text}\n")
    sys.exit(bool(result.get("failed")))


def _kind(specification: Json) -> Kind[Any]:
    name = specification.get("type", "str")
    if name == "list":
        return arguments.list_of(_kind({**specification, "type": specification.get("elements", "raw")}))
    if options := specification.get("options"):
        return Kind(
            "a mapping", lambda value: _parameters(options, arguments.Dict.parse(value), specification)
        )
    if name not in _KINDS:
        raise UnsupportedError(f"arguments of the type {name} are not supported")
    if choices := specification.get("choices"):
        allowed = arguments.choice(*map(str, choices))
        return Kind(allowed.description, lambda value: _KINDS[name].parse(allowed.parse(value)))
    return _KINDS[name]


def _parameters(specifications: Json, given: Json, rules: Json) -> dict[str, Any]:
    declared: dict[str, arguments.Argument[Any]] = {}
    given = dict(given)
    for name, specification in specifications.items():
        declare = arguments.required if specification.get("required") else arguments.optional
        argument = declared[name] = declare(_kind(specification), *specification.get("aliases", ()))
        argument.name = name
        if specification.get("default") is not None:
            argument.default = argument.parse(specification["default"])
        if fallback := specification.get("fallback"):
            given.setdefault(name, fallback[0](*fallback[1]))
    values = arguments.parse_arguments(declared, given)
    named = {
        name
        for name, each in declared.items()
        if any(given.get(n) is not None for n in (name, *each.aliases))
    }
    arguments.check_together(values, named, rules)
    return values


class AnsibleModule(FileMethods):
    def __init__(
        self, call: ModuleCall, argument_spec: Json, supports_check_mode: bool = False, **rules: Json
    ) -> None:
        self.argument_spec, self.check_mode, self._diff, self._name = (
            argument_spec,
            call.check,
            call.diff,
            call.name,
        )
        self.run_command_environ_update: dict[str, str] = {}
        self._call = call
        self._warnings: list[str] = []
        self._redactor = Redactor()
        try:
            common = FILE_ARGUMENTS if rules.get("add_file_common_args") else {}
            self.params = _parameters({**common, **argument_spec}, call.arguments, rules)
        except TrueupError as error:
            self.fail_json(error.message)
        self._redactor.learn(
            [self.params[name] for name, each in argument_spec.items() if each.get("no_log")]
        )
        if call.check and not supports_check_mode:
            self.exit_json(skipped=True, msg=f"{call.name} has no check mode")

    @property
    def tmpdir(self) -> str:
        if not hasattr(self, "_folder"):
            self._folder = tempfile.TemporaryDirectory(prefix="trueup-")  # removed when the process ends
        return self._folder.name

    def exit_json(self, **result: Json) -> NoReturn:
        if self._warnings:
            result["warnings"] = [*result.get("warnings", ()), *self._warnings]
        answer(self._clean(result))

    def fail_json(self, msg: object, **result: Json) -> NoReturn:
        self.exit_json(**{**result, "failed": True, "msg": msg})

    def warn(self, message: str, *_: object, **__: object) -> None:
        self._warnings.append(message)

    deprecate = warn

    def log(self, *_: object, **__: object) -> None:
        """Ansible writes these to the host's syslog. They are no part of the result."""

    debug = log

    def boolean(self, value: Json) -> bool | None:
        return None if value is None else arguments.Bool.parse(value)

    def get_bin_path(
        self, arg: str, required: bool = False, opt_dirs: Sequence[str] | None = None
    ) -> str | None:
        path = commands.which(arg, opt_dirs or ()) or commands.which(arg)
        if path is None and required:
            self.fail_json(f"the program {arg} was not found")
        return path

    def run_command(
        self,
        args: str | Sequence[object],
        check_rc: bool = False,
        *,
        executable: str | None = None,
        data: str | bytes | None = None,
        binary_data: bool = False,
        cwd: str | None = None,
        use_unsafe_shell: bool = False,
        environ_update: Mapping[str, str] | None = None,
        umask: int | None = None,
        encoding: str | None = "utf-8",
    ) -> tuple[int, str | bytes, str | bytes]:
        line = args if isinstance(args, str) else shlex.join(map(to_text, args))
        argv = [executable or "/bin/sh", "-c", line] if use_unsafe_shell else shlex.split(line)
        stdin = to_bytes(data) + b"\n" * (not binary_data) if data else b""
        env = {**self.run_command_environ_update, **(environ_update or {})}
        try:
            done = commands.run(
                commands.Command(argv, None, env=env, cwd=cwd, umask=umask, stdin=stdin, keep_locale=True)
            )
        except TrueupError as error:
            self.fail_json(error.message, rc=2, cmd=line)
        if check_rc and not done.ok:
            self.fail_json(
                done.stderr.rstrip(), rc=done.status, cmd=line, stdout=done.stdout, stderr=done.stderr
            )
        if encoding is None:
            return done.status, done.stdout_bytes, done.stderr_bytes
        return done.status, to_text(done.stdout_bytes, encoding), to_text(done.stderr_bytes, encoding)

    def _clean(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {key: self._clean(item) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [self._clean(item) for item in value]
        return self._redactor.clean(value) if isinstance(value, str) else value
