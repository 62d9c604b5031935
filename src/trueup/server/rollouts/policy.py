"""How a rollout goes: its waves, and what each must pass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from trueup.model.batching import Share
from trueup.model.diagnostics import FormatError, LimitError
from trueup.model.documents import Document
from trueup.model.durations import format_duration
from trueup.model.jobs import MAX_SECONDS, Action, Plan, Step
from trueup.model.values import Json

MAX_WAVES = 20
EVERYONE = Share(100, percent=True)


class Policy(NamedTuple):
    canary: str | None = None  # a node group; without one, a node that the change reaches is chosen
    waves: Sequence[Share] = (Share(10, percent=True), Share(50, percent=True), EVERYONE)  # running totals
    soak: int = 300
    timeout: int = 3600  # for a wave's reports; two of a stock agent's usual intervals
    health_check: str | None = None
    health_check_host: str | None = None  # where it runs, if not on each node
    health_timeout: int = 60
    max_failures: Share = Share(0)
    max_silent: Share = Share(0)
    approval: bool = False

    def __str__(self) -> str:
        limits = {"max failures": self.max_failures, "max silent": self.max_silent}
        where = f" on {self.health_check_host}" if self.health_check_host else ""
        parts = [
            f"canary {self.canary or 'of one node'}",
            f"then {' '.join(map(str, self.waves))}",
            f"soak {format_duration(self.soak)}",
            f"timeout {format_duration(self.timeout)}",
            *(f"{name} {share}" for name, share in limits.items() if share.number),
            f"health check `{self.health_check}`{where}" if self.health_check else "",
            "needs approval" if self.approval else "",
        ]
        return ", ".join(filter(None, parts))

    @property
    def health_plan(self) -> Plan | None:
        if self.health_check is None:
            return None
        action = Action("command", self.health_check, timeout=self.health_timeout, retry=True)
        return Plan([Step("main", action, self.health_check_host)], agent_wait=self.timeout)

    def to_wire(self) -> Json:
        shares = {"max_failures": str(self.max_failures), "max_silent": str(self.max_silent)}
        return {**self._asdict(), **shares, "waves": list(map(str, self.waves))}

    @classmethod
    def from_wire(cls, data: Json) -> Policy:
        """What is left out has its usual value."""
        fields = Document(cls().to_wire() | data, "a rollout's policy")
        policy = cls(
            canary=fields.optional("canary", str),
            waves=_waves(fields.strings("waves")),
            soak=_seconds(fields, "soak", least=0),
            timeout=_seconds(fields, "timeout", least=1),
            health_check=fields.optional("health_check", str),
            health_check_host=fields.optional("health_check_host", str),
            health_timeout=_seconds(fields, "health_timeout", least=1),
            max_failures=Share.parse(fields.required("max_failures", str)),
            max_silent=Share.parse(fields.required("max_silent", str)),
            approval=fields.flag("approval"),
        )
        if (policy.health_check_host or policy.health_check is not None) and not policy.health_check:
            raise FormatError("the health check has no command")
        return policy


def _waves(texts: list[str]) -> tuple[Share, ...]:
    if len(texts) > MAX_WAVES:
        raise LimitError(f"a rollout has at most {MAX_WAVES} waves after its canary")
    shares = tuple(map(Share.parse, texts))
    numbers = [share.number for share in shares]
    if not all(share.percent and share.number for share in shares) or numbers != sorted(set(numbers)):
        raise FormatError(
            f"the waves {','.join(texts)} are not rising percentages",
            hint="each says how much of the environment has the commit after it, as in 10%,50%,100%",
        )
    return shares if EVERYONE in shares else (*shares, EVERYONE)


def _seconds(fields: Document, key: str, *, least: int) -> int:
    seconds = fields.required(key, int)
    if not least <= seconds <= MAX_SECONDS:
        raise LimitError(f"'{key}' should be between {least} s and {MAX_SECONDS // 86400} days")
    return seconds
