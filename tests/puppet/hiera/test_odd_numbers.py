"""YAML has NaN and Infinity, which JSON lacks. Puppet 8 also refuses to send a catalog that holds one."""

import pytest

from tests.puppet.site_builder import Site
from trueup.model.diagnostics import TrueupError


def site_with(root, value):
    return Site(root, {"hiera.yaml": "version: 5", "data/common.yaml": f"limit: {value}"})


@pytest.mark.parametrize("value", [".nan", ".inf", "[1, -.inf]", "{most: .inf}"])
def test_such_a_number_is_refused_at_its_resource(tmp_path, value):
    with pytest.raises(TrueupError, match=r"site\.pp:2.*NaN and Infinity cannot be put in a catalog"):
        site_with(tmp_path, value).compile("\nnotify { a: message => lookup(limit) }")


def test_code_may_still_use_one(tmp_path):
    assert site_with(tmp_path, "[.nan, -.inf]").evaluate('"${lookup(limit)}"') == "[NaN, -Infinity]"
