"""The options of a regular expression, with Ruby's numbers and letters."""

IGNORECASE, EXTENDED, MULTILINE = 1, 2, 4
NO_ENCODING = 32  # /.../n, a pattern for bytes
OPTION_LETTERS = {"m": MULTILINE, "i": IGNORECASE, "x": EXTENDED}
