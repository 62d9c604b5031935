"""The answers recorded in tests/ruby/cases are the ones that real Ruby gives."""

import pytest

from tools.record_ruby_cases import CASES, read_cases, real_answers


@pytest.mark.parametrize("path", sorted(CASES.glob("*.rb")), ids=lambda path: path.stem)
def test_recorded_answers_are_real_rubys(path):
    cases = read_cases(path)
    assert [case.answer for case in cases] == real_answers(cases)
