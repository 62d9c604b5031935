import pytest

from trueup.model.values import Sensitive
from trueup.puppet.types.aliases import Alias
from trueup.puppet.types.mismatch import describe_mismatch
from trueup.puppet.types.parser import parse_type
from trueup.puppet.types.values import Regexp

PORT = Alias("Port", lambda: parse_type("Integer[1, 65535]"))


@pytest.mark.parametrize(
    ("expected", "value", "message"),
    [
        ("Integer", "1", "expects an Integer value, got String"),
        ("Optional[Boolean]", [], "expects an Optional[Boolean] value, got Array"),
        ("Port", 0, "expects a Port (Integer[1, 65535]) value, got Integer 0"),
        ("Enum[a, b]", "c", "expects an Enum['a', 'b'] value, got 'c'"),
        ("String[8]", "hunter2", "expects a String[8] value, got a String of length 7"),
        ("String", Sensitive("hunter2"), "expects a String value, got Sensitive[String]"),
        ("String", Sensitive(["hunter2", "abc"]), "expects a String value, got Sensitive[Array]"),
        ("String", Sensitive(Regexp("hunter2")), "expects a String value, got Sensitive[Regexp]"),
        ("String", Sensitive(parse_type("Enum[hunter2]")), "expects a String value, got Sensitive[Type]"),
        ("Sensitive[Integer]", Sensitive(True), "expects a Sensitive[Integer] value, got Sensitive[Boolean]"),
        ("Array[Any, 1]", [], "expects at least 1 item, got 0"),
        ("Tuple[String, Integer]", ["a", 1, 2], "expects 2 items, got 3"),
        ("Struct[a => Integer]", {}, "lacks the key 'a'"),
        ("Struct[a => Integer]", {"a": 1, "b": 2}, "has the unknown key 'b'"),
        ("Hash[String, Any]", {1: 2}, "has a key that expects a String value, got Integer"),
        (
            "Optional[Hash[String, Struct[ports => Array[Integer]]]]",
            {"web": {"ports": [80, "x"]}},
            "at ['web']['ports'][1] expects an Integer value, got String",
        ),
    ],
)
def test_it_says_where_and_how_a_value_does_not_fit(expected, value, message):
    assert describe_mismatch(parse_type(expected, {"Port": PORT}.get), value) == message
