"""What the value classes refuse: sizes that would exhaust the machine, and what they do not implement."""

import pytest

from trueup.model.diagnostics import LimitError, UnsupportedError
from trueup.ruby.core import iteration
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.runtime import Limits
from trueup.ruby.sources import CodeCache
from trueup.ruby.world import World

SMALL = Limits(steps=30_000, size=100_000)


class StillWorld(World):
    """It is always noon in Berlin on 1 July 2024, and every look at the world is noted."""

    def __init__(self):
        self.seen = []

    def observe(self, kind, subject, read):
        self.seen.append(kind)
        return {"now": 1_719_828_000 * 10**9, "random_bytes": bytes(16)}[kind]

    def utc_offset(self, seconds):
        return (7200, "CEST") if 1_711_846_800 <= seconds < 1_729_990_800 else (3600, "CET")


def run(code, world=None):
    rt = Interpreter(CodeCache(), world or World(), limits=SMALL)
    return rt.inspect(rt.evaluate(f"\n{code}", "limits.rb"))


@pytest.mark.parametrize(
    "code",
    [
        "(1..10**12).to_a",
        "(1..10**12).map { 1 }",
        "(1..Float::INFINITY).to_a",
        "(1..).select { true }",
        "(1..10**12).step(2).to_a",
        "[1].cycle.to_a",
        "(1..40).to_a.permutation.to_a",
        "Array.new(10**12)",
        "[0] * 10**12",
        "a = []; a[10**12] = 1",
        "[].fill(0, 0, 10**12)",
        "a = [1] * 999; a.product(a, a, a)",
        "a = [1]; 60.times { a = [a, a] }; a.flatten",
        "a = [1]; 60.times { a = [a, a] }; a.inspect",
        "a = [1]; 60.times { a = [a, a] }; a.join",
        "a = [1]; loop { a.concat(a) }",
        "'a' * 10**12",
        "'a'.ljust(10**12)",
        "s = +'a'; loop { s << s }",
        "s = 'a'; loop { s = s.gsub('', s) }",
        "'%999999999999d' % 1",
        "Time.at(0).strftime('%999999999999Y')",
        "[].pack('x999999999999')",
        "10**10**10",
        "1 << 10**12",
        "n = 3; loop { n *= n }",
        "('9' * 5000).to_i",
        "'a'.crypt('$6$rounds=999999999$salt')",
    ],
)
def test_a_huge_value_ends_in_a_limit_that_cannot_be_rescued(code, monkeypatch):
    monkeypatch.setattr(iteration, "MAX_COLLECTED", 10_000)
    with pytest.raises(LimitError, match="limit") as raised:
        run(f"begin; {code}; rescue Exception; end")
    assert raised.value.location[:2] == ("limits.rb", 2)


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("{}.compare_by_identity", "Hash#compare_by_identity"),
        ("'a'.undump", "String#undump"),
        ("(-8) ** 0.5", "Complex"),
        ("'a'.encode('Shift_JIS')", "Shift_JIS"),
        ("'a'.encode('UTF-16LE').length", "UTF-16LE"),
        ("'a'.encode('ASCII', xml: :text)", ":xml"),
        ("['a'].pack('u')", "'u'"),
        ("require 'yaml'; [].to_yaml(version: [1, 1])", ":version"),
        ("[1, 2][(0..).step(2)]", "stepped range"),
        ("Time.parse('H11.04.05')", "layout of a date"),
        ("Date.new(1500).to_s", "Julian"),
    ],
)
def test_what_is_left_out_fails_by_name(code, named):
    with pytest.raises(UnsupportedError) as raised:
        run(code)
    assert named in raised.value.message
    assert raised.value.location[:2] == ("limits.rb", 2)


@pytest.mark.parametrize(
    ("code", "seen"),
    [
        ("Time.now", ["now"]),
        ("Date.today", ["now"]),
        ("rand(5); [1, 2].shuffle", ["random_bytes"]),
        ("Time.utc(2020).iso8601; Time.parse('2020-01-01')", []),
        ("srand(1); rand(5); srand; Random.new(2).rand", []),
    ],
)
def test_the_clock_and_chance_come_from_the_world_and_only_when_needed(code, seen):
    world = StillWorld()
    run(code, world)
    assert world.seen == seen


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("Time.now", "2024-07-01 12:00:00 +0200"),
        ("[Time.now.zone, Time.now.dst?, Time.local(2024).dst?]", '["CEST", true, false]'),
        ("Time.local(2024, 3, 31, 2, 30)", "2024-03-31 03:30:00 +0200"),
        ("Time.local(2024, 3, 31, 12)", "2024-03-31 12:00:00 +0200"),
        ("Time.local(2024, 10, 27, 2, 30)", "2024-10-27 02:30:00 +0100"),
    ],
)
def test_local_time_follows_the_zone_of_the_world(code, shown):
    assert run(code, StillWorld()) == shown
