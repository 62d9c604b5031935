"""Pin the CA, and keep its certificate and revocation list current."""

from collections.abc import Callable
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import InvalidSignature

from trueup.agent import identity
from trueup.agent.ca_routes import CaRoutes
from trueup.agent.identity import Identity, first_contact_context
from trueup.agent.state import AgentState
from trueup.model.diagnostics import Diagnostic
from trueup.pki.certificates import load_certificates
from trueup.pki.fingerprints import fingerprint, matches_fingerprint
from trueup.pki.names import CertificateError
from trueup.pki.revocation import list_number, load_revocation_lists


class Trust:
    def __init__(self, state: AgentState, ca: CaRoutes, say: Callable[[Diagnostic], None]) -> None:
        self._state = state
        self._ca = ca
        self._say = say

    def pin(self, expected: list[str]) -> None:
        """Fetch the CA at first contact. Whether new or pinned, it must have each expected fingerprint."""
        pinned = self._state.read(identity.CA)
        bundle = pinned or self._ca.authority(first_contact_context())
        if pinned:
            self._pinned()
        else:
            load_certificates(bundle)
        for wanted in expected:
            if not matches_fingerprint(bundle, wanted):
                whose = f"the CA pinned in {self._state.path(identity.CA)}" if pinned else "the server's CA"
                raise CertificateError(
                    f"{whose} has the fingerprint {fingerprint(bundle)}, not {wanted}",
                    hint="this is not the CA that you meant: check the server's address",
                )
        if not pinned:
            self._state.write(identity.CA, bundle)
            self._say(Diagnostic(f"pinned the CA with fingerprint {fingerprint(bundle)}", severity="notice"))
        self._refresh_revocations(bundle)

    def refresh(self) -> None:
        """Works even if what is pinned has expired, because signatures vouch for the news, not TLS."""
        pinned = self._state.read(identity.CA) or b""
        chain, bundle = self._pinned(), self._ca.authority(first_contact_context())
        if bundle != pinned and _extends(load_certificates(bundle), chain):
            self._state.write(identity.CA, bundle)
            self._say(Diagnostic("the CA's certificate was extended", severity="notice"))
            pinned = bundle
        self._refresh_revocations(pinned)

    def has_issued(self, pem: bytes) -> bool:
        chain = self._pinned()
        with suppress(CertificateError):
            return any(_issued_by(load_certificates(pem)[0], issuer) for issuer in chain)
        return False

    def _pinned(self) -> list[x509.Certificate]:
        return Identity(self._state).load(identity.CA, load_certificates)

    def _refresh_revocations(self, bundle: bytes) -> None:
        chain = load_certificates(bundle)
        fetched = self._ca.revocations(Identity(self._state).anonymous_context(check_revocation=False))
        numbers = {item.issuer: list_number(item) for item in load_revocation_lists(fetched, chain)}
        known = []
        with suppress(CertificateError):  # a missing or damaged list is simply replaced
            known = load_revocation_lists(self._state.read(identity.REVOCATIONS) or b"", chain)
        # A revoked server must not be able to hand back the list from before its revocation.
        if all(numbers.get(item.issuer, -1) >= list_number(item) for item in known):
            self._state.write(identity.REVOCATIONS, fetched)


def _extends(offered: list[x509.Certificate], pinned: list[x509.Certificate]) -> bool:
    """Whether these are the pinned authorities with the same keys, reissued by themselves for longer."""
    return len(offered) == len(pinned) and all(
        (new.subject, new.public_key()) == (old.subject, old.public_key())
        and new.not_valid_after_utc >= old.not_valid_after_utc
        and any(_issued_by(new, issuer) for issuer in pinned)
        for new, old in zip(offered, pinned, strict=True)
    )


def _issued_by(certificate: x509.Certificate, issuer: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(issuer)
    except (InvalidSignature, TypeError, ValueError):
        return False
    return True
