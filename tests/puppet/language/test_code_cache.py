import os
import subprocess
import sys

import pytest

from tests.puppet.site_builder import Site
from trueup.dialect.disk_cache import DiskCache
from trueup.model.diagnostics import TrueupError

MAKERS = ("puppet/syntax",)


def cached(folder, fresh):
    return DiskCache(str(folder)).get(MAKERS, b"source", lambda: fresh)


def test_a_product_is_made_once(tmp_path):
    assert [cached(tmp_path / "cache", "first"), cached(tmp_path / "cache", "second")] == ["first", "first"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda entry: entry.write_bytes(entry.read_bytes()[:-1] + b"X"),
        lambda entry: entry.write_bytes(b""),
        lambda entry: entry.chmod(0o666),
        lambda entry: entry.parent.chmod(0o777),
    ],
    ids=["corrupt", "empty", "file open to others", "folder open to others"],
)
def test_a_doubtful_entry_is_a_miss(tmp_path, spoil):
    cached(tmp_path / "cache", "first")
    spoil(*(tmp_path / "cache").iterdir())
    assert cached(tmp_path / "cache", "second") == "second"


def test_entries_are_private(tmp_path):
    cached(tmp_path / "cache", "made")
    assert [path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")] == [0, 0]


def test_a_full_folder_keeps_the_entries_that_were_used_last(tmp_path):
    for name, read, written in (("stale", 2, 2), ("in use", 9, 1), ("new", 3, 3)):
        (tmp_path / name).write_bytes(bytes(100))
        os.utime(tmp_path / name, (read, written))
    DiskCache(str(tmp_path), most_bytes=250).get(MAKERS, b"source", lambda: "made")
    assert [(tmp_path / name).exists() for name in ("stale", "in use", "new")] == [False, True, True]


def test_a_folder_that_cannot_be_made_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    assert cached(tmp_path / "file" / "cache", "made") == "made"


def test_files_with_the_same_text_keep_their_own_paths(tmp_path):
    for name in ("one", "two"):
        with pytest.raises(TrueupError, match=rf"{name}/manifests/site\.pp:1"):
            Site(tmp_path / name, {"manifests/site.pp": ""}, cache_dir=str(tmp_path / "cache")).compile(
                "fail('no')"
            )


def test_inline_text_is_never_written_to_the_disk(tmp_path):
    site = Site(tmp_path / "code", {"manifests/site.pp": ""}, cache_dir=str(tmp_path / "cache"))
    assert site.evaluate("inline_epp($password)", password="hunter2") == "hunter2"
    assert not any(b"hunter2" in entry.read_bytes() for entry in (tmp_path / "cache").iterdir())


def test_a_warm_compile_loads_no_parser(tmp_path):
    (tmp_path / "site.pp").write_text("notify { 'a': }")
    script = (
        "import sys; from trueup.cli.main import main; main(['compile', 'n', '--manifest', 'site.pp']);"
        "print(any(name.startswith('trueup.puppet.syntax') for name in sys.modules))"
    )
    environment = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HOME": str(tmp_path)}

    def loads_parser():
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()[-1]

    assert [loads_parser(), loads_parser()] == ["True", "False"]


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [
        ("type Web::Number = String", r"parameter 'port' expects .*, got Integer"),
        ("type Web::Other = Integer", "must define the type Web::Number"),
    ],
)
def test_the_types_of_an_unchanged_class_follow_their_aliases(tmp_path, changed, complaint):
    files = {
        "manifests/site.pp": "",
        "modules/web/manifests/init.pp": "class web(Optional[Web::Port] $port = 80) { }",
        "modules/web/types/port.pp": "type Web::Port = Web::Number",
        "modules/web/types/number.pp": "type Web::Number = Integer",
    }
    site = Site(tmp_path, files)
    site.compile("include web")
    assert str(tmp_path / "modules/web/types/number.pp") in site.compile("include web").record.files
    site.write({"modules/web/types/number.pp": changed})
    with pytest.raises(TrueupError, match=complaint):
        site.compile("include web")


def test_an_alias_that_was_edited_is_not_kept_under_another_spelling(tmp_path):
    site = Site(tmp_path, {"modules/web/types/port.pp": "type Web::Port = Integer"})
    assert site.evaluate("80 =~ Web::Port") is True
    site.write({"modules/web/types/port.pp": "type Web::Port = String"})
    assert site.evaluate("80 =~ Web::PORT") is False
