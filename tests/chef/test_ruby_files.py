"""What a recipe's own Ruby does to files. The answers are real Ruby's."""

import os

import pytest


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("Dir.chdir('') { FileUtils.rm_rf(Dir['*']) }", "ENOENT"),
        ("File.chmod(0o777, '')", "ENOENT"),
        ("File.rename('', '../moved')", "ENOENT"),
        ("File.chmod(0o777, 'a/')", "ENOTDIR"),
        ("File.delete('a/')", "ENOTDIR"),
        ("File.write('a/', 'other')", "EISDIR"),
        ("FileUtils.cp('a', 'missing/')", "EISDIR"),
        ("FileUtils.mv('a', 'missing/')", "ENOTDIR"),
    ],
)
def test_an_empty_path_names_nothing_and_a_final_slash_a_directory(kitchen, monkeypatch, code, error):
    (kitchen.dir / "a").write_text("mine")
    monkeypatch.chdir(kitchen.dir)
    assert kitchen.printed(f"begin; {code}; rescue => error; puts error.class; end") == [f"Errno::{error}"]
    assert (os.listdir(kitchen.dir), kitchen.read("a")) == (["a"], "mine")


def test_a_directory_may_have_a_final_slash(kitchen):
    kitchen.printed("Dir.chdir(DIR) { Dir.mkdir('a/'); File.chmod(0o710, 'a/'); File.rename('a/', 'b/') }")
    assert kitchen.mode("b") == 0o710


@pytest.mark.parametrize("first", ["File.write(path, '1')", "File.open(path, 'w').tap { _1 << '1' }.flush"])
def test_appending_keeps_what_others_have_written_since(kitchen, first):
    kitchen.printed(f"""
        path = "#{{DIR}}/a"
        {first}
        execute "printf 2 >> #{{path}}"
        ruby_block('more') {{ block {{ ::File.open(path, 'a') {{ _1 << '3' }} }} }}""")
    assert kitchen.read("a") == "123"


def test_a_written_file_is_there_at_once_and_keeps_its_mode(kitchen):
    recipe = """Dir.chdir(DIR) do
        File.write('a', '1', perm: 0o600)
        File.write('a', '2')
        File.new('b', 'w', 0o600)
        File.write('b', '3')
        puts File.read('./a')
    end"""
    assert (kitchen.printed(recipe), kitchen.mode("a"), kitchen.mode("b")) == (["2"], 0o600, 0o600)


def test_what_was_flushed_is_seen_by_another_name(kitchen):
    recipe = "Dir.chdir(DIR) { File.open('a', 'w') { |file| (file << 'new').flush; puts File.read('./a') } }"
    assert kitchen.printed(recipe) == ["new"]
