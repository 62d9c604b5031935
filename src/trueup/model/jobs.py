"""An ordered operation: the steps that are taken for each node, and what came of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trueup.model.batching import Batching, Share
from trueup.model.diagnostics import FormatError, LimitError
from trueup.model.documents import Document
from trueup.model.values import Json

MAX_OUTPUT_CHARACTERS = 64 * 1024  # of each stream; the end is kept
MAX_STEPS = 32
MAX_SECONDS = 7 * 86400
KINDS = ("command", "script", "task", "converge", "noop")
INPUT_METHODS = ("both", "stdin", "environment")
PHASES = ("before", "main", "health check", "after")


class Action(NamedTuple):
    kind: str
    name: str = ""  # the command, the script's or task's name, or a plan's id. It is shown and audited.
    arguments: Sequence[str] = ()
    files: Mapping[str, str] = {}  # in base64, by relative path. The first is the program.
    parameters: Mapping[str, Json] = {}  # a task's
    input_method: str = "both"
    timeout: float = 600.0
    retry: bool = False  # until it succeeds or the time is up

    def __str__(self) -> str:
        return self.name if self.kind == "command" else f"{self.kind} {self.name}".strip()

    def to_wire(self) -> Json:
        collections = {"files": dict(self.files), "parameters": dict(self.parameters)}
        return {**self._asdict(), **collections, "arguments": list(self.arguments)}

    @classmethod
    def from_wire(cls, data: Json) -> Action:
        fields = Document(data, "an action")
        kind, files = _one_of(fields, "kind", KINDS), fields.mapping("files")
        for path in files:
            Document(files, "an action's files").required(path, str)
            if {"", ".", ".."} & set(path.split("/")):
                raise FormatError(f"{path!r} is not a plain relative path")
        if kind in ("script", "task") and not files:
            raise FormatError(f"a {kind} needs a file")
        return cls(
            kind=kind,
            name=fields.required("name", str),
            arguments=fields.strings("arguments"),
            files=files,
            parameters=fields.mapping("parameters"),
            input_method=_one_of(fields, "input_method", INPUT_METHODS),
            timeout=_seconds(fields, "timeout"),
            retry=fields.flag("retry"),
        )


class Step(NamedTuple):
    phase: str
    action: Action
    host: str | None = None  # where it runs, if not on the node whose turn it is

    def to_wire(self) -> Json:
        return {**self._asdict(), "action": self.action.to_wire()}

    @classmethod
    def from_wire(cls, data: Json) -> Step:
        fields = Document(data, "a step")
        action = Action.from_wire(fields.raw("action"))
        return cls(_one_of(fields, "phase", PHASES), action, fields.optional("host", str))


class StepResult(NamedTuple):
    status: str  # "ok", "failed", "unreachable" or "unknown"
    message: str = ""  # why it is not ok
    exit_code: int | None = None
    stdout: str = ""
    stderr: str = ""

    def to_wire(self) -> Json:
        return self._asdict()

    @classmethod
    def from_wire(cls, data: Json) -> StepResult:
        fields = Document(data, "a step's result")
        message, stdout, stderr = (
            (fields.optional(name, str) or "")[-MAX_OUTPUT_CHARACTERS:]
            for name in ("message", "stdout", "stderr")
        )
        status = _one_of(fields, "status", ("ok", "failed", "unreachable", "unknown"))
        return cls(status, message, fields.optional("exit_code", int), stdout, stderr)


class Taken(NamedTuple):
    """A step that has ended."""

    node: str
    phase: str
    host: str | None
    result: StepResult


class Plan(NamedTuple):
    steps: Sequence[Step]
    batching: Batching = Batching()
    agent_wait: float = 60.0  # how long an agent may be away before it counts as unreachable

    @property
    def helpers(self) -> set[str]:
        """The other hosts on which steps run."""
        return {step.host for step in self.steps if step.host}

    def ending(self, results: Sequence[StepResult]) -> str | None:
        """How a node's turn ended, or None if the next step is due. The first failure ends it."""
        if results and results[-1].status != "ok":
            return "unhealthy" if self.steps[len(results) - 1].phase == "health check" else results[-1].status
        return "ok" if len(results) == len(self.steps) else None

    def to_wire(self) -> Json:
        return {
            "steps": [step.to_wire() for step in self.steps],
            "batch": str(self.batching.size),
            "max_failures": str(self.batching.max_failures),
            "agent_wait": self.agent_wait,
        }

    @classmethod
    def from_wire(cls, data: Json) -> Plan:
        fields = Document(data, "a job")
        if not 0 < len(fields.items("steps")) <= MAX_STEPS:
            raise LimitError(f"a job has between 1 and {MAX_STEPS} steps")
        batching = Batching(*(Share.parse(fields.required(name, str)) for name in ("batch", "max_failures")))
        return cls(list(map(Step.from_wire, fields.items("steps"))), batching, _seconds(fields, "agent_wait"))


class Assignment(NamedTuple):
    """One step for one node, as the agent that is to take it gets it."""

    job: str
    node: str
    step: int
    action: Action

    def to_wire(self) -> Json:
        return {**self._asdict(), "action": self.action.to_wire()}

    @classmethod
    def from_wire(cls, data: Json) -> Assignment:
        fields = Document(data, "an assignment")
        job, node = fields.required("job", str), fields.required("node", str)
        return cls(job, node, fields.required("step", int), Action.from_wire(fields.raw("action")))


def _one_of(fields: Document, key: str, choices: Sequence[str]) -> str:
    value = fields.required(key, str)
    if value not in choices:
        raise FormatError(f"'{key}' should be one of: {', '.join(choices)}")
    return value


def _seconds(fields: Document, key: str) -> float:
    if not 0 < fields.number(key) <= MAX_SECONDS:
        raise LimitError(f"'{key}' should be more than 0 seconds, and at most {MAX_SECONDS // 86400} days")
    return fields.number(key)
