import json

from trueup.cli.main import main


def test_facts_are_printed_as_facter_prints_them(tmp_path, capsys):
    (tmp_path / "a.yaml").write_text("site: {racks: [1], name: x}")
    command = ["facts", "--external-dir", str(tmp_path)]
    assert main([*command, "site.name"]) == 0
    assert main([*command, "site", "kernel"]) == 0
    expected = 'x\nsite => {\n  name => "x",\n  racks => [\n    1\n  ]\n}\nkernel => Linux\n'
    assert capsys.readouterr().out == expected
    assert main([*command, "--json", "site.racks", "nothing"]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out) == {"site.racks": [1], "nothing": None}
    assert "no fact nothing" in printed.err
