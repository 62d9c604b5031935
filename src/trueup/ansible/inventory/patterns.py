"""Host patterns such as `web:&prod:!web3`, and ranges such as `web[01:20]`."""

import fnmatch
import itertools
import re
import string
from collections.abc import Collection, Iterator, Mapping

from trueup.model.diagnostics import LimitError, TrueupError

LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
MAX_HOSTS = 100_000
_LONGEST_NAME = 1000
_IPV6 = r"(?i)(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|(?=.*::)[0-9a-f:.]{2,45}"


def select(pattern: str | list[str], groups: Mapping[str, list[str]], hosts: Collection[str]) -> list[str]:
    terms = [
        term for each in ([pattern] if isinstance(pattern, str) else pattern) for term in _terms(each, hosts)
    ]
    wanted = [term for term in terms if term[0] not in "&!"] or ["all"] * bool(terms)
    # Only here does a host win over a group of the same name, as in Ansible.
    found = ([term] if term in hosts else _matching(term, groups, hosts) for term in wanted)
    chosen = list(dict.fromkeys(itertools.chain.from_iterable(found)))
    for term in terms:
        if term in ("&", "!"):
            raise TrueupError(f"in a host pattern, a name must follow '{term}' directly")
        if term[0] in "&!":
            named = set(_matching(term[1:], groups, hosts, excluding=term[0] == "!"))
            chosen = [name for name in chosen if (name in named) == (term[0] == "&")]
    return chosen


def _terms(pattern: str, hosts: Collection[str]) -> Iterator[str]:
    has_commas = "," in str(pattern)
    for part in filter(None, map(str.strip, str(pattern).split(","))):
        name = part.lstrip("&!")
        if part.startswith("@"):
            with open(part[1:], encoding="utf-8-sig") as file:
                yield from filter(None, map(str.strip, file))
        elif name in hosts or re.fullmatch(_IPV6, name) or (has_commas and name.startswith("~")):
            yield part  # any colons are its own
        else:
            terms = re.findall(r"(?:\[[^\[\]]*\]|[^\s:])+", part)
            if has_commas and terms[1:]:  # Ansible would take them for one name, which no host has
                raise TrueupError(f"a host pattern with commas needs them between all its terms: {part!r}")
            yield from terms


def _matching(
    term: str, groups: Mapping[str, list[str]], hosts: Collection[str], *, excluding: bool = False
) -> list[str]:
    if len(term) > _LONGEST_NAME:
        raise LimitError(f"a term of a host pattern may have {_LONGEST_NAME:,} characters")
    if term in groups:
        return groups[term]
    if term in hosts:
        return [term]
    if term in LOCAL_NAMES:
        return [next((name for name in LOCAL_NAMES if name in hosts), term)]
    if term[:1] != "~" and (subscript := re.fullmatch(r"(.+)\[(-?\d+)(?:([:-])(\d*))?\]", term)):
        whole, first = _matching(subscript[1], groups, hosts), int(subscript[2])
        if subscript[3] and first < 0:
            raise TrueupError(f"the range in the host pattern {term!r} cannot begin below 0")
        if excluding and whole and not subscript[3] and not -len(whole) <= first < len(whole):
            raise TrueupError(f"there is no host {term} to leave out")
        last = int(subscript[4] or -1) if subscript[3] else first
        return whole[first : last + 1 or None]
    try:
        matches = re.compile(term[1:] if term[:1] == "~" else fnmatch.translate(term)).match
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise TrueupError(f"the host pattern {term!r} is not a regular expression: {error}") from None
    in_groups = [name for group, members in groups.items() if matches(group) for name in members]
    return [*in_groups, *filter(matches, hosts)]


def hosts_and_port(text: str) -> tuple[list[str], int | None]:
    """Reads `web[1:3].example.org:2222`, or `[::1]:2222`."""
    if len(text) > _LONGEST_NAME:
        raise LimitError(f"a host's name may have {_LONGEST_NAME:,} characters")
    if bracketed := re.fullmatch(r"\[([0-9a-fA-F]*:[0-9a-fA-F:.]*:[0-9a-fA-F.]*)\]:(\d+)", text):
        return [bracketed[1]], int(bracketed[2])
    with_port = re.fullmatch(r"((?:[^:\[\]]|\[[^\]]*\])+):(\d+)", text)
    name, port = (with_port[1], int(with_port[2])) if with_port else (str(text), None)
    choices, count = [], 1
    for index, part in enumerate(re.split(r"\[([^\]]*)\]", name)):
        choices.append(_range(part) if index % 2 else [part])
        if not choices[-1]:
            raise TrueupError(f"the range [{part}] ends before it begins")
        if (count := count * len(choices[-1])) > MAX_HOSTS:
            raise LimitError(f"{name} stands for more than {MAX_HOSTS:,} hosts")
    return ["".join(each) for each in itertools.product(*choices)], port


def _range(text: str) -> list[str]:
    bounds = re.fullmatch(r"(\d*):(\d+)(?::([1-9]\d*))?|([a-zA-Z]):([a-zA-Z])(?::([1-9]\d*))?", text)
    if bounds is None:
        raise TrueupError(f"[{text}] is not a range such as [1:9], [01:20:2] or [a:f]")
    if bounds[4]:
        letters = string.ascii_letters
        return list(letters[letters.index(bounds[4]) : letters.index(bounds[5]) + 1 : int(bounds[6] or 1)])
    width = len(bounds[1]) if bounds[1].startswith("0") else 0
    numbers = range(int(bounds[1] or 0), int(bounds[2]) + 1, int(bounds[3] or 1))
    return [str(number).zfill(width) for number in numbers[: MAX_HOSTS + 1]]
