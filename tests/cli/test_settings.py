import argparse

import pytest

from trueup.cli import options
from trueup.cli.main import COMMANDS, command_parser, main
from trueup.cli.output import printable
from trueup.cli.settings import SettingsParser
from trueup.model.diagnostics import TrueupError


@pytest.fixture
def parse(tmp_path):
    def run(*arguments, toml=""):
        config = tmp_path / "trueup.toml"
        config.write_bytes(toml.encode())
        parser = SettingsParser(prog="trueup tool")
        options.add_state_dir(parser)
        parser.add_argument("--server", type=options.comma_list, action="extend", required=True)
        parser.add_argument("--interval", "--runinterval", type=options.duration, default="30m")
        parser.add_argument("--noop", action=argparse.BooleanOptionalAction, default=False)
        sign = parser.add_subparsers().add_parser("sign")
        sign.add_argument("--ttl", type=options.duration)
        return parser.parse_with_settings(["--config", str(config), *arguments], ["tool", "other"])

    return run


def test_a_flag_beats_a_variable_which_beats_the_file(parse, monkeypatch):
    toml = '[tool]\nserver = ["a", "b"]\ninterval = "1m"\n'
    assert (parse(toml=toml).server, parse(toml=toml).interval) == (["a", "b"], 60)
    monkeypatch.setenv("TRUEUP_SERVER", "c, d")
    assert parse(toml=toml).server == ["c", "d"]
    assert parse("--server", "e", toml=toml).server == ["e"]


def test_defaults_hold_where_nothing_is_set(parse):
    args = parse("--server", "a")
    assert (args.interval, args.noop) == (1800, False)


def test_a_switch_from_the_file_can_be_turned_off(parse, monkeypatch):
    toml = '[tool]\nserver = "a"\nnoop = true\n'
    assert parse(toml=toml).noop
    assert not parse("--no-noop", toml=toml).noop
    monkeypatch.setenv("TRUEUP_NOOP", "false")
    assert not parse(toml=toml).noop


def test_subcommands_have_sections_and_the_state_folder_is_shared(parse):
    args = parse("sign", toml='state-dir = "/srv/é"\n[tool]\nserver = "a"\n[tool.sign]\nttl = "1d"\n')
    assert (args.state_dir, args.ttl) == ("/srv/é", 86400)


def test_a_file_from_windows_reads_the_same(parse):
    assert parse(toml='\ufeff[tool]\r\n\r\nserver = "a"\r\nruninterval = 5\r\n').interval == 5


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[tool]\nsrever = 1", "no setting 'srever' in \\[tool\\]"),
        ("[tol]", "no setting 'tol' at the top"),
        ('[tool]\nserver = "a"\ninterval = "soon"', "'interval' in .*not a length of time"),
        ('[tool]\nserver = "a"\ninterval = [1, 2]', "takes one value"),
        ('[tool]\nserver = "a"\nnoop = "maybe"', "should be true or false"),
        ('[tool]\nserver = "a"\ninterval = []', "takes one value"),
        ('state-dir = ""\n[tool]\nserver = "a"', "'state-dir' in .* is empty"),
        ("[tool", "not valid TOML"),
        ("", "required: --server"),
    ],
)
def test_a_wrong_setting_is_named(parse, toml, message):
    with pytest.raises(TrueupError, match=message):
        parse(toml=toml)


def test_a_usage_error_does_not_look_like_a_change(capsys):
    assert main(["apply", "--detailed-exitcodes", "--nope"]) == 1
    assert "--nope" in capsys.readouterr().err


def test_a_mistyped_command_gets_a_suggestion(capsys):
    assert main(["aply"]) == 1
    assert "trueup apply" in capsys.readouterr().err


def settings_of(line):
    name, *arguments = line.split()
    return command_parser(name).parse_with_settings(arguments, COMMANDS)


@pytest.mark.parametrize(
    ("name", "text"),
    [("inventory", "web1,web2,"), ("extra_vars", '{"a": 1, "b": 2}'), ("vault_password_file", "a,b")],
)
def test_a_variable_reads_as_the_flags_value_does(monkeypatch, name, text):
    monkeypatch.setenv(f"TRUEUP_{name.upper()}", text)
    assert getattr(settings_of("push site.yml"), name) == [text]


@pytest.mark.parametrize(
    ("variable", "line", "name"),
    [
        ("TRUEUP_CERTNAME", "ca revoke", "certname"),
        ("TRUEUP_ALL", "ca sign", "all"),
        ("TRUEUP_ENVIRONMENT", "groups set web", "environment"),
        ("TRUEUP_ROLE", "operators add ann", "role"),
        ("TRUEUP_ON", "run reboot", "on"),
    ],
)
def test_a_forgotten_variable_does_not_choose_what_to_act_on(monkeypatch, variable, line, name):
    monkeypatch.setenv(variable, "true")
    assert not getattr(settings_of(line), name)


def test_an_empty_variable_is_unset_unless_it_is_a_limit(monkeypatch):
    monkeypatch.setenv("TRUEUP_INVENTORY", "")
    assert settings_of("push site.pp").inventory is None
    monkeypatch.setenv("TRUEUP_LIMIT", "")
    with pytest.raises(TrueupError, match="TRUEUP_LIMIT is empty"):
        settings_of("push site.pp")


@pytest.mark.parametrize("command", ["apply", "push"])
def test_one_spelling_of_noop_does_not_undo_another(monkeypatch, tmp_path, command):
    (tmp_path / "c.toml").write_text(f"[{command}]\nnoop = false")
    monkeypatch.setenv("TRUEUP_CHECK", "true")
    assert settings_of(f"{command} site.yml --config {tmp_path}/c.toml").noop


def test_the_servers_address_is_written_once_for_all_commands(tmp_path):
    (tmp_path / "c.toml").write_text('api = "a"\napi-token = "t"\n[compile]\nmodulepath = ["/a", "/b:/c"]')
    for line in ("nodes", "ca list", "query x"):
        args = settings_of(f"{line} --config {tmp_path}/c.toml")
        assert (args.api, args.api_token) == ("a", "t")
    assert settings_of(f"compile n --config {tmp_path}/c.toml").modulepath == ["/a", "/b", "/c"]


@pytest.mark.parametrize(
    ("variable", "line"),
    [
        ("TRUEUP_INVENTORY", "run true --on a"),
        ("TRUEUP_USER", "run true --on a"),
        ("TRUEUP_REPOSITORY", "plan a b"),
    ],
)
def test_a_standing_setting_for_another_use_is_no_mistake(monkeypatch, tmp_path, capsys, variable, line):
    monkeypatch.setenv(variable, "x")
    assert main([*line.split(), "--state-dir", str(tmp_path)]) == 1
    assert "no server is running" in capsys.readouterr().err


def test_text_cannot_steer_the_terminal():
    assert printable("a\x1b[2J\rb\n") == "a\\x1b[2J\\x0db\n"
