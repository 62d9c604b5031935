import re
from pathlib import Path

import pytest

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Sensitive
from trueup.puppet.file_cache import FileCache

MANUAL = Path(__file__).parents[3] / "docs/extending-functions.md"


def ship(site, source, name="f"):
    return site.write(f"m/lib/trueup/functions/{name}.py", f"from trueup.api import *\n{source}\n")


def test_the_examples_in_the_manual_hold(site):
    text = MANUAL.read_text()
    for path, source in re.findall(r"```python\n# (\S+)\n(.*?)```", text, re.DOTALL):
        site.write(path, source)
    claims = re.findall(r"```puppet\n(.*?)```", text, re.DOTALL)
    assert [site.value(claim) for claim in claims] == [True, True]


def test_folders_add_segments_and_aliases_type_the_parameters(site):
    site.write("m/types/port.pp", "type M::Port = Integer[1, 65535]")
    ship(site, "@function('M::Port*')\ndef total(*ports): return sum(ports)", "net/total")
    assert site.value("m::net::total(80, 443)") == 523
    with pytest.raises(TrueupError, match=r"argument 2 expects .*M::Port.* got Integer 0"):
        site.value("m::net::total(80, 0)")


def test_the_first_declaration_that_fits_gets_the_call(site):
    ship(
        site,
        "@function('Integer')\ndef a(n): return 'number'\n"
        "@function('Any', '&')\ndef b(v, block): return block(v)",
    )
    assert site.value("[m::f(1), m::f(1) |$v| { $v + 1 }]") == ["number", 2]


def test_a_function_cannot_change_the_values_of_its_caller(site):
    ship(site, "@function('Hash')\ndef f(h):\n h['a'].append(2)\n return (h, Sensitive(1))")
    assert site.value("with({a => [1]}) |$h| { [m::f($h), $h] }") == [
        [{"a": [1, 2]}, Sensitive(1)],
        {"a": [1]},
    ]


def test_state_does_not_pass_from_one_compile_to_the_next(site):
    ship(site, "calls = []\n@function()\ndef f():\n calls.append(1)\n return len(calls)")
    assert [site.value("[m::f(), m::f()]") for _ in range(2)] == [[1, 2], [1, 2]]


@pytest.mark.parametrize(
    ("source", "message", "line"),
    [
        ("@function()\ndef f():\n return 1 / 0", "ZeroDivisionError", 4),
        ("@function()\ndef f():\n raise SystemExit(3)", "SystemExit", 4),
        ("def f(:", "SyntaxError", 2),
        ("import no_such_library", "ModuleNotFoundError", 2),
        ("@function('Integer[')\ndef f(n): pass", "not a valid type", 2),
        ("@function('Any?', 'Any')\ndef f(a, b): pass", "follows an optional", 2),
    ],
)
def test_a_fault_is_reported_at_its_line_in_the_python_file(site, source, message, line):
    path = ship(site, source)
    with pytest.raises(TrueupError, match=message) as raised:
        site.value("m::f()")
    assert raised.value.location[:2] == (str(path), line)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@function(returns='String')\ndef f(): return 1", "result of m::f.. expects a String"),
        ("@function(returns='Any')\ndef f(): return [{1}]", "result of m::f"),
        ("@function()\ndef f(): raise TrueupError('my words')", "my words"),
        ("x = 1", "declares no function"),
    ],
)
def test_a_bad_result_is_refused_at_the_call(site, source, message):
    ship(site, source)
    with pytest.raises(TrueupError, match=message) as raised:
        site.value("m::f()")
    assert raised.value.location.line == 1


def test_only_a_pure_function_leaves_the_catalog_cacheable(site):
    ship(site, "@function()\ndef f(): return 1")
    assert not site.compile("m::f()").record.cacheable


def test_what_a_pure_function_reads_is_recorded(site):
    source = ship(
        site,
        "@function(pure=True)\ndef f(compile): return [compile.fact('os.name'), compile.read_file('m/a')]",
    )
    record = site.compile("m::f()").record
    facts = site.node.facts
    assert record.holds_for_node(site.node._replace(facts={**facts, "os": {"name": "Debian"}}))
    assert not record.holds_for_node(site.node._replace(facts={**facts, "os": {"name": "Ubuntu"}}))
    assert record.holds_for_files(FileCache())
    site.write("m/files/a", "now it is there")
    assert not record.holds_for_files(FileCache())

    record = site.compile("m::f()").record
    source.write_text(source.read_text() + "# changed\n")
    assert not record.holds_for_files(FileCache())
