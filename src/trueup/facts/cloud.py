"""Facts from a cloud's metadata service. They are read only when the operator names the service."""

from __future__ import annotations

import http.client
import json
import re
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

from trueup.facts.collection import Facts
from trueup.model.diagnostics import LimitError, TrueupError

_MAX_BYTES = 4 << 20
_MAX_DEPTH = 12
_EC2_SECRETS = "security-credentials/"
_PROVIDERS = {"az_metadata": "azure", "ec2_metadata": "aws", "gce": "gce"}


class _Service:
    """Spoken to directly: never through a proxy, and no redirect is followed."""

    def __init__(self, url: str, timeout: float) -> None:
        parts = urlsplit(url)
        if parts.scheme != "http" or not parts.hostname:
            raise TrueupError(f"the cloud metadata service should be an http:// URL, not {url!r}")
        self._address = parts.netloc
        self._timeout = timeout

    def ask(self, path: str, headers: dict[str, str], method: str = "GET") -> str | None:
        connection = http.client.HTTPConnection(self._address, timeout=self._timeout)
        try:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            body = response.read(_MAX_BYTES + 1)
        finally:
            connection.close()
        if len(body) > _MAX_BYTES:
            raise LimitError(f"the metadata at {path} is larger than {_MAX_BYTES >> 20} MiB")
        return body.decode(errors="replace").strip() if response.status == 200 else None


def add_cloud_facts(facts: Facts, url: str) -> None:
    service = _Service(url, facts.time_limit / 6)
    facts.add("az_metadata", partial(_azure, service))
    facts.add("ec2_metadata", partial(_ec2_metadata, service))
    facts.add("ec2_userdata", partial(_ec2_userdata, service))
    facts.add("gce", partial(_google, service))
    facts.add("cloud", _provider)


def _provider(facts: Facts) -> dict[str, str] | None:
    return next(({"provider": provider} for name, provider in _PROVIDERS.items() if name in facts), None)


def _azure(service: _Service, facts: Facts) -> Any:
    text = service.ask("/metadata/instance?api-version=2020-09-01", {"Metadata": "true"})
    return json.loads(text) if text else None


def _google(service: _Service, facts: Facts) -> Any:
    text = service.ask("/computeMetadata/v1/?recursive=true&alt=json", {"Metadata-Flavor": "Google"})
    if not text:
        return None
    metadata = json.loads(text)
    instance = metadata.get("instance", {})
    for owner in (instance, *instance.get("networkInterfaces", [])[:1]):
        for key in owner.keys() & {"image", "machineType", "network", "zone"}:
            owner[key] = owner[key].rpartition("/")[2]
    for attributes in (instance.get("attributes", {}), metadata.get("project", {}).get("attributes", {})):
        for key in attributes.keys() & {"sshKeys", "ssh-keys"}:
            attributes[key] = attributes[key].strip().split("\n")
    return metadata


def _ec2_headers(service: _Service) -> dict[str, str]:
    token = service.ask("/latest/api/token", {"X-aws-ec2-metadata-token-ttl-seconds": "100"}, "PUT")
    return {"X-aws-ec2-metadata-token": token} if token else {}


def _ec2_userdata(service: _Service, facts: Facts) -> str | None:
    return service.ask("/latest/user-data/", _ec2_headers(service)) or None


def _ec2_metadata(service: _Service, facts: Facts) -> dict[str, Any] | None:
    return _ec2_tree(service, "/latest/meta-data/", _ec2_headers(service)) or None


def _ec2_tree(service: _Service, path: str, headers: dict[str, str]) -> dict[str, Any]:
    if path.count("/") > _MAX_DEPTH:
        raise LimitError(f"the metadata is nested more than {_MAX_DEPTH} deep")
    tree: dict[str, Any] = {}
    for line in (service.ask(path, headers) or "").splitlines():
        name = re.sub(r"^(\d+)=.*", r"\1/", line.strip())  # a key pair is listed as 0=name
        child = path + quote(name, safe="/:")
        if not name.endswith("/"):
            tree[name] = service.ask(child, headers) or ""
        elif name != _EC2_SECRETS:
            tree[name[:-1]] = _ec2_tree(service, child, headers)
    return tree
