"""Get this node a certificate, and keep it valid."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from trueup.agent import identity
from trueup.agent.ca_routes import CaRoutes
from trueup.agent.connection import RefusedError
from trueup.agent.identity import Identity, NotSignedError
from trueup.agent.settings import AgentSettings
from trueup.agent.state import AgentState
from trueup.agent.trust import Trust
from trueup.model.diagnostics import Diagnostic
from trueup.pki import certificates, keys
from trueup.pki.fingerprints import fingerprint
from trueup.pki.names import CertificateError, check_certname
from trueup.pki.requests import SigningRequest, build_request

_REQUEST = "ssl/request.pem"


class Enrolment:
    def __init__(self, settings: AgentSettings, state: AgentState, say: Callable[[Diagnostic], None]) -> None:
        self._settings = settings
        self._state = state
        self._say = say
        self._identity = Identity(state)
        self._ca = CaRoutes(settings.ca_servers or settings.servers)
        self._trust = Trust(state, self._ca, say)

    def enrol(self, name: str) -> None:
        """Take every step that is still missing. It can be tried again after any failure."""
        check_certname(name)
        if self._settings.puppet_ssl_dir and not self._was_ever_enrolled():
            self._adopt(Path(self._settings.puppet_ssl_dir), name)
        if self._state.has(identity.CERTIFICATE):
            self._identity.load(identity.CERTIFICATE, certificates.load_certificate)
            self._keep(self._state.read(identity.CERTIFICATE) or b"")
            return
        token = self._settings.token
        self._trust.pin(
            [text for text in (self._settings.ca_fingerprint, token and token.ca_fingerprint) if text]
        )
        context, request = self._identity.anonymous_context(), self._request(name)
        refusal = None
        try:
            self._ca.submit(context, name, request, token)
        except RefusedError as error:
            refusal = error  # which is harmless if an earlier try was signed
        certificate = self._ca.certificate(context, name)
        if certificate is None or (refusal and not self._fits_key(certificate)):
            raise refusal or NotSignedError(
                f"the certificate of {name} is not signed yet (request fingerprint {fingerprint(request)})",
                hint=f"on the server, run: trueup ca sign {name}",
            )
        self._keep(certificate)
        self._state.remove(_REQUEST)
        self._say(Diagnostic(f"enrolled as {name}", severity="notice"))

    def upkeep(self) -> None:
        """Fetch news of the CA, and renew the certificate once two thirds of its life are over."""
        self._trust.refresh()
        pem = self._state.read(identity.CERTIFICATE) or b""
        if not self._trust.has_issued(pem):  # it is damaged, and the CA has a copy
            pem = (
                self._ca.certificate(self._identity.anonymous_context(), str(self._identity.certname)) or pem
            )
            self._keep(pem)
        certificate = certificates.load_certificate(pem)
        if certificate.not_valid_after_utc.timestamp() < time.time():
            raise CertificateError(
                f"this node's certificate expired on {certificate.not_valid_after_utc:%Y-%m-%d}",
                hint=f"check the clock. If it is right, run `trueup ca clean {self._identity.certname}` "
                f"on the server, and remove {self._state.path(identity.CERTIFICATE)} to enrol again",
            )
        if certificates.renewal_time(certificate).timestamp() <= time.time():
            pem = self._ca.renew(self._identity.context())
            self._say(Diagnostic("renewed this node's certificate", severity="notice"))
        self._keep(pem)

    def _was_ever_enrolled(self) -> bool:
        """A key alone does not count: a request that was refused leaves one."""
        has = self._state.has
        return has(identity.KEY) and (has(identity.CERTIFICATE) or has(identity.SUMMARY))

    def _request(self, name: str) -> bytes:
        """The same request on each try, so that its fingerprint is the one that the operator sees."""
        if not self._state.has(identity.KEY):
            self._state.remove(_REQUEST)
            self._state.write(identity.KEY, keys.key_to_pem(keys.generate_key()))
        extensions = dict(self._settings.extensions)
        with suppress(CertificateError):  # a missing or damaged request is made anew
            made = SigningRequest.parse(self._state.read(_REQUEST) or b"")
            if (made.name, made.extensions) == (name, extensions):
                return made.pem
        request = build_request(self._key(), name, extensions=extensions)
        self._state.write(_REQUEST, request)
        return request

    def _key(self) -> keys.PrivateKey:
        return self._identity.load(identity.KEY, keys.load_key)

    def _fits_key(self, pem: bytes) -> bool:
        return certificates.load_certificate(pem).public_key() == self._key().public_key()

    def _keep(self, pem: bytes) -> None:
        certificate = certificates.load_certificate(pem)
        name = certificates.common_name(certificate.subject)
        if not self._fits_key(pem):
            raise CertificateError(
                f"the certificate of {name} was made for another key than this node's",
                hint=f"if this node was rebuilt, run on the server: trueup ca clean {name}",
            )
        self._state.write(identity.CERTIFICATE, pem)
        renew_at = certificates.renewal_time(certificate).timestamp()
        upkeep_at = min(time.time() + identity.UPKEEP_SECONDS, renew_at)
        self._state.write_json(identity.SUMMARY, {"certname": name, "upkeep_at": upkeep_at})

    def _adopt(self, folder: Path, name: str) -> None:
        """Copy a Puppet agent's files. They stay where they are, so that the node can go back."""
        sources = {
            identity.CA: "certs/ca.pem",
            identity.REVOCATIONS: "crl.pem",
            identity.CERTIFICATE: f"certs/{name}.pem",
            identity.KEY: f"private_keys/{name}.pem",  # last, since it marks the adoption as done
        }
        for source in sources.values():
            if not os.path.isfile(folder / source):
                raise CertificateError(
                    f"there is no {source} in {folder}",
                    hint="`puppet config print ssldir certname` gives the values for --ssldir and --certname",
                )
        self._state.remove(identity.KEY)
        self._state.remove(_REQUEST)
        for target, source in sources.items():
            self._state.write(target, (folder / source).read_bytes())
        self._say(Diagnostic(f"adopted the certificate of {name} from {folder}", severity="notice"))
