"""Checks the text of a heredoc such as `@(END:json)`."""

import base64
import json
import re

from trueup.model.diagnostics import TrueupError
from trueup.puppet.syntax.checks import check
from trueup.puppet.syntax.parser import parse_manifest, parse_template
from trueup.puppet.syntax.source import ParseError, Source


def check_syntax(syntax: str, text: str) -> None:
    language = syntax.rpartition("+")[2]
    try:
        if language == "json":
            json.loads(text)
        elif language == "base64":
            base64.b64decode(re.sub(r"\s", "", text), validate=True)
        elif language in ("pp", "epp"):
            source = Source(text, "heredoc")
            check(source, parse_manifest(source) if language == "pp" else parse_template(source))
    except (ValueError, ParseError) as error:
        raise TrueupError(f"the heredoc is not valid {language}: {error}") from error
