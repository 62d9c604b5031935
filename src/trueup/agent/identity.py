"""Who the node is, and whom it trusts. Reading these needs no X.509 library, which is slow to import."""

import ssl
import time
from collections.abc import Callable
from typing import TypeVar

from trueup.agent.state import AgentState
from trueup.pki.names import CertificateError

CA, REVOCATIONS, KEY, CERTIFICATE = "ssl/ca.pem", "ssl/crl.pem", "ssl/key.pem", "ssl/certificate.pem"
SUMMARY = "ssl/summary.json"  # what was read from the certificate: `certname`, `upkeep_at`
UPKEEP_SECONDS = 24 * 60 * 60

T = TypeVar("T")


class NotSignedError(CertificateError):
    """The request is with the CA, and waits for an operator."""


class Identity:
    def __init__(self, state: AgentState) -> None:
        self._state = state

    @property
    def certname(self) -> str | None:
        """None until the node has enrolled."""
        name = self._state.read_json(SUMMARY).get("certname")
        return name if isinstance(name, str) and self._state.has(CERTIFICATE) else None

    @property
    def needs_upkeep(self) -> bool:
        """Also if it is further off than it can be, because the clock was ahead when it was planned."""
        return not 0 < self._state.read_json(SUMMARY).get("upkeep_at", 0) - time.time() <= UPKEEP_SECONDS

    def load(self, name: str, parse: Callable[[bytes], T]) -> T:
        """One of the files that cannot be fetched again."""
        try:
            return parse(self._state.read(name) or b"")
        except CertificateError as error:
            raise self._damaged(name.removeprefix("ssl/"), error.message) from error

    def anonymous_context(self, *, check_revocation: bool = True) -> ssl.SSLContext:
        """Trusts the pinned CA and nothing else, and shows no certificate."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            context.load_verify_locations(self._state.path(CA))
            if check_revocation:
                context.load_verify_locations(self._state.path(REVOCATIONS))
                context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
        except OSError as error:
            raise self._damaged("the CA's certificate or revocation list", error.strerror) from error
        return context

    def context(self) -> ssl.SSLContext:
        context = self.anonymous_context()
        try:
            context.load_cert_chain(self._state.path(CERTIFICATE), self._state.path(KEY))
        except OSError as error:
            raise self._damaged("this node's certificate or key", error.strerror) from error
        return context

    def _damaged(self, what: str, cause: str | None) -> CertificateError:
        folder = self._state.path("ssl")
        return CertificateError(
            f"cannot load {what} from {folder}: {cause}",
            hint="restore that folder, or remove it and run `trueup ca clean` on the server to enrol again",
        )


def first_contact_context() -> ssl.SSLContext:
    """Trusts anyone. Only for fetching a CA certificate that is then checked, or pinned."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
