"""Addresses within the console."""

from urllib.parse import quote, urlencode


def link(*path: str, **query: object) -> str:
    """Every part is escaped, so nothing that a node sent can lead elsewhere. Empty values are left out."""
    target = "/" + "/".join(quote(part, safe="", errors="backslashreplace") for part in path if part)
    given = {name: value for name, value in query.items() if value}
    return f"{target}?{urlencode(given, errors='backslashreplace')}" if given else target
