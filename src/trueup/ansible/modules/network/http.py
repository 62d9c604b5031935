"""What all modules that make HTTP requests share."""

from __future__ import annotations

import email.utils
import os

from trueup.ansible.modules.arguments import (
    Bool,
    Dict,
    Int,
    Path,
    Secret,
    Str,
    Strings,
    default,
    flag,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.files.placing import PlacesFiles
from trueup.ansible.modules.task import Task
from trueup.host.http import Client, Response

_AGENT = "ansible-httpget"


def client_for(task: Task, *, validate_certs: bool = True) -> Client:
    return Client(task.environment, validate_certs=validate_certs, http_agent=_AGENT)


class MakesRequests(PlacesFiles):
    """The arguments that `get_url` and `uri` share."""

    url = required(Str)
    headers = default(Dict, {})
    force = flag()
    timeout = default(Int, 10)
    validate_certs = default(Bool, True)
    use_proxy = default(Bool, True)
    use_netrc = default(Bool, True)
    url_username = optional(Str, "username", "user")
    url_password = optional(Secret, "password")
    force_basic_auth = flag()
    client_cert = optional(Path)
    client_key = optional(Path)
    ciphers = optional(Strings)
    http_agent = default(Str, _AGENT)
    unredirected_headers = default(Strings, [])
    decompress = default(Bool, True)
    use_gssapi = refused("Kerberos is not built in", unless=False)

    @property
    def client(self) -> Client:
        return Client(
            self.task.environment,
            **{name: self.values[name] for name in Client._fields if name in self.values},
        )

    def headers_for(self, path: str | None, *, fresh: bool) -> dict[str, object]:
        """Lets the server say that the file at `path` is still good, unless a fresh one is needed."""
        if fresh:
            return {"Cache-Control": "no-cache", **self.headers}
        if path and os.path.isfile(path):
            return {
                "If-Modified-Since": email.utils.formatdate(os.stat(path).st_mtime, usegmt=True),
                **self.headers,
            }
        return self.headers

    def is_compressed(self, response: Response) -> bool:
        return self.decompress and response.headers.get("Content-Encoding", "").lower() == "gzip"
