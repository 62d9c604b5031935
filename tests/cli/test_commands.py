"""Commands, flags and variables are promises. commands.txt may grow, but loses nothing."""

import re
import shlex
from pathlib import Path

import pytest

from tools.command_reference import arguments_of, every_parser, help_of
from trueup.cli.main import command_parser, main
from trueup.cli.settings import variable_of

PARSERS = list(every_parser())
each_command = pytest.mark.parametrize("parser", PARSERS, ids=lambda parser: parser.prog)


def promise(parser):
    """One word for each spelling of a flag, choice of its value, variable and positional argument."""
    for action in arguments_of(parser):
        value = "=" if action.nargs != 0 else ""
        yield from [flag + value for flag in action.option_strings] or [action.metavar or action.dest.upper()]
        yield from (f"{action.dest}:{choice}" for choice in action.choices or ())
        if variable := variable_of(action):
            yield variable


def test_the_command_line_is_what_was_promised():
    sections = Path(__file__).with_name("commands.txt").read_text().strip().split("\n\n")
    promised = {title: set(words.split()) for title, _, words in (text.partition("\n") for text in sections)}
    assert {parser.prog: set(promise(parser)) for parser in PARSERS} == promised


def test_no_flag_takes_a_variable_that_has_another_use():
    words = {word for parser in PARSERS for word in promise(parser)}
    assert not words & {"TRUEUP_TARGET", "TRUEUP_TRACE", "TRUEUP_CONFIG"}


@each_command
def test_help_has_examples_that_are_accepted(parser):
    _, examples = help_of(parser)
    assert examples
    for example in examples:
        assert example.startswith(parser.prog)
        assert example in parser.format_help()
        _, name, *arguments = shlex.split(re.sub(" > .*", "", example))
        assert callable(command_parser(name).parse_args(arguments).run)
    assert all(action.help for action in arguments_of(parser))


def test_the_command_that_only_trueup_starts_is_not_listed(capsys):
    assert main(["--help"]) == 0
    assert "session" not in capsys.readouterr().out


@pytest.mark.parametrize("line", ["groups", "nodes --json", "ca", "jobs", "operators", "rollout"])
def test_a_command_with_no_action_asks_for_its_list(line, tmp_path, capsys):
    assert main([*line.split(), "--state-dir", str(tmp_path)]) == 1
    assert "no server is running" in capsys.readouterr().err
