"""Writes docs/reference/openapi.json from the API's declarations: `python -m tools.api_reference`."""

import json

from tools.testbed import PROJECT
from trueup.server.web.api import openapi

if __name__ == "__main__":
    (PROJECT / "docs/reference/openapi.json").write_text(json.dumps(openapi.describe(), indent=1) + "\n")
