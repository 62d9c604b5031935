"""`trueup.api` is a promise. api.txt may grow, along with the manual, but loses nothing."""

import inspect
import re
from pathlib import Path

from trueup import api
from trueup.resources.promised import Neighbours

PROJECT = Path(__file__).parent.parent
EXPORTED = {**{name: getattr(api, name) for name in api.__all__}, "Neighbours": Neighbours}
# Fields that only an object has, and its class does not.
SAMPLES = {
    "Resource": type("Sample", (api.Resource,), {})("", {}),
    "Provider": api.Provider(None),
    "Kind": api.Text,
    "Namevar": api.Namevar(api.Text, ""),
    "Parameter": api.Parameter(api.Text, ""),
    "Property": api.Property(api.Text, ""),
    "TrueupError": api.TrueupError(""),
}


def members_of(name, exported):
    """Less what it inherits from Python, or from another exported class."""
    if not isinstance(exported, type):
        return []
    inherited = {*dir(Exception), *dir(tuple)}.union(
        *(dir(base) for base in exported.__mro__[1:] if base.__name__ in EXPORTED)
    )
    return [each for each in dir(SAMPLES.get(name, exported)) if each[0] != "_" and each not in inherited]


def parameters_of(thing):
    if not callable(thing) or getattr(thing, "_is_protocol", False):
        return ""
    signature = inspect.signature(thing)
    plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    shown = signature.replace(
        parameters=[p for p in plain if p.name != "self"], return_annotation=signature.empty
    )
    return re.sub(r"<built-in function (\w+)>", r"\1", str(shown))


def surface():
    for name, exported in EXPORTED.items():
        yield name + parameters_of(exported)
        for member in members_of(name, exported):
            yield f"{name}.{member}{parameters_of(getattr(exported, member, None))}"


def test_the_api_is_what_was_promised():
    assert list(surface()) == (PROJECT / "tests/api.txt").read_text().splitlines()
    assert not hasattr(api, "Engine")


def test_all_of_it_is_in_the_manual():
    pages = "".join(
        (PROJECT / f"docs/{name}.md").read_text() for name in ("extending", "extending-functions")
    )
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", pages))))
    names = {re.match(r"(\w+\.)?(\w+)", line)[2] for line in surface()}
    assert names - words == {"Neighbours"}  # which has no name outside `context.neighbours`
