import json

import pytest

from tests.puppet.site_builder import Site
from trueup.cli.main import main

REPOSITORY = {
    "environment.conf": "modulepath = site:modules\n",
    "manifests/site.pp": "function local() { 1 }\nnode default { include web }\n",
    "site/web/manifests/init.pp": "class web { notify { 'os': message => [$facts['os'], local()] } }\n",
    "site/web/spec/fixtures/broken.pp": "not { Puppet",
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("gc.disable", lambda: None)
    monkeypatch.chdir(tmp_path)
    return Site(tmp_path / "repository", REPOSITORY)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("facts.json", '\ufeff{"os": "é"}\r\n'),
        ("facts.json", '{"name": "n", "values": {"os": "é"}}'),
        ("facts.yaml", "os: é\r\n"),
        ("facts.yaml", "--- !ruby/object:Puppet::Node::Facts\nname: web\nvalues: {os: é, trusted: {}}\n"),
    ],
)
def test_compile_prints_the_catalog(site, tmp_path, capsys, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert main(["compile", "n", "--code", "repository", "--facts", name]) == 0
    assert json.loads(capsys.readouterr().out)["resources"][-1]["parameters"] == {"message": ["é", 1]}


def test_compare_takes_a_catalog_after_puppets_log_lines(site, tmp_path, capsys):
    main(["compile", "n", "--code", "repository"])
    log = "\x1b[mNotice: Scope(Class[main]): {\n}\x1b[0m\n\x1b[mNotice: Compiled catalog for n\x1b[0m\n"
    (tmp_path / "catalog.json").write_text(log + capsys.readouterr().out)
    assert main(["compile", "n", "--code", "repository", "--compare", "catalog.json"]) == 0


def test_compare_shows_what_differs(site, tmp_path, capsys):
    main(["compile", "n", "--code", "repository"])
    (tmp_path / "catalog.json").write_text(capsys.readouterr().out)
    command = ["compile", "n", "--code", "repository", "--compare", "catalog.json"]
    assert main(command) == 0
    site.write({"manifests/more.pp": "notify { 'new': }"})
    assert main(command) == 1
    assert "Notify[new]" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--facts", "repository/environment.conf"], "environment.conf:1:1: not valid JSON"),
        (["--facts", "absent.json"], "absent.json"),
        ([], "no code to compile"),
        (["--manifest", "absent.pp"], "absent.pp does not exist"),
        (["--manifest", "/dev/null"], "not a regular file"),
    ],
)
def test_compile_names_bad_input(site, capsys, flags, problem):
    assert main(["compile", "n", *flags]) == 1
    assert problem in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("facts.json", '{"os": 1}'.encode("utf-16"), "save it as UTF-8"),
        ("facts.json", b'{"os": NaN}', "NaN"),
        ("facts.json", b"[" * 100_000, "limit of 100"),
        ("facts.yaml", b"1: a", "under its name"),
    ],
    ids=["UTF-16", "NaN", "deep", "number as a name"],
)
def test_compile_names_a_bad_file_of_facts(site, tmp_path, capsys, name, content, problem):
    (tmp_path / name).write_bytes(content)
    assert main(["compile", "n", "--code", "repository", "--facts", name]) == 1
    message = capsys.readouterr().err
    assert name in message
    assert problem in message


@pytest.mark.parametrize("manifest", ["manifests/sight.pp", "Manifests"])
def test_compile_warns_of_a_main_manifest_that_is_missing(site, capsys, manifest):
    site.write({"environment.conf": f"manifest = {manifest}\n"})
    assert main(["compile", "n", "--code", "repository"]) == 0
    assert f"{manifest} does not exist" in capsys.readouterr().err


def findings(capsys, *arguments):
    status = main(["validate", *arguments, "--json"])
    problems = json.loads(capsys.readouterr().out)["problems"]
    return status, [(p["severity"], p["file"].rpartition("/")[2], p["line"]) for p in problems]


def test_validate_passes_a_sound_repository(site, capsys):
    site.write({"manifests/._site.pp": b"\0\5\26\7"})  # from macOS
    (site.root / "manifests/.#site.pp").symlink_to("me@host.1")  # from Emacs
    assert main(["validate", "repository"]) == 0
    assert capsys.readouterr().out == "2 files, 0 errors, 0 warnings\n"


def test_validate_lets_one_environment_see_the_modules_of_its_code_folder(site, tmp_path):
    files = {
        "environments/production/manifests/site.pp": "shared { 'a': }",
        "modules/shared/manifests/init.pp": "define shared { }",
    }
    Site(tmp_path / "code", files)
    assert main(["validate", "code/environments/production"]) == 0


def test_validate_takes_a_hiera_yaml_deep_in_a_module_for_data(site):
    site.write({"site/web/data/nginx/hiera.yaml": ":hierarchy: [default]\n"})
    assert main(["validate", "repository"]) == 0
    site.write({"site/web/hiera.yaml": ":hierarchy: [default]\n"})
    assert main(["validate", "repository"]) == 1


def test_validate_lists_every_problem_with_its_line(site, capsys):
    uses = [
        "class web::uses (Web::Nothing $port) {",
        "  nothing()",
        "  include web::absent",
        "  widget { 'a': }",
        "  file { '/a': colour => epp('web/page') }",
        "  notice(template('web/absent.erb'))",
        "  include not_installed",
        "}",
    ]
    site.write(
        {
            "hiera.yaml": "version: 5\n",
            "data/common.yaml": "a: 1\nb: c: d\n",
            "site/web/lib/puppet/functions/f.rb": "\ndef f(\n",
            "site/web/manifests/misnamed.pp": "\nclass web::other { }",
            "site/web/manifests/syntax.pp": "class web::syntax {\n\n  file { }",
            "site/web/manifests/uses.pp": "\n".join(uses),
            "site/web/templates/page.epp": "\n<%= 1 + %>",
            "site/web/templates/page.erb": "<%= ) %>",
        }
    )
    status, found = findings(capsys, "repository")
    assert status == 1
    assert found == [
        ("error", "common.yaml", 2),
        ("error", "f.rb", 2),
        ("error", "misnamed.pp", 2),
        ("error", "syntax.pp", 3),
        *(("error", "uses.pp", line) for line in range(1, 7)),
        ("warning", "uses.pp", 7),
        ("error", "page.epp", 2),
        ("error", "page.erb", 1),
    ]


def test_an_unknown_name_in_a_part_of_a_repository_is_only_a_warning(site, tmp_path, capsys):
    (tmp_path / "lone.pp").write_text("from_some_module()\n$a = { k => 1, k => 2 }")
    assert findings(capsys, "lone.pp") == (1, [("warning", "lone.pp", 1), ("error", "lone.pp", 2)])
    assert findings(capsys, "lone.pp", "--strict", "off") == (0, [("warning", "lone.pp", 1)])
