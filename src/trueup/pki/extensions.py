"""Puppet's certificate extensions, which code sees as `$trusted['extensions']`."""

from __future__ import annotations

import re

from cryptography import x509

from trueup.pki.names import CertificateError

_REGISTERED = "1.3.6.1.4.1.34380.1.1."
_PRIVATE = "1.3.6.1.4.1.34380.1.2."
_AUTHORIZATION = "1.3.6.1.4.1.34380.1.3."

# In the order of their last arc, from 1.
_REGISTERED_NAMES = (
    "uuid instance_id image_name preshared_key cost_center product project application service employee "
    "created_by environment role software_version department cluster provisioner region datacenter zone "
    "network securitypolicy cloudplatform apptier hostname owner"
)
_OIDS = {
    **{f"pp_{name}": f"{_REGISTERED}{arc}" for arc, name in enumerate(_REGISTERED_NAMES.split(), 1)},
    "pp_authorization": f"{_AUTHORIZATION}1",
    "pp_auth_auto_renew": f"{_AUTHORIZATION}2",
    "pp_auth_role": f"{_AUTHORIZATION}13",
    "pp_cli_auth": f"{_AUTHORIZATION}39",
}
_NAMES = {oid: name for name, oid in _OIDS.items()}

_UTF8_STRING, _PRINTABLE_STRING, _IA5_STRING = 0x0C, 0x13, 0x16


def is_puppet_extension(oid: x509.ObjectIdentifier) -> bool:
    return oid.dotted_string.startswith((_REGISTERED, _PRIVATE, _AUTHORIZATION))


def grants_authority(name: str) -> bool:
    """Whether Puppet Server's access rules would give the holder of this extension more than a node gets."""
    return _OIDS.get(name, name).startswith(_AUTHORIZATION)


def trusted_extensions(extensions: x509.Extensions) -> dict[str, str]:
    """Puppet's extensions by short name, or by OID where they have none."""
    return {
        _NAMES.get(extension.oid.dotted_string, extension.oid.dotted_string): _decode(extension.value.value)
        for extension in extensions
        if is_puppet_extension(extension.oid)
    }


def make_extension(name: str, value: str) -> x509.UnrecognizedExtension:
    oid = _OIDS.get(name, name)
    if not (re.fullmatch(r"\d+(\.\d+)+", oid) and is_puppet_extension(x509.ObjectIdentifier(oid))):
        raise CertificateError(
            f"{name!r} is not one of Puppet's certificate extensions",
            hint=f"use a name such as pp_role, or an OID under {_PRIVATE.rstrip('.')}",
        )
    return x509.UnrecognizedExtension(x509.ObjectIdentifier(oid), _encode(_UTF8_STRING, value.encode()))


def _encode(tag: int, content: bytes) -> bytes:
    if len(content) < 0x80:
        return bytes([tag, len(content)]) + content
    length = len(content).to_bytes((len(content).bit_length() + 7) // 8)
    return bytes([tag, 0x80 | len(length)]) + length + content


def _decode(der: bytes) -> str:
    """The text of a DER string. Old versions of Puppet stored the bare text, which stays as it is."""
    if len(der) >= 2 and der[0] in (_UTF8_STRING, _PRINTABLE_STRING, _IA5_STRING):
        content = der[2 + (der[1] - 0x80 if der[1] > 0x80 else 0) :]
        if _encode(der[0], content) == der:
            der = content
    return der.decode(errors="replace")
