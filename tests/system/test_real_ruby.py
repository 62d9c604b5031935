"""The evaluator beside real Ruby, and on real modules' code."""

import json
import subprocess
from pathlib import Path

from tests.ruby.test_erubis import ANSWERS
from tools.catalogs.modules import unpack
from tools.catalogs.sandbox import sandbox
from tools.catalogs.suite import OPEN_SUITE, Suite
from trueup import ruby
from trueup.model.diagnostics import TrueupError
from trueup.ruby.sources import CodeCache

TOOLS = Path(__file__).parents[2] / "tools"


def test_real_ruby_has_the_recorded_names():
    command = sandbox(["ruby", TOOLS / "record_ruby_names.rb"], share=[TOOLS], scratch=True)
    recorded = Path(ruby.__file__).with_name("real_ruby.txt").read_text()
    assert subprocess.check_output(command, text=True) == recorded


def test_real_erubis_gives_the_recorded_answers():
    library = unpack("ruby-erubis") / "usr/lib/ruby/vendor_ruby"
    script = "puts JSON.parse($stdin.read).map { |text| Erubis::Eruby.new(text).evaluate({}) }.to_json"
    command = sandbox(["ruby", "-Ku", f"-I{library}", "-rerubis", "-rjson", "-e", script], share=[library])
    answers = subprocess.check_output(command, input=json.dumps(list(ANSWERS)), text=True)
    assert json.loads(answers) == list(ANSWERS.values())


def test_all_ruby_and_erb_of_real_modules_compiles():
    modules, cache, refusals = Suite(OPEN_SUITE, []).modules, CodeCache(), []
    paths = [*modules.glob("*/lib/**/*.rb"), *modules.glob("*/templates/**/*.erb")]
    for path in paths:
        try:
            cache.check(path.read_text(errors="surrogateescape"), str(path), template=path.suffix == ".erb")
        except TrueupError as error:
            refusals.append(str(error))
    assert len(paths) > 500
    assert refusals == []
