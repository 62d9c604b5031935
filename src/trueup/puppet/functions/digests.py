"""Digests, and the number that `fqdn_rand` derives from one."""

from __future__ import annotations

import hashlib

from trueup.model.diagnostics import TrueupError
from trueup.puppet.context import Context
from trueup.puppet.functions.declaration import Builtin, builtin
from trueup.puppet.functions.legacy_arguments import as_legacy
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.ruby_text import to_s
from trueup.puppet.types.values import Value
from trueup.ruby.formats.mersenne import Random
from trueup.ruby.formats.numbers import leading_integer
from trueup.ruby.formats.text import to_bytes


def _hexadecimal(algorithm: str, text: str) -> str:
    return hashlib.new(algorithm, to_bytes(text), usedforsecurity=False).hexdigest()


def _digest_function(name: str, algorithm: str) -> Builtin:
    def run(value: Value) -> str:
        (text,) = as_legacy([value])
        if not isinstance(text, str):
            raise TrueupError(f"{name}() needs a String, got {type_name(value)}")
        return _hexadecimal(algorithm, text)

    return Builtin(name, ["Any"], run, f"The {algorithm.upper()} digest of a string, in hexadecimal.")


digest = _digest_function("digest", "sha256")
md5 = _digest_function("md5", "md5")
sha1 = _digest_function("sha1", "sha1")
sha256 = _digest_function("sha256", "sha256")


@builtin("Variant[Numeric, String], Any*")
def fqdn_rand(ctx: Context, limit: float | str, *more: Value) -> int:
    """A number below the limit, fixed by the node's name and a seed. With `true`, ignores the name's case."""
    limit = leading_integer(limit) if isinstance(limit, str) else int(limit)
    if limit < 1:
        raise TrueupError(f"fqdn_rand() needs a limit of at least 1, got {limit}")
    seed, ignores_case, *_ = [*as_legacy(more), None, None]
    networking = ctx.variable_at("facts", ["networking", "fqdn"]).get("networking")
    name = to_s(networking.get("fqdn") if isinstance(networking, dict) else None)
    if ignores_case is not None and ignores_case is not False:
        name = name.lower()
    parts = [name, limit, *(flatten([seed]) or [""])]
    return Random(int(_hexadecimal("md5", ":".join(map(to_s, parts))), 16)).below(limit)
