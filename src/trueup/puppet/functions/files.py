"""Reading files and running programs, on the machine that compiles."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from trueup.model.diagnostics import LimitError, TrueupError
from trueup.puppet.context import Context
from trueup.puppet.functions.declaration import builtin
from trueup.puppet.functions.legacy_arguments import as_legacy
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.ruby_text import to_s
from trueup.puppet.types.values import Value
from trueup.ruby.formats.text import from_bytes


def _first_found(ctx: Context, names: Iterable[Value], folder: str) -> str | None:
    found = (ctx.modules.find(name, folder) for name in flatten(names) if "/" in name)
    return next(filter(None, found), None)


def _content(ctx: Context, names: tuple[str, ...]) -> bytes:
    path = _first_found(ctx, names, "files")
    content = ctx.recorder.read_file(path) if path else None
    if content is None:
        raise TrueupError(
            f"there is no file {' or '.join(names)}", hint="give MODULE/NAME, or an absolute path"
        )
    return content


@builtin("String, Optional[String]*")
def file(ctx: Context, *names: str | None) -> str:
    """The text of the first of the files that exists. `MODULE/NAME` is in that module's `files` folder."""
    return _content(ctx, tuple(filter(None, names))).decode("utf-8-sig", "surrogateescape")


@builtin("String")
def binary_file(ctx: Context, name: str) -> bytes:
    """The content of a file, as a Binary."""
    return _content(ctx, (name,))


@builtin("String*", "Array[String]")
def find_file(ctx: Context, *names: Value) -> str | None:
    """The absolute path of the first of the files that exists, or undef."""
    return _first_found(ctx, names, "files")


@builtin("String*", "Array[String]")
def find_template(ctx: Context, *names: Value) -> str | None:
    """The absolute path of the first of the templates that exists, or undef."""
    return _first_found(ctx, names, "templates")


@builtin("String*", "Array[String]")
def module_directory(ctx: Context, *names: Value) -> str | None:
    """The folder of the first of the modules that exists, or undef."""
    return next((module.path for name in flatten(names) if (module := ctx.modules.get(name))), None)


@builtin("String, Any*")
def generate(ctx: Context, program: str, *arguments: Value) -> str:
    """Runs a program, with no shell, and returns all that it prints. Such a catalog is never cached."""
    import subprocess

    from trueup.host.commands import without_settings

    if not re.fullmatch(r"/[-/\w.+]+", program, re.ASCII) or ".." in program:
        raise TrueupError("generate() needs an absolute path of letters, digits and - / . +, without ..")
    ctx.recorder.volatile("ran a program")
    seconds = ctx.options.limits.seconds
    try:
        finished = subprocess.run(
            [program, *map(to_s, flatten(as_legacy(arguments)))],
            cwd=os.path.dirname(program),
            env={**without_settings(os.environ), "LANG": "C", "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise LimitError(f"{program} ran longer than the limit of {seconds:g} seconds") from None
    except (OSError, ValueError) as error:
        raise TrueupError(f"{program} cannot be run: {getattr(error, 'strerror', error)}") from None
    output = from_bytes(finished.stdout)
    if finished.returncode:
        raise TrueupError(f"{program} failed with status {finished.returncode}: {output.strip()[-500:]}")
    return output
