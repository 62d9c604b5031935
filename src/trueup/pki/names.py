"""The names that a certificate may carry."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator

from trueup.model.diagnostics import Location, TrueupError

# X.509 allows a common name no more than this.
MAX_CERTNAME_LENGTH = 64


class CertificateError(TrueupError):
    """A key, request, certificate or token cannot be read, or must not be accepted."""


@contextlib.contextmanager
def blaming(file: os.PathLike[str]) -> Iterator[None]:
    """Has a CertificateError name the file that was being read."""
    try:
        yield
    except CertificateError as error:
        raise CertificateError(error.message, Location(os.fspath(file)), hint=error.hint) from error


def check_certname(name: str) -> str:
    """The name itself, if it is safe in a URL, a file name and a certificate."""
    if len(name) > MAX_CERTNAME_LENGTH:
        raise CertificateError(f"a node's name may have at most {MAX_CERTNAME_LENGTH} characters")
    if not re.fullmatch(r"[a-z0-9_][a-z0-9_.-]*", name):
        raise CertificateError(
            f"{name!r} cannot be a node's name",
            hint="use lower-case letters, digits, '.', '-' and '_', and start with neither '.' nor '-'",
        )
    if name == "ca":
        raise CertificateError("the name 'ca' is reserved for the certificate authority")
    return name
