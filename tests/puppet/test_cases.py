"""trueup gives the answers that real Puppet gave. See cases/README.md."""

import pytest

from tools.cases.answers import agrees
from tools.cases.files import case_files, read_cases
from tools.cases.ours import ask_trueup

CASES = [
    pytest.param(case, id=f"{path.stem}: {case.name[:70]}")
    for path in case_files()
    for case in read_cases(path)
]


@pytest.mark.parametrize("case", CASES)
def test_the_answer_is_puppets(case, tmp_path):
    answer, message = ask_trueup(case, tmp_path)
    if not agrees(case.answer, answer):
        assert answer == case.answer, message
