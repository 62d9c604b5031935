import pytest

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.durations import format_duration, parse_duration


def test_an_error_shows_its_line_with_a_caret():
    error = TrueupError("bad", Location("a.pp", 12, 3, 4), hint="mend it", source_line="\t word here\r\n")
    error.callers.append(Location("site.pp", 1))
    assert error.diagnostic.render().splitlines() == [
        "a.pp:12:3: bad",
        "  12 | \t word here",
        "     | \t ^^^^",
        "  called from site.pp:1",
        "  hint: mend it",
    ]


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("30m", 1800), (" 1.5h ", 5400), ("7d", 604800)])
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "m", "-1s", "inf", "nan", "3 weeks"])
def test_what_is_no_duration(text):
    with pytest.raises(ValueError):
        parse_duration(text)


def test_a_duration_prints_in_its_largest_unit():
    assert [format_duration(seconds) for seconds in (0.2, 200, 90_000)] == ["0s", "3m", "1d"]
