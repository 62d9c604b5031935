"""The evaluator beside real Ruby, and on real modules' code."""

import subprocess
from pathlib import Path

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
