"""The keywords that each part of a playbook may have."""

from collections.abc import Collection, Iterable

from trueup.ansible.values import place_of
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A task has its parent's value for these unless it gives its own.
INHERITED = _words(
    """any_errors_fatal become become_exe become_flags become_method become_user check_mode collections
    connection debugger delegate_facts delegate_to diff ignore_errors ignore_unreachable listen no_log notify
    port remote_user run_once throttle timeout"""
)
_EVERYWHERE = (INHERITED - {"listen", "notify"}) | _words("environment module_defaults name tags vars when")

OWN = _words("async changed_when delay failed_when loop loop_control poll register retries until")
TASK = _EVERYWHERE | OWN | _words("action args local_action notify")
INCLUDE = _words(
    """action args collections debugger ignore_errors listen loop loop_control name no_log register run_once
    tags timeout vars when"""
)
APPLY = _EVERYWHERE | {"notify"}
BLOCK = APPLY | _words("always block rescue")
META = _words("allow_duplicates argument_specs collections dependencies galaxy_info")
IDLE_IN_META = _EVERYWHERE - _words("delegate_facts delegate_to tags when")
ROLE = _EVERYWHERE | {"role"}
PLAY = (_EVERYWHERE - _words("delegate_facts delegate_to when")) | _words(
    """fact_path force_handlers gather_facts gather_subset gather_timeout handlers hosts max_fail_percentage
    order post_tasks pre_tasks roles serial strategy tasks user vars_files vars_prompt"""
)
LOOP_CONTROL = _words("break_when extended extended_allitems index_var label loop_var pause")

SPANNING_HOSTS = _words(
    "add_host delegate_facts delegate_to fetch local_action max_fail_percentage run_once serial"
)


def check(given: Iterable[Value], known: Collection[str], owner: str, noun: str = "keyword") -> None:
    for name in given:
        if name not in known:
            raise TrueupError(f"{owner} has no {noun} '{name}'", place_of(name), hint=suggestion(name, known))


def suggestion(name: Value, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(
        (f"did you mean '{word}'?" for word in get_close_matches(str(name), list(known), 1, 0.75)), None
    )
