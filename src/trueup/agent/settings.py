"""What an operator can choose about an agent."""

from collections.abc import Mapping
from typing import NamedTuple

from trueup.model.addresses import Address
from trueup.pki.tokens import EnrolmentToken


class AgentSettings(NamedTuple):
    state_dir: str
    servers: tuple[Address, ...]
    ca_servers: tuple[Address, ...] = ()  # by default, `servers`
    certname: str | None = None  # by default, the name that it enrolled under, or else the host's
    token: EnrolmentToken | None = None
    ca_fingerprint: str | None = None
    extensions: Mapping[str, str] = {}  # to ask for in the certificate, such as pp_role
    puppet_ssl_dir: str | None = None  # to take the certificate from, if the agent has none
    wait_for_certificate: float = 0  # seconds between tries; 0 gives up after the first
    lock_wait: float = 0
