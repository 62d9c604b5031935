"""Runs inside a host: `tamper.py files FOLDER COUNT ROUNDS GAP` or `tamper.py unit NAME ROUNDS`.

Prints, as JSON, the milliseconds from each tampering to its repair.
"""

import ctypes
import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path

PATIENCE = 20.0
CLOSE_WRITE_OR_MOVED_TO = 0x88


def files(folder: str, count: str, rounds: str, gap: str) -> list[float]:
    libc = ctypes.CDLL(None)
    events = libc.inotify_init()
    libc.inotify_add_watch(events, folder.encode(), CLOSE_WRITE_OR_MOVED_TO)
    times = []
    for number in range(int(rounds)):
        path = Path(folder, str(number % int(count)))
        right = path.read_bytes()
        started = time.perf_counter()
        path.write_text(f"tampered at {started}\n")
        # Sleeping on events, because polling would take a core from the program that is measured.
        while path.read_bytes() != right:
            if not select.select([events], [], [], PATIENCE)[0]:
                sys.exit(f"{path} was not repaired")
            os.read(events, 1 << 16)
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(float(gap))
    return times


def unit(name: str, rounds: str) -> list[float]:
    def moment(event: str) -> int:
        return int(subprocess.check_output(["systemctl", "show", "-P", f"{event}TimestampMonotonic", name]))

    times = []
    for _ in range(int(rounds)):
        subprocess.run(["systemctl", "stop", name], check=True)
        time.sleep(1.5)
        times.append((moment("ActiveEnter") - moment("InactiveEnter")) / 1000)
    if min(times) < 0:
        sys.exit(f"{name} was not started again")
    return times


if __name__ == "__main__":
    print(json.dumps({"files": files, "unit": unit}[sys.argv[1]](*sys.argv[2:])))
