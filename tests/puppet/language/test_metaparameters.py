"""A `noop` or `schedule` that Puppet does not hand down to a container's members."""

import pytest

from tests.puppet.site_builder import Site

DEFINITIONS = """
class plain { notify { plain: } }
class passing($noop = false) { notify { passing: noop => $noop } }
class backup($schedule = never) { notify { backup: message => $schedule } }
define site { notify { $title: } }
"""


@pytest.mark.parametrize(
    ("code", "lost"),
    [
        ("class { plain: noop => true }", ["'noop' on Class[Plain]"]),
        ("class { plain: schedule => never }", ["'schedule' on Class[Plain]"]),
        ("stage { pre: noop => true } class { plain: stage => pre }", ["'noop' on Stage[pre]"]),
        ("class web { site { a: noop => true } } include web", ["'noop' on Site[a]"]),
        ("site { a: noop => true }", []),
        ("class { plain: noop => false }", []),
        ("class { passing: noop => true }", []),
        ("class { backup: schedule => '@daily' }", []),
    ],
)
def test_a_restraint_without_effect_is_warned_of(tmp_path, code, lost):
    result = Site(tmp_path).compile(DEFINITIONS + code)
    assert [entry.message.partition(" has no effect")[0] for entry in result.messages] == [
        f"as in Puppet, {each}" for each in lost
    ]
