"""The routes as the routers themselves list them, so that a test of every route covers a new one too."""

import re
from unittest.mock import MagicMock

PLACES = {"node": "victim", "kind": "md5", "sum": "00"}


def routes(make):
    parts = MagicMock()  # has every service
    parts.settings.services.__contains__.return_value = True
    return [
        (route.method.replace("*", "PUT"), route.resource.canonical) for route in make(parts).router.routes()
    ]


def url(path, anything="x"):
    return re.sub(r"\{(\w+)\}", lambda place: PLACES.get(place[1], anything), path)
