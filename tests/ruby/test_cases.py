"""Each case in cases/ gives the answer that real Ruby gave. See tools/record_ruby_cases.py for the format."""

import pytest

from tools.record_ruby_cases import CASES, FILE_NAME, read_cases
from trueup.model.diagnostics import TrueupError
from trueup.ruby.errors import RubyError
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.runtime import Limits
from trueup.ruby.sources import CodeCache
from trueup.ruby.world import World

CACHE = CodeCache()


class WorldInUtc(World):
    def __init__(self, directory):
        self._directory = directory

    def directory(self):
        self._directory.mkdir(exist_ok=True)
        return str(self._directory)

    def utc_offset(self, seconds):
        return 0, "UTC"


def answer(code, directory):
    rt = Interpreter(CACHE, WorldInUtc(directory), limits=Limits(seconds=30))
    try:
        text = rt.to_s(rt.call(rt.evaluate(code, FILE_NAME), "inspect"))
    except RubyError as error:
        name = rt.class_name(error.exception)
        text = f"!{name}" if name == "SyntaxError" else f"!{name}: {error.message}"
    except TrueupError as error:
        text = f"refused: {error}"
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace").replace("\n", "\\n").strip()


@pytest.mark.parametrize("path", sorted(CASES.glob("*.rb")), ids=lambda path: path.stem)
def test_answers_equal_real_rubys(path, tmp_path):
    cases = read_cases(path)
    assert cases
    differences = [
        f"{path.name}:{case.line}: {case.code.strip()}\n    real: {case.answer}\n    ours: {ours}"
        for case in cases
        if (ours := answer(case.code, tmp_path / str(case.line))) != case.answer
    ]
    if differences:
        pytest.fail("\n".join(differences), pytrace=False)
