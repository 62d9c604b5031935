"""The fleet's own CA in the store: making it, publishing its revocation list, and extending its life."""

from __future__ import annotations

import functools
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from cryptography import x509

from trueup.pki.authority import Authority
from trueup.pki.certificates import load_certificates, to_pem
from trueup.pki.keys import key_to_pem, load_key
from trueup.pki.names import MAX_CERTNAME_LENGTH, CertificateError
from trueup.server.errors import NotFoundError
from trueup.server.settings import DAY
from trueup.server.store import certificates
from trueup.server.store.certificates import AuthorityRecord
from trueup.server.store.database import Transaction

LIFETIME = 15 * 365 * DAY
WARNING_PERIOD = 365 * DAY
_LIST_RENEWAL = 7 * DAY


def lock(transaction: Transaction) -> None:
    """Whatever decides on the CA's records takes this first, so two servers never decide at once."""
    transaction.lock("certificates")


def ensure(transaction: Transaction, server_names: Sequence[str]) -> bool:
    """Reserves this server's names, and makes the CA if there is none. True if it did."""
    lock(transaction)
    certificates.add_server_names(transaction, server_names)
    if certificates.authority(transaction):
        return False
    name = f"trueup CA: {server_names[0]}"[:MAX_CERTNAME_LENGTH]
    install(transaction, Authority.create(name, datetime.now(UTC), timedelta(seconds=LIFETIME)))
    return True


def install(
    transaction: Transaction, authority: Authority, parent_lists: bytes = b"", list_number: int = 0
) -> None:
    before = certificates.authority(transaction)
    chain_at, list_at = (before.chain_at, before.list_at) if before else (0, 0)
    key, chain = key_to_pem(authority.key), to_pem(*authority.chain)
    _publish(
        transaction, AuthorityRecord(key, chain, _after(chain_at), b"", parent_lists, list_number, list_at)
    )


def record(transaction: Transaction) -> AuthorityRecord:
    found = certificates.authority(transaction)
    if found is None:
        raise NotFoundError("this fleet's certificates come from a CA other than trueup's")
    return found


def load(transaction: Transaction) -> Authority:
    return from_record(record(transaction))


def from_record(stored: AuthorityRecord) -> Authority:
    return _parse(stored.key, stored.chain)


def publish_revocations(transaction: Transaction) -> None:
    _publish(transaction, record(transaction))


def renew_revocation_list(transaction: Transaction) -> None:
    """Signs the list afresh now and then, which also drops the certificates that have expired."""
    lock(transaction)
    stored = certificates.authority(transaction)
    if stored and not 0 <= time.time() - list_start(stored) <= _LIST_RENEWAL:
        _publish(transaction, stored)


def list_start(stored: AuthorityRecord) -> float:
    """Nodes refuse the revocation list before this, which is in the future if the clock was ahead."""
    return x509.load_pem_x509_crl(stored.own_list).last_update_utc.timestamp()


def extend(transaction: Transaction, seconds: float) -> None:
    lock(transaction)
    stored = record(transaction)
    current = from_record(stored)
    extended = current.extended(datetime.now(UTC), timedelta(seconds=seconds))
    if extended.expires <= current.expires:
        raise CertificateError(f"the CA lasts until {current.expires:%Y-%m-%d} already, which is longer")
    # Nodes that still hold an imported CA's whole chain go on needing its parents' lists.
    install(transaction, extended, stored.parent_lists, stored.list_number)


def expiry_warning(expires_at: float) -> str | None:
    left = expires_at - time.time()
    if left > WARNING_PERIOD:
        return None
    when = f"expires in {left // DAY:.0f} days" if left > 0 else "has expired"
    return f"the CA {when}; `trueup ca extend` gives it more time, and nodes keep their certificates"


def _publish(transaction: Transaction, stored: AuthorityRecord) -> None:
    revoked = {
        int(revocation.serial, 16): datetime.fromtimestamp(revocation.revoked_at, UTC)
        for revocation in certificates.revocations(transaction)
    }
    number = stored.list_number + 1
    signed = from_record(stored).revocation_list(revoked, number, datetime.now(UTC))
    certificates.put_authority(
        transaction,
        stored._replace(own_list=to_pem(signed), list_number=number, list_at=_after(stored.list_at)),
    )


def _after(previous: int) -> int:
    return max(int(time.time()), previous + 1)


@functools.lru_cache(maxsize=1)
def _parse(key: bytes, chain: bytes) -> Authority:
    return Authority(load_key(key), load_certificates(chain))
