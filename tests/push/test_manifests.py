"""`trueup push` of Puppet code, to hosts that are child processes with only the node runtime."""

import json
import os
import sys

import pytest

from tests.chef.encrypted_items import encrypted
from trueup.cli.main import main
from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.refs import Ref
from trueup.puppet.mounts import ForbiddenPathError, Mounts
from trueup.push.archives import Archive
from trueup.push.offers import Offers


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def push(home, tmp_path, write, capsys):
    def push_code(code, *options, status, hosts="a"):
        inventory = write("hosts", "".join(f"{name} ansible_connection=local\n" for name in hosts))
        manifest = write("site.pp", f"$root = '{tmp_path}'\n{code}")
        places = ["--modulepath", tmp_path / "modules", "--external-dir", tmp_path / "facts.d"]
        words = ["push", manifest, "-i", inventory, "--detailed-exitcodes", "--forks", 1, *places, *options]
        found = main(list(map(str, words)))
        output = "".join(capsys.readouterr())
        assert found == status, output
        return output

    return push_code


def test_each_host_applies_its_own_catalog(push, tmp_path):
    code = 'file { "${root}/${trusted[certname]}": content => "${clientcert} ${facts[kernel]}\\n" }'
    assert "+a Linux" not in push(code, "--noop", status=2, hosts="ab")
    assert not (tmp_path / "a").exists()
    output = push(code, "--report", tmp_path / "report.json", status=2, hosts="ab")
    assert f"b: changed File[{tmp_path}/b]" in output
    assert "a: corrected 1 of 1 resources" in output
    assert [(tmp_path / name).read_text() for name in "ab"] == ["a Linux\n", "b Linux\n"]
    assert json.loads((tmp_path / "report.json").read_text())["b"]["status"] == "changed"
    (tmp_path / "b").write_text("drifted\n")
    push(code, "--limit", "a", status=0, hosts="ab")
    assert "-drifted" in push(code, "--noop", "--diff", "--limit", "b", status=2, hosts="ab")


def test_modules_bring_their_files_and_facts(push, write, tmp_path):
    large = os.urandom(2_500_000)
    write("modules/m/files/tree/sub/large", large)
    write("modules/m/facts.d/rack", "#!/bin/sh\necho rack=7\n").chmod(0o755)
    write("modules/m/lib/trueup/facts/row.py", "from trueup.api import fact\nrow = fact('row')(lambda _: 3)")
    code = """
        $sources = ['puppet:///modules/m/none', 'puppet:///modules/m/tree']
        file { "${root}/tree": source => $sources, recurse => true }
        file { "${root}/place": content => Sensitive("rack ${rack} row ${row}") }
    """
    assert "rack 7" not in push(code, "--diff", status=2)
    assert (tmp_path / "tree/sub/large").read_bytes() == large
    assert (tmp_path / "place").read_text() == "rack 7 row 3"


def test_a_failed_batch_leaves_the_rest_alone(push, tmp_path):
    code = 'if $clientcert == "b" { fail("no b") } file { "${root}/${clientcert}": ensure => file }'
    output = push(code, "--serial", 1, status=6, hosts="abc")
    assert "1 ok; 1 failed: b; 1 skipped: c" in output
    assert not (tmp_path / "c").exists()
    push(code, "--serial", 1, "--max-failures", 1, status=6, hosts="bc")
    assert (tmp_path / "c").exists()


NEEDS = """
file { "${root}/made": content => Deferred('join', [[$facts['shade'], 'x'], '-']) }
-> file_line { 'line': path => "${root}/made", line => 'replaced', match => '^\\h+-y' }
"""


def test_what_needs_ruby_is_refused_before_anything_changes(push, write, tmp_path):
    write("modules/m/lib/facter/shade.rb", "Facter.add(:shade) { setcode { 'fade' } }")
    write("modules/m/lib/puppet/type/gadget.rb", "Puppet::Type.newtype(:gadget) { newparam(:name) }")
    write("facts.d/site.yaml", "a: 1")
    output = push(f"{NEEDS} gadget {{ 'g': }} file {{ \"${{root}}/first\": ensure => file }}", status=1)
    for need in ("'shade' is written in Ruby", "Deferred", "regular expressions", "Gadget[g]", "site.yaml"):
        assert need in output
    assert not (tmp_path / "first").exists()
    (tmp_path / "facts.d/site.yaml").unlink()
    push('file { "${root}/first": ensure => file }', status=2)


def test_an_installed_trueup_does_what_needs_ruby(push, write, tmp_path, monkeypatch):
    write("modules/m/lib/facter/shade.rb", "Facter.add(:shade) { setcode { 'fade' } }")
    write("bin/trueup", f'#!/bin/sh\nexec {sys.executable} -m trueup "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:/usr/bin:/bin")
    push(NEEDS.replace("-y", "-x"), status=2)
    assert (tmp_path / "made").read_text().strip() == "replaced"


def test_a_recipe_needs_an_installed_trueup_and_gets_only_named_data_bags(
    home, write, tmp_path, monkeypatch, capsys
):
    def push_recipe(*options):
        inventory = write("hosts", "a ansible_connection=local")
        words = ["push", "-i", inventory, "--cookbook-path", tmp_path / "cookbooks", "-o", "c", *options]
        return main(list(map(str, words))), "".join(capsys.readouterr())

    code = f"\nfile '{tmp_path}/made' do content data_bag_item('b', 'i')['text'] end"
    recipe = write("cookbooks/c/recipes/default.rb", code)
    write("data_bags/b/i.json", json.dumps({"id": "i", "text": encrypted("hidden", "key", 3)}))
    assert "nothing was changed: recipes need all of trueup" in push_recipe()[1]
    write("bin/trueup", f'#!/bin/sh\nexec {sys.executable} -m trueup "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:/usr/bin:/bin")
    assert f" {recipe}:2" in push_recipe()[1]
    assert not (tmp_path / "made").exists()
    status, said = push_recipe(
        "--data-bag-path", tmp_path / "data_bags", "--secret-file", write("key", "key")
    )
    assert (status, (tmp_path / "made").read_text()) == (0, "hidden")
    assert f"a: changed File[{tmp_path}/made]" in said


@pytest.mark.parametrize("path", ["other", "tree/../other", "treehouse", "tree/link"])
def test_a_host_gets_only_the_sources_in_its_catalog(write, tmp_path, path):
    for name in ("m/files/tree/own", "m/files/other", "m/files/treehouse", "outside"):
        write(name, "abc")
    (tmp_path / "m/files/tree/link").symlink_to(tmp_path / "outside")
    resource = CatalogResource(Ref.of("File", "/a"), {"source": "puppet:///modules/m/tree"})
    offers = Offers(Archive({}), Mounts({"m": str(tmp_path / "m")}), Catalog("a", resources=[resource]))
    assert offers.answer("content", {"name": "puppet:///modules/m/tree/own", "offset": 0}) == "YWJj"
    with pytest.raises(ForbiddenPathError):
        offers.answer("content", {"name": f"puppet:///modules/m/{path}", "offset": 0})
