import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.puppet.site_builder import Site
from trueup.model.diagnostics import LimitError, TrueupError
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.environment import Environment
from trueup.puppet.generator.module import translate
from trueup.puppet.node import Node
from trueup.puppet.syntax.source import Source

pytestmark = pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")
quick = settings(max_examples=200)

PIECES = [
    *(
        "$a",
        "$b::c",
        "$1",
        "File",
        "Integer",
        "name",
        "include",
        "1",
        "0x",
        "1.5",
        "/r/",
        "/",
        "'s'",
        "'",
        '"',
    ),
    *(
        '"${',
        "{",
        "}",
        "[",
        "]",
        "(",
        ")",
        "|",
        "<|",
        "|>",
        "<<|",
        "|>>",
        "=>",
        "+>",
        "=",
        "==",
        "->",
        "?",
        "*",
    ),
    *(
        "@",
        "@@",
        ",",
        ";",
        ":",
        "::",
        ".",
        "-",
        "!",
        ">>",
        "\\",
        "#",
        "/*",
        "@(E)",
        '@("E"/)',
        "\nE\n",
        "\n",
        " ",
    ),
    *(
        "if",
        "else",
        "elsif",
        "case",
        "default",
        "class",
        "define",
        "node",
        "function",
        "type",
        "inherits",
        "in",
    ),
    *("<%", "<%=", "<%-", "<%#", "%>", "-%>", "é", "\0"),
]


def message_of(code):
    return Compiler(Environment(code=code)).compile(Node("n")).catalog.resources[-1].parameters["message"]


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["", " "]), st.booleans())
def test_any_text_is_translated_or_refused_at_a_place_in_it(pieces, separator, template):
    text = separator.join(pieces)
    try:
        translate(Source(text, "x.pp"), template=template)
    except TrueupError as error:
        assert error.location.file == "x.pp"
        assert 1 <= error.location.line <= text.count("\n") + 1


@quick
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("'\"\\${}\n%")))
def test_quoted_text_stays_text(text):
    single = text.replace("\\", "\\\\").replace("'", "\\'")
    double = single.replace('"', '\\"').replace("$", "\\$")
    assert message_of(f"notify {{ n: message => ['{single}', \"{double}\"] }}") == [text, text]


arithmetic = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: (
        st.tuples(inner, st.sampled_from("+-*"), inner).map(" ".join)
        | inner.map("({})".format)
        | inner.map("- {}".format)
    ),
    max_leaves=10,
)


@quick
@given(arithmetic)
def test_arithmetic_groups_as_it_does_in_python(expression):
    assert message_of(f"notify {{ n: message => {expression} }}") == eval(expression)


def test_a_syntax_error_shows_its_line_with_a_caret(tmp_path):
    with pytest.raises(TrueupError) as refusal:
        Site(tmp_path).compile("file { '/é':\n  ensure => file\n  owner => root,\n}\n")
    assert refusal.value.diagnostic.render().splitlines() == [
        f"{tmp_path}/manifests/site.pp:3:3: syntax error: expected ',' or '}}', found 'owner'",
        "  3 |   owner => root,",
        "    |   ^^^^^",
    ]


def test_an_error_in_evaluation_shows_its_place_and_its_callers(tmp_path):
    site = Site(tmp_path, {"modules/a/manifests/init.pp": 'class a {\n  notice("é ${nothing}")\n}\n'})
    with pytest.raises(TrueupError) as refusal:
        site.compile("define d {\n  include a\n}\nd { x: }\n")
    assert refusal.value.diagnostic.render().splitlines()[:5] == [
        f"{tmp_path}/modules/a/manifests/init.pp:2:15: unknown variable $nothing",
        '  2 |   notice("é ${nothing}")',
        "    |               ^^^^^^^",
        f"  called from {tmp_path}/manifests/site.pp:2:3",
        f"  called from {tmp_path}/manifests/site.pp:4:1",
    ]


CLEAN = (
    "# café\n\nclass a (\n  $x = [1,\n    2],\n) {\n  notify { 'é':\n    message => $x,\n  }\n}\ninclude a\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("  ", "\xa0\t").encode(),
        CLEAN.encode().replace("café".encode(), "café".encode("latin-1")),
    ],
    ids=["CRLF", "BOM", "odd spaces", "Latin-1 comment"],
)
def test_a_file_as_editors_save_it_gives_the_same_catalog(tmp_path, saved):
    site = Site(tmp_path)
    assert site.compile(saved).catalog.resources == site.compile(CLEAN).catalog.resources


def test_line_ends_inside_text_are_content(tmp_path):
    site = Site(tmp_path, {"modules/a/templates/t.epp": "<% if true { -%>\r\nx\r\n<% } -%>\r\n"})
    assert site.evaluate("[epp('a/t'), @(END)]\r\n  a\r\n  b\r\n  |- END\r\n") == ["x\r\n", "a\r\nb"]


@pytest.mark.parametrize(
    "name",
    [
        "manifests/a.pp",
        "modules/a/templates/t.epp",
        "modules/a/templates/t.erb",
        "hiera.yaml",
        "environment.conf",
    ],
)
def test_utf_16_is_refused_by_name(tmp_path, name):
    files = {
        "modules/a/templates/t.epp": "",
        "modules/a/templates/t.erb": "",
        name: "<%= 1 %>".encode("utf-16"),
    }
    with pytest.raises(TrueupError, match="not UTF-8") as refusal:
        Site(tmp_path, files).evaluate("epp('a/t'), template('a/t.erb'), lookup(a)")
    assert refusal.value.location.file == f"{tmp_path}/{name}"


@pytest.mark.parametrize(
    "code",
    [
        "$x = " + "[" * 5000,
        "$x = " + "!" * 5000 + "1",
        "$x = " + '"${' * 5000,
        "$x = 1" + " + 1" * 5000,
        "$x = " * 5000 + "1",
        "if 1 { " * 5000,
        "if 1 { }" + " elsif 1 { }" * 5000,
    ],
    ids=["arrays", "prefixes", "strings", "sums", "assignments", "blocks", "elsif"],
)
def test_nesting_past_the_limit_is_refused(code):
    with pytest.raises(LimitError, match="limit of 400"):
        translate(Source(code, "x.pp"), template=False)


def test_nesting_below_the_limit_and_any_number_of_options_work():
    options = " ".join(f"{number}: {{ {number} }}" for number in range(2000))
    deep = "(" * 390 + f"case 1999 {{ {options} }}" + ")" * 390
    assert message_of(f"notify {{ n: message => {deep} }}") == 1999


def test_an_unknown_escape_is_a_warning(tmp_path):
    (warning,) = Site(tmp_path).compile('\n$x = "\\d"').messages
    assert (warning.severity, warning.location.line) == ("warning", 2)


def test_the_warnings_on_one_line_do_not_each_hold_a_copy_of_it():
    source = Source('\n$x = "\\d\\w"', "x.pp")
    translate(source, template=False)
    first, second = source.warnings
    assert first.source_line is second.source_line


def test_a_comment_that_swallows_lines_ending_in_cr_is_a_warning(tmp_path):
    (warning,) = Site(tmp_path).compile("# web servers\rfail('unseen')\r").messages
    assert "lines end with CR alone" in warning.message
    assert not Site(tmp_path).compile("# web servers\r\n$x = 1\r\n").messages
