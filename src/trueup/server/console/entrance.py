"""Where browsers find the console, and the certificate that they are shown."""

from __future__ import annotations

import ipaddress
import ssl
from collections.abc import Sequence
from pathlib import Path

from trueup.model.diagnostics import TrueupError
from trueup.pki.certificates import alt_names, load_certificate
from trueup.pki.keys import load_key
from trueup.pki.names import CertificateError
from trueup.server.ca.trust import Trust, load_identity
from trueup.server.errors import NotFoundError
from trueup.server.settings import ConsoleSettings


class Entrance:
    """It asks for no client certificate, so browsers show no prompt and a node's opens nothing."""

    def __init__(self, settings: ConsoleSettings | None, trust: Trust, server_names: Sequence[str]) -> None:
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.bound: tuple[str, int] | None = None
        self._files = settings and settings.certificate_and_key
        self._loaded: list[bytes] = []
        self._server_name = server_names[0]
        self._certified_name: str | None = None
        if not self._files:
            trust.presenters.append(self.context)

    @property
    def url(self) -> str:
        if self.bound is None:
            raise NotFoundError(
                "this server serves no console", hint="start it with --console-listen HOST:PORT"
            )
        host, port = self.bound
        reachable = self._server_name if ipaddress.ip_address(host).is_unspecified else host
        name = self._certified_name or reachable
        return f"https://{f'[{name}]' if ':' in name else name}{'' if port == 443 else f':{port}'}"

    async def maintain(self) -> None:
        """Takes up the operator's own certificate, and any renewal of it."""
        if not self._files:
            return
        try:
            contents = [Path(path).read_bytes() for path in self._files]
        except OSError as error:
            raise TrueupError(f"cannot read {error.filename} for the console: {error.strerror}") from error
        if contents == self._loaded:
            return
        self._loaded = contents
        chain, key = contents
        certificate = load_certificate(chain)
        if certificate.public_key() != load_key(key).public_key():
            raise CertificateError(f"{self._files[1]} is not the key of {self._files[0]}")
        load_identity(self.context, b"\n".join([key, chain]))
        names = [name for name in alt_names(certificate.extensions) if "*" not in name]
        self._certified_name = self._server_name if self._server_name in names else next(iter(names), None)
