import pytest

from trueup.model.values import Sensitive, holds_secret
from trueup.puppet.types.conversions import new
from trueup.puppet.types.parser import parse_type
from trueup.puppet.types.values import Regexp
from trueup.puppet.types.wire import to_catalog

LOGIN = parse_type("Object[{name => 'Login', attributes => {password => Sensitive}}]")


@pytest.mark.parametrize("value", [{Regexp("a"): Sensitive("hunter2")}, new(LOGIN, [Sensitive("hunter2")])])
def test_a_secret_inside_a_rich_value_is_still_known_and_hidden(value):
    sent = to_catalog(value)
    assert holds_secret(sent)
    assert "hunter2" not in f"{sent} {sent!r}"
