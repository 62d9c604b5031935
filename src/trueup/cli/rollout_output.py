"""Rollouts, in words."""

from trueup.cli import output
from trueup.cli.server_options import ago
from trueup.model.values import Json
from trueup.model.wording import some_of
from trueup.server.rollouts.policy import Policy

_COLOURS = {"done": "green", "halted": "red", "returning": "red", "waiting": "yellow"}
_NAMED = 5


def print_overview(overview: Json) -> None:
    if (freeze := overview["freeze"])["frozen"]:
        output.print_text(
            f"{freeze['frozen_by']} froze the fleet {ago(freeze['frozen_at'])}: {freeze['reason']}", "yellow"
        )
    for policy in overview["protections"]:
        print_protection(policy)
    rows = (
        [
            it["id"],
            it["environment"],
            it["commit_id"][:12],
            ago(it["started_at"]),
            it["state"],
            it["progress"],
        ]
        for it in overview["rollouts"]
    )
    output.print_table(["id", "environment", "commit", "started", "state", "progress"], rows)


def print_protection(protection: Json) -> None:
    output.print_text(f"{protection['environment']} is protected: {Policy.from_wire(protection)}")


def print_rollout(rollout: Json) -> None:
    name, state = rollout["id"], rollout["state"]
    commits = f"from {rollout['previous_commit_id'][:12]} to {rollout['commit_id'][:12]}"
    approval = f", approved by {rollout['approved_by']}" if rollout["approved_by"] else ""
    output.print_text(f"Rollout {name}: {rollout['environment']} {commits}", "bold")
    output.print_text(f"Started {ago(rollout['started_at'])} by {rollout['started_by']}{approval}")
    output.print_text(f"Policy: {Policy.from_wire(rollout['policy'])}")
    output.print_text(f"{state.capitalize()}: {rollout['progress']}", _COLOURS.get(state))
    if state == "returning":
        output.print_text(f"Why: {rollout['reason']}", "red")
    if rollout["waves"]:
        output.print_table(["wave", "opened", "state", "nodes"], _wave_rows(rollout["waves"]))
    for note in rollout["notes"]:
        output.print_text(f"Note: {note}", "yellow")
    if state == "halted" and any(wave["opened_at"] for wave in rollout["waves"]):
        _print_leftovers(rollout["leftovers"])
    for text, command in _next_steps(rollout).items():
        output.print_text(f"{text}: trueup {command}", "dim")


def _next_steps(rollout: Json) -> dict[str, str]:
    steps = {
        "What it changes": rollout["state"] == "waiting"
        and rollout["plan_id"]
        and f"plan --show {rollout['plan_id']}",
        "To approve it": rollout["needs_approval"] and f"rollout approve {rollout['id']}",
        "The last health check": rollout["state"] != "done"
        and rollout["job_id"]
        and f"jobs show {rollout['job_id']}",
    }
    return {text: command for text, command in steps.items() if command}


def _wave_rows(waves: Json) -> list[list[object]]:
    rows: list[list[object]] = []
    for wave in waves:
        alike: dict[tuple[str, str], list[str]] = {}
        for node in wave["nodes"]:
            alike.setdefault((node["state"], node["detail"]), []).append(node["name"])
        for (state, detail), names in sorted(alike.items()):
            nodes = ": ".join(filter(None, (some_of(names, _NAMED), detail)))
            rows.append([wave["name"], ago(wave["opened_at"]), state, nodes])
    return rows


def _print_leftovers(leftovers: Json) -> None:
    if leftovers:
        output.print_text("Going back did not undo these:", "yellow")
        rows = ([it["resource"], it["why"], some_of(it["nodes"], _NAMED)] for it in leftovers)
        output.print_table(["resource", "why", "nodes"], rows)
    else:
        output.print_text("The reports show no change that going back left in place.")
    output.print_text("Whatever a service or a package's scripts did in the meantime stays done.")
