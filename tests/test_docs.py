"""The manual's links lead somewhere, and its examples are accepted."""

import re
import shlex

import pytest

from tools import command_reference
from tools.testbed import PROJECT
from trueup.cli.main import COMMANDS, command_parser

PAGES = [*sorted(PROJECT.glob("*.md")), *sorted((PROJECT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def test_the_command_reference_is_current():
    assert command_reference.PAGE.read_text() == command_reference.render(), (
        "python -m tools.command_reference"
    )


def links(page):
    """The file and the heading, if any, of each link within the project."""
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        yield (page.parent / path).resolve() if path else page, heading


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_to_files_and_headings(page):
    for target, heading in links(page):
        assert target.exists()
        assert not heading or heading in anchors(target), f"{target.name} has no heading {heading}"


def test_the_readme_lists_every_page():
    readme = PROJECT / "README.md"
    assert set(PAGES) - {target for target, _ in links(readme)} == {readme}


@each_page
def test_commands_in_examples_parse(page):
    for line in "\n".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if found := re.match(r"(?:sudo )?trueup (\w.*?)(?: [|>&] .*)?$", line):
            name, *arguments = shlex.split(found[1], comments=True)
            assert name in COMMANDS, line
            command_parser(name).parse_args(arguments)
