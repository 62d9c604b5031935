import pytest

from tests.puppet.site_builder import Site
from trueup.puppet.node import Node
from trueup.puppet.rubyapi.checks import check_file

FUNCTION = "modules/app/lib/puppet/functions/a.rb"
TEMPLATE = "modules/app/templates/a.erb"


def check(tmp_path, name, text):
    site = Site(tmp_path, {name: text, "modules/other/lib/shared.rb": "module Puppet::Util::Shared\nend\n"})
    return check_file(f"{tmp_path}/{name}", site.compiler.context(Node("any")))


@pytest.mark.parametrize(
    ("name", "text", "severity", "named"),
    [
        (TEMPLATE, "one\n<%= ) %>\n", "error", "syntax"),
        (FUNCTION, "a = 1\nb = )\n", "error", "syntax"),
        (TEMPLATE, "one\n<%= Puppet::Indirector::Face.new %>\n", "warning", "Puppet::Indirector"),
        (FUNCTION, "\nPuppet.push_context({})\nPuppet.push_context({})\n", "warning", "Puppet.push_context"),
        (FUNCTION, "\r\nRactor.new { }\r\n", "warning", "Ractor"),
        (FUNCTION, "\nrequire 'some_gem'\n", "warning", "some_gem"),
    ],
)
def test_what_cannot_run_is_named_with_its_line(tmp_path, name, text, severity, named):
    (problem,) = check(tmp_path, name, text)
    assert (problem.location.line, problem.severity) == (2, severity)
    assert named in problem.message


def test_code_that_can_run_passes(tmp_path):
    text = """
    require 'shared'
    require 'puppet/util/package'
    begin
      require 'optional_gem'
    rescue LoadError
      Puppet.warning(Puppet::Util::Shared.name.upcase) unless defined?(Puppet::Indirector)
    end
    """
    assert check(tmp_path, FUNCTION, text) == []
