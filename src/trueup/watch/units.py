"""Watches systemd units, through its signals on the system bus."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, MatchRule, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from trueup.resources.triggers import UnitChanged

_SYSTEMD = "org.freedesktop.systemd1"
_MANAGER = DBusAddress("/org/freedesktop/systemd1", _SYSTEMD, f"{_SYSTEMD}.Manager")
_TIMEOUT = 5.0
_NO_JOB = (0, "/")
_SETTLED = ("active", "inactive", "failed")
_KINDS = (
    "service",
    "socket",
    "timer",
    "target",
    "path",
    "mount",
    "automount",
    "swap",
    "slice",
    "scope",
    "device",
)
_BUS_ERRORS = (OSError, ValueError, DBusErrorResponse)


class UnitWatch:
    """If the bus is missing or lost, it watches nothing until it is next told what to watch."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._bus: Any = None
        self._signals: deque[Any] = deque()
        self._units: dict[str, list[UnitChanged]] = {}  # by object path
        self._states: dict[UnitChanged, str] = {}
        self.descriptors: list[int] = []

    def watch(self, triggers: Iterable[UnitChanged]) -> None:
        self.close()
        try:
            for trigger in triggers:
                self._subscribe(trigger)
        except _BUS_ERRORS as error:
            self._give_up(error)

    def changes(self) -> Iterator[UnitChanged]:
        try:
            while self._bus:
                self._bus.recv_messages(timeout=0)
        except TimeoutError:
            pass
        except _BUS_ERRORS as error:
            self._give_up(error)
        while self._signals:
            yield from self._on_signal(self._signals.popleft())

    def is_busy(self, trigger: UnitChanged) -> bool:
        """Whether it is on its way from one state to another, as in the middle of a restart."""
        return self._states.get(trigger, "active") not in _SETTLED

    def close(self) -> None:
        if self._bus:
            self._bus.close()
        self._bus, self._units, self._states, self.descriptors = None, {}, {}, []
        self._signals.clear()

    def _subscribe(self, trigger: UnitChanged) -> None:
        if self._bus is None:
            self._bus = open_dbus_connection("SYSTEM")
            self.descriptors = [self._bus.sock.fileno()]
            self._bus.filter(MatchRule(type="signal"), queue=self._signals)
            self._match(member="UnitFilesChanged")
            self._call(new_method_call(_MANAGER, "Subscribe"))
        name = trigger.name if trigger.name.rpartition(".")[2] in _KINDS else f"{trigger.name}.service"
        try:
            # This gives the unit that an alias stands for, which is the one that sends signals.
            (path,) = self._call(new_method_call(_MANAGER, "LoadUnit", "s", (name,)))
        except DBusErrorResponse:
            return  # not a unit's name; the run has reported that
        self._match(member="PropertiesChanged", path=path)
        self._units.setdefault(path, []).append(trigger)

    def _on_signal(self, signal: Any) -> Iterator[UnitChanged]:
        member, path = (signal.header.fields.get(field) for field in (HeaderFields.member, HeaderFields.path))
        if member == "UnitFilesChanged":
            yield from (trigger for triggers in self._units.values() for trigger in triggers)
        elif member == "PropertiesChanged" and _is_about_a_unit(signal):
            properties = {name: value for name, (_, value) in signal.body[1].items()}
            has_job = properties.get("Job", _NO_JOB) != _NO_JOB
            for trigger in self._units.get(path, ()):
                self._states[trigger] = "busy" if has_job else properties["ActiveState"]
                yield trigger

    def _match(self, **rule: str) -> None:
        self._call(message_bus.AddMatch(MatchRule(type="signal", sender=_SYSTEMD, **rule)))

    def _call(self, message: Any) -> Any:
        return unwrap_msg(self._bus.send_and_get_reply(message, timeout=_TIMEOUT))

    def _give_up(self, error: Exception) -> None:
        self.close()
        self._warn(f"services are not watched until the next run, because the system bus failed: {error}")


def _is_about_a_unit(signal: Any) -> bool:
    # Any user can address a signal to us, so not even its shape can be relied on.
    return signal.header.fields.get(HeaderFields.signature) == "sa{sv}as" and "ActiveState" in signal.body[1]
