"""Fills in the answers of tests/ruby/cases/*.rb from real Ruby: `python tools/record_ruby_cases.py FILE...`.

A case is all the lines up to one that holds the marker `#=>`. After the marker stands the `inspect` of the
case's value, or `!Class: message` for what it raised. Each runs in a process and a directory of its own.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).parent.parent / "tests" / "ruby" / "cases"
FILE_NAME = "case.rb"

_CASE = re.compile(r"(?P<code>.*?)(?<!\S)#=>(?P<answer>[^\n]*)", re.DOTALL)
_DRIVER = f"""
def self.fresh_binding = TOPLEVEL_BINDING.dup
lambda do
  %w[base64 cgi date delegate digest erb etc fileutils forwardable ipaddr json open3 openssl ostruct pathname
     securerandom set singleton socket stringio strscan tempfile time timeout tmpdir uri yaml zlib English
  ].each {{ |library| require library }}
  Encoding.default_external = 'UTF-8'
  $VERBOSE = nil
  JSON.parse($stdin.read).each do |code|
    Dir.mktmpdir do |directory|
      Process.wait(fork do
        out = $stdout.dup
        $stdout.reopen($stderr)
        Dir.chdir(directory)
        answer = begin
          eval(code, fresh_binding, '{FILE_NAME}').inspect
        rescue Exception => e
          "!#{{e.class}}#{{": #{{e.message}}" unless e.is_a?(SyntaxError)}}"
        end
        out.syswrite(answer.b.gsub("\\n", '\\n') + "\\n")
        exit!
      end)
    end
  end
end.call
"""


class Case(NamedTuple):
    line: int
    code: str
    answer: str


def read_cases(path: Path) -> list[Case]:
    text = path.read_text(encoding="utf-8")
    return [
        Case(text.count("\n", 0, match.end()) + 1, match["code"].lstrip("\n"), match["answer"].strip())
        for match in _CASE.finditer(text)
    ]


def real_answers(cases: list[Case]) -> list[str]:
    from tools.catalogs.sandbox import sandbox

    command = sandbox(["env", "TZ=UTC", "LANG=C.UTF-8", "ruby", "-e", _DRIVER], scratch=True)
    codes = json.dumps([case.code for case in cases]).encode()
    output = subprocess.run(command, input=codes, stdout=subprocess.PIPE, check=True).stdout
    answers = [line.strip() for line in output.decode("utf-8", "replace").split("\n")[:-1]]
    if len(answers) != len(cases):
        raise SystemExit(f"real Ruby answered {len(answers)} of {len(cases)} cases")
    return answers


def record(path: Path) -> None:
    answers = iter(real_answers(read_cases(path)))
    text = _CASE.sub(lambda match: f"{match['code']}#=> {next(answers)}", path.read_text(encoding="utf-8"))
    path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent.parent))
    for name in sys.argv[1:]:
        record(Path(name))
