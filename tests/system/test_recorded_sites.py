"""The answers in tests/puppet/sites are still real Puppet's."""

import pytest

from tests.puppet.recorded_sites import SITES, ask_puppet, cases


@pytest.mark.parametrize("site", SITES, ids=lambda site: site.stem)
def test_real_puppet_gives_the_recorded_answers(site):
    assert [answer for answer, _ in ask_puppet(site)] == [case.answer for case in cases(site)]
