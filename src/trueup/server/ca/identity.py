"""Keeps the server's own certificate, and what it knows of the CA, up to date."""

from __future__ import annotations

import logging
import socket
from collections.abc import Sequence
from dataclasses import astuple
from datetime import UTC, datetime, timedelta
from pathlib import Path

from trueup.pki.authority import SERVER, Authority, Grant
from trueup.pki.certificates import is_issued_by, load_certificates, renewal_time, to_pem
from trueup.pki.fingerprints import fingerprint
from trueup.pki.keys import generate_key, key_to_pem, load_key
from trueup.pki.names import MAX_CERTNAME_LENGTH, CertificateError, blaming
from trueup.server.ca import authority
from trueup.server.ca.trust import Published, Trust
from trueup.server.layout import Layout, write_private
from trueup.server.settings import TlsFiles
from trueup.server.store import certificates
from trueup.server.store.store import Store

# Short, because it is in no table and so cannot be revoked. Its key lives only in memory.
SERVER_CERTIFICATE_LIFETIME = timedelta(days=30)

log = logging.getLogger(__name__)


def server_names(given: Sequence[str]) -> list[str]:
    """The main name first. Stock agents ask for `puppet` unless they are told otherwise."""
    fqdn = socket.getfqdn()
    domain = fqdn.partition(".")[2]
    usual = [
        fqdn,
        socket.gethostname(),
        "puppet",
        f"puppet.{domain}".rstrip("."),
        "localhost",
        "127.0.0.1",
        "::1",
    ]
    names = list(dict.fromkeys(name.lower() for name in [*given, *usual]))
    return sorted(names, key=lambda name: len(name) > MAX_CERTNAME_LENGTH)


class OwnIdentity:
    """The server signs its certificate itself, with the fleet's CA."""

    def __init__(self, store: Store, trust: Trust, layout: Layout, names: Sequence[str]) -> None:
        self._store = store
        self._trust = trust
        self._layout = layout
        self._names = names
        self._valid_from = self._renew_at = datetime.now(UTC)
        self._list_start = 0.0

    async def start(self) -> None:
        created = await self._store.write(authority.ensure, self._names)
        await self._store.follow(certificates.TOPIC, self._load)
        log.info(
            "%s has the fingerprint %s",
            "a new CA" if created else "the CA",
            fingerprint(self._trust.bundle.pem),
        )

    async def maintain(self) -> None:
        """Also replaces what was signed while the clock was ahead."""
        now = datetime.now(UTC)
        if not self._valid_from <= now < self._renew_at:
            self._renew(await self._store.read(authority.load))
        if now.timestamp() < self._list_start:
            await self._store.write(authority.renew_revocation_list)

    async def _load(self) -> None:
        stored = await self._store.read(authority.record)
        signer, changed = authority.from_record(stored), stored.chain != self._trust.bundle.pem
        lists = Published(stored.own_list + stored.parent_lists, stored.list_at)
        self._trust.accept(Published(stored.chain, stored.chain_at), lists, signer.certificate)
        self._list_start = authority.list_start(stored)
        if changed:
            write_private(self._layout.ca_bundle, stored.chain)
            self._renew(signer)

    def _renew(self, signer: Authority) -> None:
        key = generate_key()
        grant = Grant(self._names[0], key.public_key(), self._names, usages=(SERVER,))
        certificate = signer.issue(grant, datetime.now(UTC), SERVER_CERTIFICATE_LIFETIME)
        intermediates = [item for item in signer.chain if item.issuer != item.subject]
        self._trust.present(key_to_pem(key) + to_pem(certificate, *intermediates))
        self._valid_from, self._renew_at = certificate.not_valid_before_utc, renewal_time(certificate)


class GivenIdentity:
    """Another CA signed the server's certificate. Whoever renews the files, the server takes them up."""

    def __init__(self, files: TlsFiles, trust: Trust) -> None:
        self._paths = [Path(path) for path in astuple(files)]
        self._trust = trust
        self._loaded: list[bytes] = []

    async def start(self) -> None:
        await self.maintain()

    async def maintain(self) -> None:
        contents = [path.read_bytes() for path in self._paths]
        if contents == self._loaded:
            return
        self._loaded = contents
        own_file, key_file, bundle_file, lists_file = self._paths
        own, key, bundle, lists = contents
        with blaming(own_file):
            chain = load_certificates(own)
        with blaming(key_file):
            private_key = load_key(key)
        if chain[0].public_key() != private_key.public_key():
            raise CertificateError(f"{key_file} is not the key of {own_file}")
        with blaming(bundle_file):
            issuer = next((item for item in load_certificates(bundle) if is_issued_by(chain[0], item)), None)
        if issuer is None:
            raise CertificateError(f"{bundle_file} does not hold the CA that signed {own_file}")
        with blaming(lists_file):
            self._trust.accept(Published(bundle, 0), Published(lists, 0), issuer)
        self._trust.present(key_to_pem(private_key) + to_pem(*chain))
