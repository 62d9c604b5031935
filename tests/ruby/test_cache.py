"""The cache of compiled Ruby on disk."""

import subprocess
import sys

from trueup.dialect.disk_cache import DiskCache
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.sources import CodeCache
from trueup.ruby.world import World

RUN_AND_LIST_IMPORTS = """
import sys
from trueup.dialect.disk_cache import DiskCache
from trueup.ruby.interpreter import CodeCache, Interpreter, World
rt = Interpreter(CodeCache(DiskCache(sys.argv[1])), World())
print(rt.render("<%= Set[1].size + 1 %>", "t.erb", rt.main), "tree_sitter" in sys.modules,
      any(name.startswith("trueup.ruby.compiler") for name in sys.modules))
"""


def evaluate(directory, source, file="a.rb"):
    rt = Interpreter(CodeCache(DiskCache(str(directory))), World())
    return rt.inspect(rt.evaluate(source, file))


def test_a_warm_run_imports_no_parser_or_compiler(tmp_path):
    command = [sys.executable, "-c", RUN_AND_LIST_IMPORTS, tmp_path]
    runs = [subprocess.check_output(command, text=True) for _ in range(2)]
    assert runs == ["2 True True\n", "2 False False\n"]


def test_the_same_content_is_stored_once_but_knows_each_files_name(tmp_path):
    assert [evaluate(tmp_path, "__FILE__", file) for file in ("a.rb", "b.rb")] == ['"a.rb"', '"b.rb"']
    assert len(list(tmp_path.iterdir())) == 1
