"""The options of a regular expression, with Ruby's numbers and letters."""

IGNORECASE, EXTENDED, MULTILINE = 1, 2, 4
OPTION_LETTERS = {"m": MULTILINE, "i": IGNORECASE, "x": EXTENDED}
