"""Fetch releases from a Puppet Forge, by its v3 API."""

import hashlib
import io
import json
import os
import shutil
import tarfile
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from trueup.host import http
from trueup.model.diagnostics import LimitError, TrueupError
from trueup.model.documents import Document
from trueup.puppet.deployment.puppetfile import DEFAULT_FORGE

MAX_ARCHIVE_BYTES = 256 * 1024 * 1024
MAX_UNPACKED_BYTES = 1024 * 1024 * 1024
MAX_FILES = 100_000
_TIMEOUT = 60
# Old Puppetfiles name the Forge's web site, which has no API.
_WEB_SITES = ("forge.puppetlabs.com", "forge.puppet.com")


class Forge:
    def __init__(self, url: str, cache: Path) -> None:
        url = url.rstrip("/") if "://" in url else f"https://{url.rstrip('/')}"
        if not url.startswith(("https://", "http://")):
            raise TrueupError(f"{http.without_credentials(url)} is not the HTTP address of a Forge")
        self._url = DEFAULT_FORGE if url.partition("://")[2] in _WEB_SITES else url
        self._shown_url = http.without_credentials(self._url)
        self._cache = cache

    def release(self, slug: str, version: str | None) -> tuple[str, str]:
        """The version (the latest if none is given) and the SHA-256 of its archive."""
        if version is None:
            current = self._document(f"/v3/modules/{quote(slug)}").mapping("current_release")
            version = Document(current, f"the Forge's latest release of {slug}").required("version", str)
        return version, self._document(f"/v3/releases/{quote(f'{slug}-{version}')}").required(
            "file_sha256", str
        )

    def unpack(self, slug: str, version: str, sha256: str, target: Path) -> None:
        name = f"{slug}-{version}.tar.gz"
        kept = self._cache / quote(name, safe="")
        archive = kept.read_bytes() if kept.exists() else b""
        if hashlib.sha256(archive).hexdigest() != sha256:
            archive = self._get(f"/v3/files/{quote(name)}")
            if hashlib.sha256(archive).hexdigest() != sha256:
                raise TrueupError(
                    f"{name} from {self._shown_url} does not have the expected SHA-256, {sha256}"
                )
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            kept.write_bytes(archive)
        try:
            with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as members:
                _extract(members, name, target)
        except (tarfile.TarError, EOFError) as error:
            raise TrueupError(f"{name} is not a valid archive: {error}") from error

    def _document(self, route: str) -> Document:
        try:
            return Document(json.loads(self._get(route)), f"the Forge's answer to {route}")
        except ValueError as error:
            raise TrueupError(f"{self._shown_url}{route} did not answer with JSON") from error

    def _get(self, route: str) -> bytes:
        with http.Client(os.environ, _TIMEOUT).open(self._url + route) as response:
            return http.content_of(http.require_success(response), MAX_ARCHIVE_BYTES)


def _extract(archive: tarfile.TarFile, name: str, target: Path) -> None:
    """Plain files only, without the archive's top folder. Puppet does not install a module's links either."""
    target.mkdir()
    size = 0
    for count, member in enumerate(archive, 1):
        size += member.size
        if size > MAX_UNPACKED_BYTES or count > MAX_FILES:
            raise LimitError(f"{name} holds over {MAX_FILES} files or {MAX_UNPACKED_BYTES >> 20} MiB")
        path = PurePosixPath(member.name)
        if path.is_absolute() or ".." in path.parts:
            raise TrueupError(f"{name} holds a path that leads out of the module: {member.name!r}")
        destination = target.joinpath(*path.parts[1:])
        if member.isdir():
            destination.mkdir(parents=True, exist_ok=True)
        elif member.isfile() and path.parts[1:] and (content := archive.extractfile(member)):
            destination.parent.mkdir(parents=True, exist_ok=True)
            with destination.open("wb") as file:
                shutil.copyfileobj(content, file)
            destination.chmod(0o755 if member.mode & 0o111 else 0o644)
