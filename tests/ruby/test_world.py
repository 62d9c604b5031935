"""All that Ruby code reads or changes passes through the World."""

import gc

import pytest

from trueup.model.diagnostics import UnsupportedError
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.sources import CodeCache
from trueup.ruby.values import RString
from trueup.ruby.world import ReadOnlyWorld, World

CACHE = CodeCache()


class RecordingWorld(ReadOnlyWorld):
    def __init__(self):
        self.reads = set()

    def observe(self, kind, subject, read):
        self.reads.add((kind, subject))
        return read()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "f").write_text("1")
    return tmp_path


def evaluate(world, code, folder):
    variables = {"d": RString(str(folder)), "f": RString(str(folder / "f"))}
    return Interpreter(CACHE, world).evaluate(code, variables=variables)


@pytest.mark.parametrize(
    ("code", "kind", "subject"),
    [
        ("File.read(f)", "read", "{d}/f"),
        ("YAML.load_file(f)", "read", "{d}/f"),
        ("Pathname(f).readlines", "read", "{d}/f"),
        ("load f", "read", "{d}/f"),
        ("File.exist?(d + '/absent')", "stat", "{d}/absent"),
        ("Dir[d + '/*']", "listdir", "{d}/"),
        ("ENV['HOME']", "environment", ""),
        ("Time.now", "now", ""),
        ("rand", "random_bytes", ""),
        ("SecureRandom.hex", "random_bytes", ""),
        ("Socket.gethostname", "uname", ""),
        ("Etc.getpwuid(0)", "user", "0"),
        ("Process.pid", "identity", "pid"),
    ],
)
def test_each_read_is_seen(code, kind, subject, folder):
    world = RecordingWorld()
    evaluate(world, code, folder)
    assert (kind, subject.format(d=folder)) in world.reads


def test_plain_computing_reads_nothing(folder):
    world = RecordingWorld()
    evaluate(
        world, "require 'json'; [URI('http://a'), Set[1], Object.new.inspect, RUBY_VERSION].to_json", folder
    )
    assert world.reads == set()


@pytest.mark.parametrize(
    "code",
    [
        "File.write(f, 'x')",
        "File.open(f, 'a') {}",
        "File.open(d + '/new', File::CREAT)",
        "File.delete(f)",
        "File.rename(f, f + '2')",
        "File.chmod(0, f)",
        "File.symlink(f, f + '2')",
        "Dir.mkdir(d + '/new')",
        "FileUtils.rm_rf(f)",
        "Tempfile.new('t', d)",
        "`rm #{f}`",
        "system('rm', f)",
        "IO.popen(['rm', f])",
        "Open3.capture3('rm', f)",
    ],
)
def test_a_refused_change_changes_nothing_and_cannot_be_rescued(code, folder):
    before = [(path, path.stat()) for path in folder.iterdir()]
    with pytest.raises(UnsupportedError, match="may not change"):
        evaluate(ReadOnlyWorld(), f"begin; {code}; rescue Exception; end", folder)
    assert [(path, path.stat()) for path in folder.iterdir()] == before


def test_a_forgotten_tempfile_goes_with_its_interpreter(tmp_path):
    rt = Interpreter(CACHE, World())
    rt.evaluate("Tempfile.new('t', d).close", variables={"d": RString(str(tmp_path))})
    gc.collect()
    assert len(list(tmp_path.iterdir())) == 1
    del rt
    gc.collect()
    assert list(tmp_path.iterdir()) == []


def test_a_write_to_a_removed_file_never_reaches_the_one_that_took_its_name(folder):
    code = "File.open(f, 'a') { |old| File.unlink(f); File.write(f, 'new'); old << 'lost' }"
    with pytest.raises(UnsupportedError, match="removed while open"):
        evaluate(World(), code, folder)
    assert (folder / "f").read_text() == "new"
