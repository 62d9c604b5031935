import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trueup.model.diagnostics import FormatError
from trueup.plan import grouping, rendering
from trueup.plan.document import FORMAT, Change, Detail, Group, Plan, Version
from trueup.plan.verdict import Verdict

RESTART = Change("Service[nginx]", "restarted")
NAMES = ["a.example.com", "b.example.com", "ab.example.com", "example", "certname"]


def edit(text):
    return Change("File[/etc/motd]", "changed", (Detail("content", diff=f"+{text}\n"),))


def plan_of(verdicts):
    versions = Version("production", "1" * 40), Version("222222", "2" * 40)
    return Plan("production", *versions, grouping.nodes_by_outcome(verdicts), grouping.groups(verdicts))


def test_each_difference_is_stated_once():
    verdicts = {
        "a": Verdict("changed", [edit("1"), RESTART]),
        "b": Verdict("changed", [edit("1"), RESTART]),
        "c": Verdict("changed", [edit("2"), RESTART]),
        "d.x": Verdict("broken", problem="no node definition matches d.x"),
        "e.x": Verdict("broken", problem="no node definition matches e.x"),
        "f": Verdict("unaffected"),
    }
    plan = plan_of(verdicts)
    assert plan.groups == [
        Group("broken", ["d.x", "e.x"], problem="no node definition matches <certname>"),
        Group("changed", ["a", "b", "c"], [RESTART]),
        Group("changed", ["a", "b"], [edit("1")]),
        Group("changed", ["c"], [edit("2")]),
    ]
    assert list(rendering.text_lines(plan))[-1] == "2 nodes would fail, 3 would change, 1 unaffected."
    assert Plan.from_wire(json.loads(json.dumps(plan.to_wire()))).to_wire() == plan.to_wire()


def test_a_nodes_own_name_does_not_keep_it_apart():
    verdicts = {name: Verdict("changed", [edit(f"{name} {name[:-12]}")]) for name in NAMES[:3]}
    assert grouping.groups(verdicts) == [Group("changed", sorted(NAMES[:3]), [edit("<certname> <hostname>")])]


words = st.lists(st.sampled_from([*NAMES, "a", "b", " ", "<", ">", "<certname>", "OWN", "SHORT"]), max_size=4)


@given(st.lists(words, min_size=1, max_size=2), st.data())
def test_a_group_can_be_read_back_for_each_node(patterns, data):
    def filled(text, name, own, short):
        return text.replace(own, name).replace(short, name.partition(".")[0])

    texts = {
        name: filled("".join(data.draw(st.sampled_from(patterns))), name, "OWN", "SHORT") for name in NAMES
    }
    found = grouping.groups({name: Verdict("changed", [edit(text)]) for name, text in texts.items()})
    assert sorted(name for group in found for name in group.nodes) == sorted(NAMES)
    for group in found:
        shown = group.changes[0].details[0].diff[1:-1]
        assert all(
            texts[name] in (shown, filled(shown, name, "<certname>", "<hostname>")) for name in group.nodes
        )


def test_markdown_keeps_text_as_text_and_fits_a_comment():
    hostile = "```\n@everyone <img src=x>\n````\n# heading " + "x" * 3000
    plan = plan_of(
        {f"n{n}": Verdict("broken", [edit(f"{n}:{hostile}")], f"{n}:{hostile}") for n in range(90)}
    )
    text = rendering.markdown(plan)
    outside = re.sub(r"(?ms)^(`{3,})diff\n.*?^\1$", "", text)
    assert len(text) <= rendering.MAX_MARKDOWN_CHARACTERS
    assert "@everyone" in text
    assert not re.search("everyone|img|heading|n1", outside)
    assert "more groups do not fit" in outside


def test_what_does_not_fit_is_still_counted(monkeypatch):
    monkeypatch.setattr(grouping, "MAX_CHARACTERS", 300)
    first, rest = grouping.groups({name: Verdict("changed", [edit(name * 100)]) for name in "abc"})
    assert (first.nodes, rest.nodes, rest.outcome) == (["a"], ["b", "c"], "changed")


def test_a_newer_plan_is_refused():
    with pytest.raises(FormatError, match="newer"):
        Plan.from_wire({"format": FORMAT + 1})
