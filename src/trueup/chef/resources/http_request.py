"""The resource `http_request`."""

from __future__ import annotations

from collections.abc import Callable

from trueup.chef.declarations import Prop
from trueup.chef.resources.adapter import Adapter


def _action(verb: str, *, has_body: bool) -> Callable[[HttpRequest], None]:
    def action(self: HttpRequest) -> None:
        self.job.perform(f"sent {verb}", lambda: self.send(verb, self.message if has_body else None))

    action.__doc__ = f"Sends {verb}{', with the message' * has_body}."
    return action


class HttpRequest(Adapter):
    """A request, on every run. It always counts as a change, and a status of 300 or more is a failure."""

    default_action = "get"

    url = Prop("String", "Where it goes.", required=True)
    headers = Prop("Hash", "More headers.", default={}, secret=True)
    message = Prop("String", "The body.", name_property=True)

    action_get = _action("GET", has_body=False)
    action_delete = _action("DELETE", has_body=False)
    action_options = _action("OPTIONS", has_body=False)
    action_post = _action("POST", has_body=True)
    action_put = _action("PUT", has_body=True)
    action_patch = _action("PATCH", has_body=True)

    unsupported_actions = {"head": "use remote_file, which asks whether the content has changed"}  # noqa: RUF012

    def send(self, verb: str, body: str | None) -> None:
        rt = self.job.rt
        client = rt.send(rt.builtin("Chef::HTTP"), "new", rt.to_ruby(self.url))
        rt.send(client, "request", *map(rt.to_ruby, (verb, self.url, self.headers, body)))
