"""A session with one host, whatever carries it."""

from collections.abc import Callable
from typing import NamedTuple

from trueup.model.diagnostics import FormatError, TrueupError, explain
from trueup.model.documents import Document
from trueup.model.target import Become, Unreachable
from trueup.model.values import Json
from trueup.push.node.channel import Channel, Ended


class Listener(NamedTuple):
    """Hears a host during a call. Each function gets a topic and its data, which are not to be trusted."""

    hear: Callable[[str, Json], None]
    answer: Callable[[str, Json], Json]


class Session:
    """A `Target`. It connects at the first call."""

    def __init__(self, connect: Callable[[], Channel], end_login: Callable[[], None] = lambda: None) -> None:
        self._connect = connect
        self._end_login = end_login
        self._channel: Channel | None = None

    def connect(self) -> Channel:
        if self._channel and self._channel.has_ended:  # between two calls, as when the host has rebooted
            self.close()
        self._channel = self._channel or self._connect()
        return self._channel

    def call(
        self,
        entry: str,
        payload: Json,
        become: Become | None = None,
        *,
        installed: bool = False,
        listener: Listener | None = None,
    ) -> Json:
        """`installed` uses the host's own trueup. With a `listener`, the function gets a `Controller` too."""
        channel = self.connect()
        user = become and [become.user, become.password and str(become.password.unwrap())]
        options = {"become": user, "installed": installed, "talks": listener is not None}
        try:
            channel.send({"call": entry, "payload": payload, **options})
            answer = _converse(channel, listener)
        except Ended as error:
            self.close()
            raise Unreachable(f"the connection was lost: {error.message}") from None
        except BaseException:
            self.close()  # its next message could be taken for the answer to another call
            raise
        if (failure := answer.optional("error", str)) is not None:
            raise TrueupError(failure)
        return answer.raw("value")

    def close(self) -> None:
        if self._channel:
            self._channel.close()
            self._channel = None

    def log_out(self) -> None:
        self.close()
        self._end_login()


def _converse(channel: Channel, listener: Listener | None) -> Document:
    while True:
        message = Document(channel.receive(), "the host's answer")
        told, asked = message.optional("tell", str), message.optional("ask", str)
        if told is None and asked is None:
            return message
        if listener is None:
            raise FormatError("the host spoke out of turn")
        if told is not None:
            listener.hear(told, message.raw("data"))
        elif asked is not None:
            try:
                channel.send({"value": listener.answer(asked, message.raw("data"))})
            except (TrueupError, OSError) as error:
                channel.send({"error": explain(error).message})
