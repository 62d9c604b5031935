from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.resources.types.package.versions import (
    compare_debian,
    compare_gem,
    compare_pip,
    compare_rpm,
    satisfies,
)

ASCENDING = {
    compare_debian: "1~~ 1~~a 1~ 1 1-0.1 1-1~b 1-1 1-1+b1 1a 1+ 1.0 1.2 1.10 1.10-2-1 1:0 10:0",
    compare_rpm: "1~rc1 1 1^git1 1a 1.0 1.0.1 1.2 1.10-1.el9 1.10-1.el9_2 1.10-2",
    compare_gem: "1.0.a 1.0.b1 1.0-x 1.0 1.0.1 1.2 1.10",
    compare_pip: "abc123 1.0.dev1 1.0a1.dev1 1.0a1 1.0b2 1.0rc1 1.0 1.0.post1.dev1 1.0.post1 1.0.1 1.10 1!0",
}


@pytest.mark.parametrize("compare", ASCENDING)
def test_order(compare):
    for older, newer in combinations(ASCENDING[compare].split(), 2):
        assert (older, newer, compare(older, newer), compare(newer, older)) == (older, newer, -1, 1)


@pytest.mark.parametrize("compare", [compare_debian, compare_gem, compare_pip])
@settings(max_examples=80)
@given(left=st.text("019.-~:a+é²", max_size=8), right=st.text("019.-~:a+", max_size=8))
def test_any_text_can_be_compared(compare, left, right):
    assert (compare(left, left), compare(left, right)) == (0, -compare(right, left))


@pytest.mark.parametrize(
    ("compare", "version", "requirement", "expected"),
    [
        (compare_debian, "0:1.02", "1.2", True),
        (compare_debian, "1.2-1", "1.2", False),
        (compare_debian, "1.2-1", "1.2*", True),
        (compare_debian, "1.3-1", "1.2*", False),
        (compare_debian, "1.5", ">=1.2 <2", True),
        (compare_debian, "2", ">=1.2 <2", False),
        (compare_rpm, "3:1.2-3.el9", "1.2", True),
        (compare_rpm, "1.2-3.el9", "1.2-4", False),
        (compare_rpm, "1.2-3", "1:1.2-3", False),
        (compare_rpm, "1.2-3", "0:1.2-3", True),
        (compare_pip, "1.2.0", "v1.2", True),
        (compare_pip, "1.2", ">1,!=1.2", False),
        (compare_gem, "1.9", "~> 1.2", True),
        (compare_gem, "2.0.a", "~> 1.2", False),
        (compare_gem, "1.3.0", "~> 1.2.0, >= 1.2.3", False),
        (compare_gem, "1", ">=", False),
    ],
)
def test_requirements(compare, version, requirement, expected):
    assert satisfies(version, requirement, compare) == expected
