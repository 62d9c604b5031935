"""Enrolment tokens: one word that lets a node trust the CA, and the CA trust the node."""

from __future__ import annotations

import base64
import re
import secrets
from dataclasses import dataclass, field

from trueup.pki.fingerprints import format_fingerprint, parse_fingerprint
from trueup.pki.names import CertificateError

PREFIX = "tu1."


@dataclass(frozen=True)
class EnrolmentToken:
    """Written as `tu1.SECRET.FINGERPRINT`. The name, role and expiry stay on the server."""

    secret: str = field(repr=False)
    ca_fingerprint: str

    @classmethod
    def generate(cls, ca_fingerprint: str) -> EnrolmentToken:
        return cls(secrets.token_urlsafe(24), ca_fingerprint)

    @classmethod
    def parse(cls, text: str) -> EnrolmentToken:
        match = re.fullmatch(re.escape(PREFIX) + r"([\w-]{32})\.([\w-]{43})", text.strip(), re.ASCII)
        if not match:
            raise CertificateError(
                "this is not an enrolment token, or only part of one",
                hint="`trueup ca token` makes one on the server",
            )
        return cls(match[1], format_fingerprint(base64.urlsafe_b64decode(match[2] + "=")))

    @property
    def text(self) -> str:
        digest = base64.urlsafe_b64encode(parse_fingerprint(self.ca_fingerprint)).decode().rstrip("=")
        return f"{PREFIX}{self.secret}.{digest}"
