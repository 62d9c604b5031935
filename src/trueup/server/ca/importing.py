"""Takes over a Puppet CA: its key, the certificates that it signed and revoked, and waiting requests."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, TypeVar

from cryptography import x509

from trueup.model.diagnostics import Location
from trueup.pki.authority import Authority
from trueup.pki.certificates import common_name, load_certificate, load_certificates, to_pem
from trueup.pki.keys import load_key
from trueup.pki.names import CertificateError, blaming
from trueup.pki.requests import SigningRequest
from trueup.pki.revocation import list_number, load_revocation_lists
from trueup.server.ca import authority
from trueup.server.ca.registrar import record_of
from trueup.server.layout import Layout
from trueup.server.store import certificates
from trueup.server.store.certificates import CertificateRecord, Revocation
from trueup.server.store.database import Database, Storage, Transaction

T = TypeVar("T")

# Where packages keep the CA, seen from the folders that an operator is likely to name.
_PLACES = (".", "ca", "ssl/ca", "puppetserver/ca")


class PuppetCa(NamedTuple):
    authority: Authority
    revocation_list: x509.CertificateRevocationList
    parent_lists: bytes
    issued: list[CertificateRecord]
    requests: list[SigningRequest]


def import_ca(folder: Path, layout: Layout, storage: Storage, *, force: bool = False) -> PuppetCa:
    """All or nothing. The folder is only read."""
    found = _read_ca(folder)
    with layout.exclusive(), closing(Database(storage)) as database:
        with database.writing() as transaction:
            _store(transaction, found, force=force)
        storage.remember(layout)
    return found


def _store(transaction: Transaction, found: PuppetCa, *, force: bool) -> None:
    authority.lock(transaction)
    if not force:
        _check_nothing_is_lost(transaction, found)
    certificates.forget_all(transaction)
    certificates.put_certificates(transaction, found.issued)
    expiries = {record.serial: record.expires_at for record in found.issued}
    revoked = {f"{entry.serial_number:x}": entry.revocation_date_utc for entry in found.revocation_list}
    certificates.put_revocations(
        transaction,
        [Revocation(serial, when.timestamp(), expiries.get(serial)) for serial, when in revoked.items()],
    )
    for request in found.requests:
        certificates.put_request(transaction, request.name, request.pem)
    authority.install(transaction, found.authority, found.parent_lists, list_number(found.revocation_list))


def _check_nothing_is_lost(transaction: Transaction, found: PuppetCa) -> None:
    """The same CA may be imported again, as after a rehearsal."""
    revoked = {f"{entry.serial_number:x}" for entry in found.revocation_list}
    present = certificates.authority(transaction)
    is_same = present and load_key(present.key).public_key() == found.authority.chain[0].public_key()
    known = revoked | {record.serial for record in found.issued} if is_same else set()
    hint = "--force replaces the present CA anyway"
    if lost := [
        record.name for record in certificates.certificates(transaction) if record.serial not in known
    ]:
        raise CertificateError(f"certificates would be lost, such as that of {lost[0]}", hint=hint)
    if is_same and any(entry.serial not in revoked for entry in certificates.revocations(transaction)):
        raise CertificateError("the present CA has revoked certificates that would work again", hint=hint)


def _read_ca(given: Path) -> PuppetCa:
    folder = next((given / place for place in _PLACES if (given / place / "ca_key.pem").exists()), None)
    if folder is None:
        raise CertificateError(
            f"{given} holds no ca_key.pem", hint="name the folder that `puppet config print cadir` prints"
        )
    key = _read(folder / "ca_key.pem", load_key)
    bundle = _read(folder / "ca_crt.pem", load_certificates)
    signer = Authority(key, sorted(bundle, key=lambda item: item.public_key() != key.public_key()))
    own_list = _read(folder / "ca_crl.pem", lambda pem: load_revocation_lists(pem, signer.chain[:1]))[0]
    lists = _read(folder / "ca_crl.pem", lambda pem: load_revocation_lists(pem, signer.chain))
    signed = [_read(path, _signed_record) for path in sorted(folder.glob("signed/*.pem"))]
    revoked = {f"{entry.serial_number:x}" for entry in own_list}
    # The inventory knows a name's earlier certificates. Names that were cleaned are in it too, and stay free.
    earlier = [record for record in _inventory(folder / "inventory.txt") if record.serial not in revoked]
    return PuppetCa(
        authority=signer,
        revocation_list=own_list,
        parent_lists=to_pem(*(item for item in lists if item.issuer != own_list.issuer)),
        issued=list({record.serial: record for record in [*earlier, *signed]}.values()),
        requests=[_read(path, SigningRequest.parse) for path in sorted(folder.glob("requests/*.pem"))],
    )


def _signed_record(pem: bytes) -> CertificateRecord:
    certificate = load_certificate(pem)
    return record_of(common_name(certificate.subject), certificate)


def _inventory(path: Path) -> Iterator[CertificateRecord]:
    """Its lines look like `0x0002 2024-05-01T10:00:00UTC 2029-05-01T10:00:00UTC /CN=web1.example.com`."""
    text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
    moment = r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)\S*"
    for number, line in enumerate(text.split("\n"), 1):
        if not (entry := re.fullmatch(rf"0x([0-9A-Fa-f]+) {moment} {moment} /CN=([^\s/]+)", line.strip())):
            continue  # such as those of the CAs themselves
        serial, start, end, name = entry.groups()
        try:
            issued, expires = (
                datetime.fromisoformat(at).replace(tzinfo=UTC).timestamp() for at in (start, end)
            )
        except ValueError as error:
            raise CertificateError(f"a time is wrong: {error}", Location(str(path), number)) from error
        yield CertificateRecord(f"{int(serial, 16):x}", name, issued, expires, None)


def _read(path: Path, parse: Callable[[bytes], T]) -> T:
    with blaming(path):
        return parse(path.read_bytes())
