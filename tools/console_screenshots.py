"""Photographs the console on an invented fleet: `python -m tools.console_screenshots`.

It writes docs/console.png. With --all DIR, it writes every page there, in light, in dark and on a phone.
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from tools import browser, invented_fleet
from tools.testbed import PROJECT
from trueup.operations.local_fleet import LocalFleet

_DESKTOP, _PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 800}
_WALL = ("dark", {"width": 1920, "height": 1080})
_LOOKS = {"light": ("light", _DESKTOP), "dark": ("dark", _DESKTOP), "phone": ("light", _PHONE)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="DIR")
    folder = parser.parse_args().all
    with (
        tempfile.TemporaryDirectory() as root,
        LocalFleet(Path(root)) as processes,
        browser.chromium() as chromium,
    ):
        server, _, pages = invented_fleet.start(processes, Path(root), size=412, runs=48)
        token = server.api("PUT", "operators", "platform-lead", role="admin")["token"]
        for look, (scheme, size) in _LOOKS.items() if folder else [("wall", _WALL)]:
            page = browser.open_console(chromium, server, color_scheme=scheme, viewport=size)
            page.goto("/login")
            if folder:
                page.screenshot(path=folder / f"login-{look}.png")
            browser.sign_in(page, token)
            for name, address in pages.items() if folder else [("overview", "/")]:
                page.goto(address)
                page.screenshot(
                    path=folder / f"{name}-{look}.png" if folder else PROJECT / "docs/console.png",
                    full_page=True,
                )


if __name__ == "__main__":
    main()
