"""Where a server listens."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import urlsplit

DEFAULT_PORT = 8140


class Address(NamedTuple):
    host: str
    port: int = DEFAULT_PORT

    @classmethod
    def parse(cls, text: str) -> Address:
        """`HOST`, `HOST:PORT` or `[IPV6]:PORT`, with or without `https://`. Raises ValueError."""
        parts = urlsplit("//" + text.strip().removeprefix("https://").removesuffix("/"))
        if not parts.hostname or parts.path or parts.query or parts.username or " " in parts.netloc:
            raise ValueError(f"{text!r} is not HOST or HOST:PORT")
        return cls(parts.hostname, parts.port or DEFAULT_PORT)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
