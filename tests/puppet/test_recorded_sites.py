import pytest

from tests.puppet.recorded_sites import FACTS, NODE, REFUSED, SITES, answer_in, cases, write_site
from trueup.model.diagnostics import TrueupError
from trueup.puppet.compiler.compiler import Compiler
from trueup.puppet.compiler.standalone import compilers_catalog
from trueup.puppet.environment import Environment
from trueup.puppet.node import Node, trusted_facts
from trueup.puppet.options import CompileOptions


@pytest.fixture(scope="module")
def compilers(tmp_path_factory):
    """One for each site, so that each case also meets what earlier compiles left behind."""
    made = {}
    for site in SITES:
        folder = tmp_path_factory.mktemp(site.stem)
        write_site(site, folder)
        environment = Environment.from_directory(folder / "production")._replace(manifest=f"{folder}/case.pp")
        made[site] = Compiler(environment, CompileOptions(hiera_config=f"{folder}/global/hiera.yaml"))
    return made


@pytest.mark.parametrize(
    ("site", "case"),
    [pytest.param(site, case, id=f"{site.stem}:{case.line}") for site in SITES for case in cases(site)],
)
def test_answers_as_puppet_does(compilers, site, case):
    compiler = compilers[site]
    with open(compiler.environment.manifest, "w") as file:
        file.write(case.manifest)
    node = Node(NODE, FACTS, trusted_facts(NODE, authenticated="remote"))
    if case.answer.startswith(REFUSED):
        with pytest.raises(TrueupError) as refusal:
            compiler.compile(node)
        assert "trueup's Ruby" not in str(refusal.value)
        if case.answer != REFUSED:
            assert f"{REFUSED} at line {refusal.value.location.line}" == case.answer
    else:
        assert answer_in(compilers_catalog(compiler.compile(node)).to_wire()) == case.answer
