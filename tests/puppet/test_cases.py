"""trueup gives the answers that real Puppet gave. See cases/README.md."""

import pytest

from tools.cases.files import case_files, read_cases
from tools.cases.ours import disagreements


@pytest.mark.parametrize("path", case_files(), ids=lambda path: path.name)
def test_the_answers_are_puppets(path, tmp_path):
    cases = read_cases(path)
    found = list(disagreements(cases, tmp_path))
    assert cases
    assert not found, "\n".join(found)
