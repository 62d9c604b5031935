"""Run the benchmarks, and write their tables into docs/performance.md.

The page has a line `<!-- NAME [OPTIONS] -->` above each table, which says how that table is made.
As root, on a quiet machine, after `make testbed`: python -m benchmarks [NAME...]
"""

import argparse
import re
import subprocess
import sys

from tools.testbed import PROJECT

PAGE = PROJECT / "docs/performance.md"
TABLE = re.compile(r"^<!-- (?P<name>\w+)(?P<options>.*) -->\n(?:\|.*\n)*", re.MULTILINE)


def measure(name: str, options: str) -> str | None:
    command = [sys.executable, "-m", f"benchmarks.{name}", *options.split()]
    print(f"\n{name}{options}", flush=True)
    done = subprocess.run(command, cwd=PROJECT, stdout=subprocess.PIPE, text=True, check=False)
    print(done.stdout, end="", flush=True)
    return None if done.returncode else done.stdout


def with_table(page: str, name: str, table: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        return f"<!-- {name}{found['options']} -->\n{table}" if found["name"] == name else found[0]

    return TABLE.sub(replacement, page)


def main() -> None:
    listed = {found["name"]: found["options"] for found in TABLE.finditer(PAGE.read_text())}
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(listed)}")
    names = parser.parse_args().names or list(listed)
    if unknown := set(names) - set(listed):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    failed = []
    for name in names:
        if table := measure(name, listed[name]):
            PAGE.write_text(with_table(PAGE.read_text(), name, table))
        else:
            failed.append(name)
    if failed:
        sys.exit(f"failed, and left as they were: {', '.join(failed)}")


if __name__ == "__main__":
    main()
