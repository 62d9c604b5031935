"""The items of `loop` and `with_*`, as the variables that each gives."""

from collections.abc import Iterator

from trueup.ansible.playbook.model import Task
from trueup.ansible.templating import lookups
from trueup.ansible.templating.templar import Templar, template_error
from trueup.ansible.templating.undefined import settled
from trueup.ansible.values import Variables, as_flag, as_list, check_variable_name, kind_of, place_of
from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value

_FIRST_FOUND_FOLDERS = {"template": "templates", "include_vars": "vars", "include_tasks": "tasks"}


def loop_items(task: Task, templar: Templar) -> list[Value]:
    written = task.own["loop"]
    if task.lookup is None:
        items = templar.render(written)
        if not isinstance(items, list):
            raise TrueupError(f"'loop' needs a list, not {kind_of(items)}", place_of(written))
        return items
    templar.shared.plugins.refuse("lookup", task.lookup)
    lookup = lookups.named(task.lookup)
    try:
        if lookup is lookups.first_found:
            kind = _FIRST_FOUND_FOLDERS.get(task.action, "files")
            return lookup(templar, as_list(templar.lazily(written)), kind=kind)
        terms = templar.render(written)
        return list(settled(lookup(templar, [None] if terms is None and written else as_list(terms))))
    except Exception as error:
        raise template_error(error, place_of(written) or task.location or Location("")) from error


def item_variables(items: list[Value], control: Variables, templar: Templar) -> Iterator[Variables]:
    name = check_variable_name(templar.render(control.get("loop_var", "item")))
    counter = templar.render(control.get("index_var"))
    extended = as_flag(templar.render(control.get("extended")), "'extended'")
    with_all = as_flag(templar.render(control.get("extended_allitems", True)), "'extended_allitems'")
    for index, item in enumerate(items):
        variables = {name: item, "ansible_loop_var": name}
        if counter:
            variables |= {check_variable_name(counter): index, "ansible_index_var": counter}
        if extended:
            variables["ansible_loop"] = _position(items, index) | ({"allitems": items} if with_all else {})
        yield variables


def _position(items: list[Value], index: int) -> dict[str, Value]:
    left = len(items) - index
    position = {
        "index": index + 1,
        "index0": index,
        "revindex": left,
        "revindex0": left - 1,
        "length": len(items),
    }
    neighbours = {"previtem": items[index - 1]} if index else {}
    neighbours |= {"nextitem": items[index + 1]} if left > 1 else {}
    return {**position, **neighbours, "first": index == 0, "last": left == 1}
