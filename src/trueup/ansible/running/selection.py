"""Which tasks run, by their tags, and which hosts go together, by `order` and `serial`."""

import fnmatch
import random
from collections.abc import Collection, Iterator

from trueup.ansible.running.hosts import Host
from trueup.ansible.values import as_list, as_number, place_of
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value


class TaskSelection:
    def __init__(self, wanted: Collection[str], unwanted: Collection[str], start_at: str | None) -> None:
        self._wanted = set(wanted) or {"all"}
        self._unwanted = set(unwanted)
        self.start_at = start_at  # until that task has been reached

    def has_tags(self, tags: set[str]) -> bool:
        kinds = tags | {"tagged" if tags else "untagged", "all"}
        if "always" not in tags and not self._wanted & (tags if "never" in tags else kinds):
            return False
        return not self._unwanted & (kinds - {"all"} if "always" in tags else kinds)

    def has_begun(self, *names: str) -> bool:
        if self.start_at and any(
            name == self.start_at or fnmatch.fnmatch(name, self.start_at) for name in names
        ):
            self.start_at = None
        return self.start_at is None


def in_order(names: list[str], order: Value) -> list[str]:
    orders = {
        "inventory": names,
        "reverse_inventory": names[::-1],
        "sorted": sorted(names),
        "reverse_sorted": sorted(names, reverse=True),
        "shuffle": random.sample(names, len(names)),
    }
    if str(order) not in orders:
        raise TrueupError(f"'order' should be one of {', '.join(orders)}", place_of(order))
    return orders[order]


def batches(hosts: list[Host], serial: Value) -> Iterator[list[Host]]:
    """Of several sizes, the last repeats."""
    sizes, start = [_size(each, len(hosts)) for each in as_list(serial)] or [len(hosts)], 0
    while start < len(hosts):
        size = sizes.pop(0) if len(sizes) > 1 else sizes[0]
        yield hosts[start : start + size]
        start += size


def _size(written: Value, total: int) -> int:
    if str(written).endswith("%"):
        return max(1, int(as_number(written[:-1], "'serial'") * total / 100))
    size = int(as_number(written, "'serial'"))
    return size if size > 0 else total
