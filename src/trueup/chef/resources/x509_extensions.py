"""A certificate's extensions, from the words that OpenSSL's configuration has for them."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable, Mapping
from typing import TypeVar

from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID

from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Value

T = TypeVar("T")

_NAMES: dict[str, Callable[[str], x509.GeneralName]] = {
    "DNS": x509.DNSName,
    "IP": lambda text: x509.IPAddress(ipaddress.ip_address(text)),
    "URI": x509.UniformResourceIdentifier,
    "email": x509.RFC822Name,
}
_USAGES = {
    "digitalSignature": "digital_signature",
    "nonRepudiation": "content_commitment",
    "keyEncipherment": "key_encipherment",
    "dataEncipherment": "data_encipherment",
    "keyAgreement": "key_agreement",
    "keyCertSign": "key_cert_sign",
    "cRLSign": "crl_sign",
    "encipherOnly": "encipher_only",
    "decipherOnly": "decipher_only",
}
_PURPOSES = {
    "serverAuth": ExtendedKeyUsageOID.SERVER_AUTH,
    "clientAuth": ExtendedKeyUsageOID.CLIENT_AUTH,
    "codeSigning": ExtendedKeyUsageOID.CODE_SIGNING,
    "emailProtection": ExtendedKeyUsageOID.EMAIL_PROTECTION,
    "timeStamping": ExtendedKeyUsageOID.TIME_STAMPING,
    "OCSPSigning": ExtendedKeyUsageOID.OCSP_SIGNING,
}


def parse(name: str, settings: Value) -> tuple[x509.ExtensionType, bool]:
    """The extension, and whether it is critical."""
    reader = _known(_READERS, name)
    if not (isinstance(settings, dict) and isinstance(settings.get("values"), list)):
        raise TrueupError(f"the extension {name} needs a list of 'values'")
    words = [word.strip() for value in settings["values"] for word in str(value).split(",")]
    return reader(words), bool(settings.get("critical"))


def _known(table: Mapping[str, T], word: str) -> T:
    if word not in table:
        raise UnsupportedError(f"'{word}' is not supported in a certificate here, only {', '.join(table)}")
    return table[word]


def _constraints(words: list[str]) -> x509.BasicConstraints:
    found = re.fullmatch(r"CA:(?:(TRUE)(?:,PATHLEN:([0-9]{1,9}))?|FALSE)", ",".join(words).upper())
    if found is None:
        raise TrueupError("basicConstraints takes CA:FALSE, or CA:TRUE and perhaps pathlen:NUMBER")
    return x509.BasicConstraints(bool(found[1]), int(found[2]) if found[2] else None)


def _usage(words: list[str]) -> x509.KeyUsage:
    chosen = {_known(_USAGES, word) for word in words}
    return x509.KeyUsage(**{name: name in chosen for name in _USAGES.values()})


def _names(words: list[str]) -> x509.SubjectAlternativeName:
    parts = (word.partition(":") for word in words)
    return x509.SubjectAlternativeName([_known(_NAMES, kind)(text.strip()) for kind, _, text in parts])


_READERS: dict[str, Callable[[list[str]], x509.ExtensionType]] = {
    "basicConstraints": _constraints,
    "keyUsage": _usage,
    "extendedKeyUsage": lambda words: x509.ExtendedKeyUsage([_known(_PURPOSES, word) for word in words]),
    "subjectAltName": _names,
}
