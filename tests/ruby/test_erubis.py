"""Templates in Erubis's dialect. tests/system/test_real_ruby.py confirms each answer with real Erubis."""

import pytest

from trueup.model.diagnostics import TrueupError
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.sources import ERUBIS, CodeCache
from trueup.ruby.values import RObject
from trueup.ruby.world import World

ANSWERS = {
    "a\n  <% if true %>  \nb\n\t<% end %>\nc\n": "a\nb\nc\n",
    "a <% x = 1 %>\nb": "a \nb",
    "a <% x = 1 -%>\nb": "a \nb",
    "  <%- x = 1 %> b\n": "   b\n",
    "<% x = 1 %><% y = 2 %>\nb": "\nb",
    "  <% x = 1 %>": "  ",
    "  <%= 1 %>  \nb": "  1  \nb",
    "<%= 1 -%>  \n<%= 2 =%>\n  <% x = 1 %>\nb": "12b",
    "<%= nil %>|<%=-1%>|<%=\n [1]\n%>": "|-1|[1]",
    """<%== %q(<a href="x">&'</a>) %>""": "&lt;a href=&quot;x&quot;&gt;&amp;'&lt;/a&gt;",
    "a\n <%# one\ntwo %>\nb <%# three %>\n": "a\nb \n",
    "<% # a comment %>\nb\n": "b\n",
    "<%% x %> <%%= y -%>\n%%> <% z": "<% x %> <%= y -%>\n%%> <% z",
    "<% case 2 %>\n<% when 1 %>\none\n<% when 2 %>\ntwo\n<% end %>\n": "two\n",
    "<% %w(a b).each do |x| -%>\r\n<%= x %>\r\n<% end -%>\r\n": "a\nb\n",
    "% no code\n'\\' #{x} é": "% no code\n'\\' #{x} é",
    "a<% _buf << 'b' %>c": "abc",
}


def render(template):
    return Interpreter(CodeCache(), World()).render(template, "t.erb", RObject(), ERUBIS)


@pytest.mark.parametrize(("template", "answer"), ANSWERS.items())
def test_a_template_gives_what_erubis_gives(template, answer):
    assert render(template) == answer


def test_an_error_has_the_line_of_the_template():
    with pytest.raises(TrueupError) as raised:
        render("<%= 1 -%>\n<%# a\nb %>\n<% x = 1 %>\n<%= nonsense %>\n")
    assert (raised.value.location.file, raised.value.location.line) == ("t.erb", 5)
