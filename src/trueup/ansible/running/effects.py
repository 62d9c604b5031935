"""What a finished task leaves behind: variables, facts, new hosts and groups, and notified handlers."""

from collections.abc import Iterator

from trueup.ansible.inventory.hosts import Inventory
from trueup.ansible.playbook.model import Play, Task
from trueup.ansible.running.hosts import Fleet, Host
from trueup.ansible.running.results import Done, status_of
from trueup.ansible.running.scopes import Scopes
from trueup.ansible.templating.undefined import UndefinedVariable
from trueup.ansible.values import as_list, is_template
from trueup.model.diagnostics import TrueupError


def keep_variables(task: Task, done: Done, host: Host, fleet: Fleet) -> None:
    for attempt in () if done.result.get("failed") else done.attempts:
        facts = attempt.result.get("ansible_facts")
        if isinstance(facts, dict):
            owner = fleet.host(attempt.delegate) if attempt.delegate and attempt.facts_to_delegate else host
            if task.action == "set_fact":
                owner.assigned = {**owner.assigned, **facts}
            elif task.action == "include_vars":
                owner.included = {**owner.included, **facts}
            else:
                owner.learn(facts)
    if "register" in task.own:
        host.assigned = {**host.assigned, task.own["register"]: done.result}


def extend_inventory(task: Task, done: Done, host: Host, inventory: Inventory) -> None:
    """Only the controller's own actions may: a module's result with the same keys means nothing."""
    for result in (each.result for each in done.attempts if status_of(each.result) in ("ok", "changed")):
        if task.action == "add_host":
            added = result["add_host"]
            for group in added["groups"] or ["ungrouped"]:
                inventory.add_host(added["host_name"], group, added["host_vars"])
        elif task.action == "group_by":
            inventory.add_host(host.name, result["add_group"])
            for parent in result["parent_groups"]:
                inventory.add_child(parent, result["add_group"])


def handlers_for(name: str, notifier: Task, host: Host, play: Play, scopes: Scopes) -> list[object]:
    """The keys of the handler with the name, and of all that listen to it. Of namesakes, the last counts."""
    named, listening = [], {}
    for key, handler in play.handlers.items():
        if name in _names(handler, host, scopes):
            named.append(key)
        if name in as_list(handler.context.keywords.get("listen")):
            listening[str(handler.name or key)] = key
    if not (named or listening):
        raise TrueupError(f"there is no handler '{name}'", notifier.location)
    return [*named[-1:], *listening.values()]


def _names(handler: Task, host: Host, scopes: Scopes) -> Iterator[str]:
    try:
        name = (
            scopes.templar(handler.context, host).render(handler.name)
            if is_template(handler.name)
            else handler.name
        )
    except UndefinedVariable:
        return
    yield str(name)
    for role in handler.context.roles[:1]:
        yield from (f"{role.name} : {name}", f"{role.name.rpartition('.')[2]} : {name}")
