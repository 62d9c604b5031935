"""The answers in tests/puppet/cases are those of real Puppet."""

from tools.cases.files import case_files, read_cases
from tools.cases.reference import ask_puppet


def test_real_puppet_gives_every_recorded_answer():
    cases = [case for path in case_files() for case in read_cases(path)]
    assert len(cases) > 1500
    answers = [(case.name, answer) for case, (answer, _) in zip(cases, ask_puppet(cases), strict=True)]
    assert answers == [(case.name, case.answer) for case in cases]
