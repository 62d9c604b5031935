"""All that an operator can set about a server."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from trueup.model.addresses import DEFAULT_PORT
from trueup.model.diagnostics import TrueupError

DAY = 86400.0
MIB = 1024 * 1024
CONSOLE_PORT = 8443
SERVICES = ("ca", "files", "compile", "reports")


@dataclass(frozen=True)
class CaSettings:
    autosign: Sequence[str] = ()  # globs, `true`, or the path of a file of globs or of a policy program
    certificate_lifetime: float = 365 * DAY


@dataclass(frozen=True)
class TlsFiles:
    """The server's identity, where a CA other than trueup's vouches for the fleet."""

    certificate: str
    key: str
    ca: str
    revocation_list: str


@dataclass(frozen=True)
class CompileSettings:
    workers: int = len(os.sched_getaffinity(0))
    user: str | None = None  # when started as root; by default `trueup`, or else `nobody`
    seconds: float = 60.0
    memory: int = 1024 * MIB
    queue: int = 500
    cache_size: int = 512 * MIB
    hiera_config: str | None = None
    strict: str = "error"


@dataclass(frozen=True)
class ReportSettings:
    retention: float = 14 * DAY
    webhooks: Sequence[str] = ()
    commands: Sequence[Sequence[str]] = ()
    statuses: Sequence[str] = ("changed", "failed", "unchanged")  # of the reports that handlers get


@dataclass(frozen=True)
class RepositorySettings:
    """A git repository whose branches are the environments."""

    url: str = field(repr=False)  # it may hold a password
    poll: float | None = None  # seconds
    webhook_secret: str | None = field(default=None, repr=False)
    forge: str | None = None


@dataclass(frozen=True)
class ConsoleSettings:
    listen: tuple[str, int] | None = None  # by default `CONSOLE_PORT`, where the server listens for nodes
    certificate_and_key: tuple[str, str] | None = None  # files; by default the server's own certificate


@dataclass(frozen=True)
class Mount:
    path: str
    allow: Sequence[str] = ("*",)  # globs of node names, and `EXTENSION=VALUE`


@dataclass(frozen=True)
class ServerSettings:
    state_dir: str
    code: str | None = None
    repository: RepositorySettings | None = None
    listen: tuple[str, int] = ("", DEFAULT_PORT)  # an empty host means every address
    names: Sequence[str] = ()
    services: Sequence[str] = SERVICES
    database: str | None = None
    key_file: str | None = None
    tls_files: TlsFiles | None = None
    default_environment: str = "production"
    external_nodes: Sequence[str] | None = None
    mounts: Mapping[str, Mount] = field(default_factory=dict)
    max_body: int = 32 * MIB
    rate_limit: int = 60_000  # requests a minute from one client; 0 for no limit
    ca: CaSettings = CaSettings()
    compile: CompileSettings = CompileSettings()
    reports: ReportSettings = ReportSettings()
    console: ConsoleSettings | None = ConsoleSettings()

    def check(self) -> None:
        """Refuses settings that are each well formed, but cannot work."""
        if unknown := sorted({*self.services} - {*SERVICES}):
            raise TrueupError(
                f"there is no service {unknown[0]!r}", hint=f"choose from {', '.join(SERVICES)}"
            )
        if self.code and self.repository:
            raise TrueupError("give either --code or --repository, not both")
        if not (self.code or self.repository) and {"files", "compile"} & {*self.services}:
            raise TrueupError(
                "the server needs --code DIR or --repository URL",
                hint="DIR holds environments/production/manifests",
            )
        if self.tls_files and "ca" in self.services:
            raise TrueupError(
                "a server with a certificate from another CA cannot be a CA itself",
                hint="add --services files,compile,reports, or take that CA over with `trueup ca import`",
            )
        for name, mount in self.mounts.items():
            if not os.path.isdir(mount.path):
                raise TrueupError(f"there is no folder {mount.path} for the mount {name}")
        if self.compile.hiera_config and not os.path.isfile(self.compile.hiera_config):
            raise TrueupError(f"there is no Hiera configuration at {self.compile.hiera_config}")
