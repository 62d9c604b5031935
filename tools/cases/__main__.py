"""python -m tools.cases record|check [FILE...]"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from tools.cases.files import case_files, read_cases, write_cases


def record(paths: list[Path], again: bool) -> int:
    """Writes real Puppet's answers into the files, and prints its reason for each new refusal."""
    from tools.cases.reference import ask_puppet

    by_path = {path: read_cases(path) for path in paths}
    wanted = [case for cases in by_path.values() for case in cases if again or not case.answer]
    for case, (answer, message) in zip(wanted, ask_puppet(wanted), strict=True):
        if message and answer != case.answer:
            print(f"{case.name}\n    {message}")
        case.answer = answer
    for path, cases in by_path.items():
        write_cases(path, cases)
    print(f"recorded {len(wanted)} cases")
    return 0


def check(paths: list[Path]) -> int:
    from tools.cases.ours import disagreements

    cases = [case for path in paths for case in read_cases(path)]
    with tempfile.TemporaryDirectory() as folder:
        found = list(disagreements(cases, Path(folder)))
    print(*found, f"{len(cases) - len(found)}/{len(cases)} cases agree", sep="\n")
    return 1 if found else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.cases")
    parser.add_argument("action", choices=["record", "check"])
    parser.add_argument("files", nargs="*", type=Path, help="by default, all case files")
    parser.add_argument("--again", action="store_true", help="also record the cases that have an answer")
    args = parser.parse_args()
    paths = args.files or case_files()
    return record(paths, args.again) if args.action == "record" else check(paths)


if __name__ == "__main__":
    sys.exit(main())
